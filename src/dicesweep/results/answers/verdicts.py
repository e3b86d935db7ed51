"""Each expectation's verdict, in sentences. They are stored with the table `expected`, so reading needs no config."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.text import harmless
from dicesweep.common.writing import listed
from dicesweep.config.study.answers import EXPECTED
from dicesweep.config.study.study import Study
from dicesweep.results.tables import layout

HOLDS, UNSURE, BROKEN = "holds", "unsure", "broken"
_VERBS = {BROKEN: ("is broken", "are broken"), UNSURE: ("is unsure", "are unsure"), HOLDS: ("holds", "hold")}


class Verdict(NamedTuple):
    name: str
    test: str  # as it was typed
    verdict: str  # the worst of its cells'
    sentence: str  # “Fair” is broken in 2 of 3 cases.
    cases: list[str]  # a sentence for each of the worst few

    def as_text(self) -> str:
        """Gives it for a terminal, with each case on an indented line."""
        return "\n  ".join(map(harmless, [f"{self.sentence} It expects {self.test}", *self.cases]))


def verdicts_in(schema: pa.Schema) -> list[Verdict]:
    """`schema` is that of the table `expected`."""
    return [Verdict(**fields) for fields in layout.read_metadata(schema)[EXPECTED]]


def read_verdicts(folder: Path) -> list[Verdict]:
    """`folder` holds one study's tables. A study that expects nothing has no verdicts."""
    path = folder / f"{EXPECTED}.parquet"
    return verdicts_in(pq.read_schema(path)) if path.exists() else []


def verdicts_of(study: Study, folder: Path) -> list[Verdict]:
    """Gives the study's verdicts, the gravest first."""
    return sorted(read_verdicts(folder), key=gravity) if study.expectations else []


def gravity(verdict: Verdict) -> int:
    """Sorts broken expectations first, and then unsure ones."""
    return (BROKEN, UNSURE, HOLDS).index(verdict.verdict)


def tally_in_words(verdicts: Sequence[Verdict]) -> str:
    """Sums up some verdicts: "Of 4 expectations, 1 is broken and 3 hold"."""
    counts = Counter(verdict.verdict for verdict in verdicts)
    if len(verdicts) == 1:
        return f"The expectation {_VERBS[verdicts[0].verdict][0]}."
    if len(counts) == 1:
        every = "Both" if len(verdicts) == 2 else f"All {len(verdicts):,}"
        return f"{every} expectations {_VERBS[verdicts[0].verdict][1]}."
    parts = [
        f"{counts[verdict]:,} {verbs[counts[verdict] > 1]}" for verdict, verbs in _VERBS.items() if counts[verdict]
    ]
    return f"Of {len(verdicts):,} expectations, {listed(parts)}."
