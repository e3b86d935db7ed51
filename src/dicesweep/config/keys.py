"""Every key of the config, declared once. The reader, the reference page and the editors' schema all use this."""

import os
import re
from typing import Any, NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.config.source.document import as_list
from dicesweep.models import MODEL_NAMES
from dicesweep.models.kinds import Choice, Flag, Kind, Text, Typed, Whole, scalar


class Key(NamedTuple):
    kind: Kind | None  # None: it has a reader of its own
    default: Any
    help: str


class FolderName(Kind):
    def read(self, typed: Typed) -> str:
        text = scalar(typed)
        if re.search(r"[{}\t\n]|://", text):
            raise ConfigError(f"{quote(text)} cannot be the folder: Snakemake reads braces and URLs its own way.")
        return os.path.normpath(os.path.expanduser(text.strip()))  # noqa: PTH111 (Path raises on an unknown user)

    def describe(self) -> str:
        return "a folder"


class Several(Kind):
    """One value of a kind, or a list of them."""

    def __init__(self, each: Kind) -> None:
        self.each = each

    def read(self, typed: Typed) -> tuple[Any, ...]:
        if typed == []:
            raise ConfigError("this list is empty. Fill it, or leave it out.")
        return tuple(dict.fromkeys(self.each.read(item) for item in as_list(typed)))

    def choices(self) -> tuple[str, ...]:
        return self.each.choices()

    def describe(self) -> str:
        return f"any of {self.each.describe()}"


TRIALS = Whole(0, limits.TRIALS)

SETTINGS = {
    "seed": Key(Whole(0), 123, "Seeds the simulation."),
    "trials": Key(TRIALS, 10_000, "Simulated trials per cell. 0 turns simulation off."),
    "output": Key(FolderName(), "results", "Where results go, relative to the working directory."),
    "formats": Key(Several(Choice(("png", "svg", "pdf", "xlsx"))), ("png",), "The formats that plots are saved in. "
                   "`xlsx` adds an Excel workbook of each study's tables."),
}  # fmt: skip
TOP = SETTINGS | {"studies": Key(None, None, "Study name → study. Names take letters, digits, `_` and `-`.")}

STUDY = {
    "model": Key(Choice(MODEL_NAMES), None, "The game. It is the only key that every study needs."),
    "title": Key(Text(), "", "A heading for the report."),
    "notes": Key(Text(), "", "A paragraph for the report."),
    "grid": Key(None, None, "Axis → values, profiles or a .csv file; or a list of such grids. With no grid, the study "
                "is one cell."),
    "trials": Key(TRIALS, None, "Overrides the top-level `trials`."),
    "solve": Key(Flag(), True, "`false` only simulates, for rules too large to solve."),
    "fractions": Key(Flag(), False, "`true` also gives exact values as reduced `n/d` text."),
    "policy": Key(Flag(), False, "`true` also writes the best option in every situation, for a rule with choices."),
    "outputs": Key(None, None, "The metrics and variables to compute. Default: all."),
    "baseline": Key(None, None, "Parameter → value or label. Each cell is compared with itself under these."),
    "derive": Key(None, None, "Name → a formula on each cell's results, such as `wounds / weapon.cost` or "
                  "`median(damage)`. Each gives a metric."),
    "find": Key(None, None, "Name → a search for the best value of an axis, for each combination of the others."),
    "split_by": Key(None, None, "The axes to fan out over, a job per combination. Default: one job, or jobs of a few "
                    "seconds for a large study."),
    "plots": Key(None, None, "File stem → plot. Left out, plots are chosen from the axes that vary; `{}` draws none."),
}  # fmt: skip

FIND = {
    "vary": Key(None, None, "The axis to search, or a list of them."),
    "first": Key(None, None, "A test, such as `success >= 90%`. The first value to pass it wins."),
    "last": Key(None, None, "A test. The last value to pass it wins."),
    "highest": Key(None, None, "A metric or a formula. The value that makes it highest wins."),
    "lowest": Key(None, None, "A metric or a formula. The value that makes it lowest wins."),
    "closest": Key(None, None, "One metric and its target, such as `{success: 65%}`."),
}


def check_file_name(name: str, what: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        example = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")[:40] or "my_dice"
        raise ConfigError(
            f"{quote(name)} cannot be a {what}, as it becomes a path. Use up to 100 letters, digits, _ and -, "
            f"as in {example}, and put the wording in `title`."
        )
