"""Tables and headlines in the terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

from dicesweep.common.text import harmless


def console(stderr: bool = False) -> Console:
    """Users' text is never read as markup."""
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = ()) -> None:
    """Columns are aligned right, but for those numbered in `left`."""
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console().print(table)


def print_headlines(heading: str, lines: Sequence[str], terminal: Console) -> None:
    if lines:
        terminal.print(harmless(heading), style="bold", soft_wrap=True)
        terminal.print(*(f"  {harmless(line)}" for line in lines), sep="\n", end="\n\n", soft_wrap=True)
