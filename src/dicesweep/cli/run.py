"""`dicesweep run`: the same workflow as `snakemake`, behind a progress bar.

Snakemake's process reads the config, and sends all that is shown here. Doing that twice would add a second to each run.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from dicesweep.cli.configs import own_or_standard_config
from dicesweep.cli.terminal import console, print_headlines
from dicesweep.run.failure import ExitStatus
from dicesweep.run.messages import News
from dicesweep.run.snakemake.launch import Ending, launch, overrides_in, snakemake_command

_LAST_LINES = 30
_SHARE_COMPUTING = 0.8  # of the bar; the rest is for the jobs, most of which make tables and plots


def run_workflow(
    config: Path | None, cores: int | None, on_slurm: bool, flags: list[str], overrides: list[str]
) -> ExitStatus:
    if overrides:  # Snakemake heeds only the last --config, so that one repeats any that is among the flags
        flags = [*flags, "--config", *overrides_in(flags), *overrides]
    command = snakemake_command(cores, on_slurm, flags)
    overrides = overrides_in(flags)
    config = own_or_standard_config(config)
    with _progress_bar() as show:
        ending = launch(command, config, show)
    if ending.was_stopped:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
    elif ending.status in (ExitStatus.DONE, ExitStatus.BROKEN_EXPECTATION):
        _show_results(ending)
    else:
        _show_failure(ending, config, overrides)
    return ending.status


@contextmanager
def _progress_bar() -> Iterator[Callable[[News], None]]:
    """Gives a function that moves the bar, or prints a message above it."""
    terminal = console(stderr=True)
    columns = TextColumn("Working"), BarColumn(), TextColumn("{task.fields[jobs]}"), TimeElapsedColumn()
    progress = Progress(*columns, TextColumn("{task.fields[outlook]}"), console=terminal)
    with ExitStack() as shown:
        bar = progress.add_task("", total=1, jobs="", outlook="")
        share_of_jobs = share_computed = 0.0

        def show(news: News) -> None:
            nonlocal share_of_jobs, share_computed
            if news.message:
                terminal.print(news.message, soft_wrap=True)
                if news.status == ExitStatus.BROKEN_EXPECTATION:  # the last job fails, but it leaves nothing undone
                    share_of_jobs = 1
                    progress.update(bar, jobs="")
            elif news.share_done is None:
                share_of_jobs = news.done / max(1, news.jobs)
                progress.update(bar, jobs=f"{news.done}/{news.jobs} jobs")
                if not progress.live.is_started:  # a run that is refused, or has nothing to do, shows no bar
                    shown.enter_context(progress)
            else:
                share_computed = news.share_done
                progress.update(bar, outlook=news.outlook)
                if news.is_worth_a_line and not terminal.is_terminal:  # a file or a pipe shows no bar until the end
                    terminal.print(f"Working: {news.outlook}.")
            progress.update(bar, completed=_SHARE_COMPUTING * share_computed + (1 - _SHARE_COMPUTING) * share_of_jobs)
            if share_of_jobs == 1:
                progress.update(bar, completed=1, outlook="")

        yield show


def _show_failure(ending: Ending, config: Path, overrides: list[str]) -> None:
    if not ending.is_explained:
        from dicesweep.cli.project import plan_for

        plan_for(config, overrides)  # raises a plain error for a --config that Snakemake refused with a traceback
        lines = ending.log.read_text(encoding="utf-8", errors="replace").splitlines()
        print(*lines[-_LAST_LINES:], sep="\n", file=sys.stderr)
    if ending.had_jobs or not ending.is_explained:
        print(f"The run did not finish. The full log is in {ending.log}", file=sys.stderr)


def _show_results(ending: Ending) -> None:
    for news in ending.results:
        print_headlines(news.heading, news.headlines, console())
        if news.report:
            print("Done." if ending.had_jobs else "Everything is up to date.", f"The full log is in {ending.log}")
            print(f"The report is at {news.report}")
        if news.verdicts:
            print(news.verdicts)  # the details came first, and may have scrolled away
