"""Follows a page of the manual as its reader would, in the working folder.

| a block of | is |
| `yaml`, `csv` | saved, under the last file name in the paragraph above it, or else as my.yaml |
| `diff` | an edit to the file that is named in that way, or else to the last one saved |
| `console` | typed. Each command must print the lines below it, where `…` stands for any text or lines |
"""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from dicesweep.cli import app
from dicesweep.config.load import load_config
from dicesweep.run.failure import ExitStatus, JobError
from dicesweep.run.messages import News, message
from dicesweep.run.plan.plan import Plan
from dicesweep.run.snakemake.closing import closing_news
from dicesweep.run.snakemake.launch import Ending, overrides_in
from support import carry_out


class Block(NamedTuple):
    language: str
    text: str
    file: str  # as named in the paragraph above, or empty


def blocks(page: Path) -> list[Block]:
    found = re.findall(r"(?m)((?:^(?!```).+\n)*)\n```(\w+)\n((?s:.*?))^```$", page.read_text(encoding="utf-8"))
    return [
        Block(language, text, ["", *re.findall(r"`([\w./]+\.(?:ya?ml|csv))`", above)][-1])
        for above, language, text in found
    ]


def follow(page: Path) -> None:
    """A config that no command is typed for is run all the same."""
    steps = [block for block in blocks(page) if block.language in ("yaml", "csv", "diff", "console")]
    last = Path("my.yaml")
    for block, following in zip(steps, [*steps[1:], None], strict=False):
        if block.language == "console":
            for typed in re.split(r"(?m)^\$ ", block.text)[1:]:
                command, _, shown = typed.partition("\n")
                printed = type_command(command)
                assert shows(shown, printed), f"$ {command}\n{printed}"
        elif block.language == "diff":
            last = Path(block.file or last)
            edit(last, block.text)
        else:
            last = Path(block.file or "my.yaml")
            last.parent.mkdir(parents=True, exist_ok=True)
            last.write_text(block.text, encoding="utf-8")
            if "model:" in block.text:
                assert [warning for study in load_config(last).studies for warning in study.warnings] == []
                if not (following and following.language == "console"):
                    run_tasks(last, Plan(load_config(last, ["trials=500", "output=unseen"])), skipped=("report",))
            else:
                assert block.file, f"this is no config, and has no name:\n{block.text}"


def edit(file: Path, diff: str) -> None:
    old, new = ("".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != gone) for gone in "+-")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1, old
    file.write_text(text.replace(old, new), encoding="utf-8")


def type_command(command: str) -> str:
    program, *words = shlex.split(command)
    assert program == "dicesweep"
    result = CliRunner().invoke(app, words, catch_exceptions=False, env={"COLUMNS": "120"})
    assert result.exit_code in (ExitStatus.DONE, ExitStatus.BROKEN_EXPECTATION), result.output
    assert "warning" not in result.output, result.output
    return "".join(f"{line.rstrip()}\n" for line in result.output.strip("\n").splitlines())


def shows(shown: str, printed: str) -> bool:
    pattern = re.escape(shown).replace("…\\\n", "….*\n").replace("…", ".*")
    return bool(re.fullmatch(pattern, printed, re.DOTALL))


def run_tasks(config: Path, plan: Plan, skipped: tuple[str, ...] = ()) -> None:
    """Drawing takes most of a small run's time, so plots are drawn only where the example asks for its own."""
    carry_out(plan, skipped=skipped if "plots:" in config.read_text(encoding="utf-8") else (*skipped, "plot"))


def launch_here(command: list[str], config: Path, show: Callable[[News], None]) -> Ending:
    """Stands in for the start of Snakemake by `dicesweep run`, and carries out the same tasks in this process."""
    status, plan = ExitStatus.DONE, Plan(load_config(config, overrides_in(command)))
    try:
        run_tasks(config, plan)
    except JobError as error:
        status = error.status
        show(News(message(str(error)), status))
    results = list(closing_news(plan))
    return Ending(status, was_stopped=False, is_explained=True, had_jobs=True, results=results, log=Path("log"))
