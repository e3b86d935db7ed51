"""The exact odds of one roll, outside any study."""

from collections.abc import Callable
from typing import NamedTuple

from dicesweep.common.text import plain
from dicesweep.language.other_tools.chat import bare_roll
from dicesweep.language.resolve import standalone
from dicesweep.language.rules.outputs import Output
from dicesweep.language.syntax.parser import parse
from dicesweep.language.tree import Expression
from dicesweep.language.warnings.spellings import doubts_in
from dicesweep.models.roll_checks import check_plain_dice
from dicesweep.results import statistics
from dicesweep.results.check import Evidence
from dicesweep.results.compute.cancelling import with_sure_means
from dicesweep.results.compute.rows import Columns, Results, distribution_rows
from dicesweep.solve import rolls
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.rolls.value_ranges import settled
from dicesweep.solve.stack import Stack, if_it_has_fractions, no_fraction


class Odds(NamedTuple):
    expression: Expression
    distribution: Distribution
    table: Columns

    def mean_and_sd(self) -> tuple[float, float]:
        stack = with_sure_means(Stack.of([self.distribution]), lambda _: Stack.of([self._in_fractions()]))
        mean, sd = statistics.mean_and_sd(stack)
        return mean[0], sd[0]

    def _in_fractions(self) -> Distribution:
        with if_it_has_fractions(True):
            return rolls.solve(self.expression, True)
        return no_fraction()


def _read(typed: str, warn: Callable[[str], None]) -> Expression:
    """Reads a roll, which may have been pasted with all that surrounds it in another tool."""
    text = plain(typed)
    expression = parse(bare := bare_roll(text))
    for doubt in doubts_in(expression):
        warn(doubt.message)
    if bare != text and "/" in bare:
        warn(f"here / rounds down, which not every tool does. Write `{bare}` alone to keep this meaning.")
    return expression


def odds_of(text: str, warn: Callable[[str], None]) -> Odds:
    expression = _read(text, warn)
    check_plain_dice(expression)
    roll = settled(rolls.solve(expression).normalised(), standalone(expression), [], {})
    stack = Stack.of([roll])
    table = distribution_rows(Results(Output("roll", "number", "roll"), stack, None, None, 0), Evidence())
    return Odds(expression, roll, table)
