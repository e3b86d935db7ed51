"""Tables in the terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table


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
