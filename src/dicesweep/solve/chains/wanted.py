"""What is asked of a chain."""

from collections.abc import Sequence
from typing import NamedTuple


class Wanted(NamedTuple):
    """The names of some outputs."""

    endings: Sequence[str]  # all of them, in order
    measures: Sequence[str]  # with the totals
    outputs: Sequence[str]

    @property
    def needs_rounds(self) -> bool:
        return not {*self.endings, *self.measures}.issuperset(self.outputs)
