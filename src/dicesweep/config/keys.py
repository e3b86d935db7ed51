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
    "formats": Key(Several(Choice(("png", "svg", "pdf", "xlsx", "md"))), ("png",), "The formats that plots are "
                   "saved in. `xlsx` adds an Excel workbook of each study's tables, and `md` the report as Markdown."),
}  # fmt: skip
TOP = SETTINGS | {
    "title": Key(Text(), "", "The report's heading."),
    "notes": Key(Text(), "", "A paragraph under the report's heading."),
    "include": Key(None, None, "Files with more studies and shared entries, relative to the file that names them."),
    "constants": Key(None, None, "Name → a number, dice, a word or a row, for every study that uses it."),
    "define": Key(None, None, "Functions and lookup tables, for every study that calls them."),
    "decks": Key(None, None, "Decks, for every study that draws from them."),
    "sheets": Key(None, None, "Name → a spreadsheet, for every study that uses it."),
    "studies": Key(None, None, "Study name → study. Names take letters, digits, `_` and `-`."),
}  # fmt: skip

STUDY = {
    "model": Key(Choice(MODEL_NAMES), None, "The game. Every study needs it, unless it `extends` another."),
    "extends": Key(None, None, "A study to start from. This one's keys are added to it, or replace its own."),
    "title": Key(Text(), "", "A heading for the report."),
    "notes": Key(Text(), "", "A paragraph for the report."),
    "grid": Key(None, None, "Axis → values, profiles or a spreadsheet; or a list of such grids. With no grid, the "
                "study is one cell."),
    "where": Key(None, None, "A test on the axes, constants and fields. Only the cells that pass it are kept."),
    "constants": Key(None, None, "Name → a number, dice, a word or a row. It is like an axis with one value, but has "
                     "no column, and may be worked out from the axes and the constants above it."),
    "sheets": Key(None, None, "Name → a spreadsheet, whose rows the rules can look up by their keys."),
    "trials": Key(TRIALS, None, "Overrides the top-level `trials`."),
    "solve": Key(Flag(), True, "`false` only simulates, for rules too large to solve."),
    "fractions": Key(Flag(), False, "`true` also gives exact values as reduced `n/d` text."),
    "policy": Key(Flag(), False, "`true` also writes the best option in every situation, for a rule with choices."),
    "samples": Key(Whole(0, limits.SAMPLES), 0, "How many sample games the report shows, as `dicesweep play` does."),
    "outputs": Key(None, None, "The metrics and variables to compute. Default: all."),
    "baseline": Key(None, None, "Parameter → value or label. Each cell is compared with itself under these."),
    "derive": Key(None, None, "Name → a formula on each cell's results, such as `wounds / weapon.cost` or "
                  "`median(damage)`. Each gives a metric."),
    "find": Key(None, None, "Name → a search for the best value of an axis, for each combination of the others."),
    "expect": Key(None, None, "Name → a test that must hold in every cell, such as "
                  "`45% <= average(win over foe) <= 55%`. A broken one fails the run."),
    "split_by": Key(None, None, "The axes to fan out over, a job per combination. Default: one job, or jobs of a few "
                    "seconds for a large study."),
    "plots": Key(None, None, "File stem → plot. Left out, plots are chosen from the axes that vary; `{}` draws none."),
}  # fmt: skip

SHEET = {
    "file": Key(None, None, "A .csv, .tsv, .xlsx, .xls or .ods file, relative to the file that names it."),
    "tab": Key(None, None, "Which sheet of a workbook. It is needed if several have content."),
    "key": Key(None, None, "The column, or columns, that tell the rows apart. Default: the first."),
    "columns": Key(None, None, "Names for the columns of a file that has no header."),
    "replace": Key(None, None, "A cell's text → what it stands for, as in `{N/A: 0, Special: d6}`."),
    "where": Key(None, None, "The rows to keep, as a test on the columns by their names, after `replace`."),
}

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
