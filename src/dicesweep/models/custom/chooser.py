"""What a model hands its cells to, if its rule has choices. Each is solved alone, with its axes as constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dicesweep.common.errors import Line, TooLargeError
from dicesweep.language import tree
from dicesweep.language.rules.goal import Goal
from dicesweep.models.cells import Cell, Cells
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.choices import room
from dicesweep.solve.choices.game import ChoosingRule
from dicesweep.solve.choices.table import PolicyRows
from dicesweep.solve.stack import Stack, if_it_has_fractions
from dicesweep.solve.tails import cached_by_cut

if TYPE_CHECKING:  # the solver needs SciPy, which is slow to import, and which planning does not need
    from dicesweep.models.custom.player import PolicyPlayer
    from dicesweep.solve.choices.solver import BestPlay


@dataclass(frozen=True, eq=False)
class Chooser:
    goal: Goal
    rule_of: Callable[[Cell], ChoosingRule]

    def best_play(self, cell: Cell) -> BestPlay:
        return _best_play(self, tuple(cell.items()))

    def solve(self, cells: Cells, wanted: Wanted, fractions: bool) -> Iterator[Mapping[str, Stack]]:
        for cell in cells:
            solved = dict.fromkeys(wanted.outputs, Stack.without_fractions())
            with cells.blaming(cell), if_it_has_fractions(fractions):
                solved = self.best_play(cell).outputs(wanted, fractions)
            yield solved

    def player(self, cell: Cell) -> PolicyPlayer:
        from dicesweep.models.custom.player import PolicyPlayer

        play = self.best_play(cell)
        return PolicyPlayer(play.rule, play.policy)

    def policy(self, cell: Cell) -> list[PolicyRows]:
        from dicesweep.solve.choices.rows import policy_rows
        from dicesweep.solve.choices.solver import find_best_play

        try:
            return policy_rows(find_best_play(self.rule_of(cell), self.goal, may_share=False).policy)
        except TooLargeError as error:
            raise _too_long("its best play can be found, but has too many situations to list", error.line) from None

    def check_policy(self, cell: Cell) -> None:
        if room.is_soon_too_large_to_list(self.rule_of(cell)):
            raise _too_long("its best play has too many situations to list")


def _too_long(reason: str, line: Line | None = None) -> TooLargeError:
    return TooLargeError(reason, line).advising("Leave `policy` out. `dicesweep play` shows it in a sample game.")


@cached_by_cut(maxsize=2)  # a cell is solved, simulated and put into fractions before the next is begun
def _best_play(chooser: Chooser, cell: tuple[tuple[str, tree.Expression], ...]) -> BestPlay:
    from dicesweep.solve.choices.solver import find_best_play

    try:
        return find_best_play(chooser.rule_of(dict(cell)), chooser.goal)
    except TooLargeError as error:
        raise error.advising("Best play cannot be simulated unsolved, but a fixed strategy can.") from None
