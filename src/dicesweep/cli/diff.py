"""`dicesweep diff`: what it says in the terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from dicesweep.cli.configs import own_config
from dicesweep.cli.terminal import console, print_headlines
from dicesweep.common.text import harmless
from dicesweep.present.changes.review import Review
from dicesweep.present.changes.texts import as_markdown
from dicesweep.run.diff.session import diff_of, write_files


def show_diff(
    named: Path | None, against: str | None, overrides: Sequence[str], out: Path | None, markdown: bool
) -> None:
    config = own_config(named, "compare")
    with ExitStack() as stack:
        with _progress_bar() as show:
            diff = stack.enter_context(diff_of(config, against, overrides, show))
        if out:  # first, as a reader such as `head` may end this process once it has seen enough
            write_files(diff, out)
        if markdown:
            sys.stdout.buffer.write(as_markdown(diff.title, diff.review).encode(errors="replace"))  # UTF-8 everywhere
        else:
            _print_review(diff.title, diff.review)
        if out:
            print(f"The charts are at {(out / 'diff.html').resolve()}", file=sys.stderr)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Gives a function that is told how many jobs are done, of how many. Only a terminal shows the bar."""
    terminal = console(stderr=True)
    columns = TextColumn("Working"), BarColumn(), MofNCompleteColumn(), TextColumn("jobs")
    progress = Progress(*columns, console=terminal, transient=True)
    with progress if terminal.is_terminal else nullcontext():
        bar = progress.add_task("", visible=False)
        yield lambda done, jobs: progress.update(bar, completed=done, total=jobs, visible=True)


def _print_review(title: str, review: Review) -> None:
    terminal = console()
    terminal.print(harmless(title), end="\n\n", soft_wrap=True)
    for part in review.parts:
        lines = [line for point in part.points for line in (point.text, *(f"  {text}" for text in point.details))]
        print_headlines(part.heading, lines, terminal)
    if review.closing:
        terminal.print(review.closing, soft_wrap=True)
