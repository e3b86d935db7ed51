"""Each expectation's verdict, in sentences. They are stored with the table `expected`, so reading needs no config."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.config.study.answers import EXPECTED
from dicesweep.results.tables import layout

HOLDS, UNSURE, BROKEN = "holds", "unsure", "broken"


class Verdict(NamedTuple):
    name: str
    test: str  # as it was typed
    verdict: str  # the worst of its cells'
    sentence: str  # “Fair” is broken in 2 of 3 cases.
    cases: list[str]  # a sentence for each of the worst few

    def as_text(self) -> str:
        """Gives it for a terminal, with each case on an indented line."""
        return "\n  ".join([f"{self.sentence} It expects {self.test}", *self.cases])


def verdicts_in(schema: pa.Schema) -> list[Verdict]:
    """`schema` is that of the table `expected`."""
    return [Verdict(**fields) for fields in layout.read_metadata(schema)[EXPECTED]]


def read_verdicts(folder: Path) -> list[Verdict]:
    """`folder` holds one study's tables. A study that expects nothing has no verdicts."""
    path = folder / f"{EXPECTED}.parquet"
    return verdicts_in(pq.read_schema(path)) if path.exists() else []
