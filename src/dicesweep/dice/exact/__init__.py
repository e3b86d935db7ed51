"""The exact evaluator.

`compiler` turns terms into `steps`, each a single number, and `runner` works those out over `joint` distributions,
forgetting each value as soon as nothing needs it. A pool of dice is never listed: `pools` answers just the questions
that are asked of it.
"""

from functools import lru_cache

from dicesweep.dice import tree
from dicesweep.dice.distribution import Distribution
from dicesweep.dice.exact.compiler import Compiler
from dicesweep.dice.exact.runner import distribution_of
from dicesweep.dice.exact.steps import Operand
from dicesweep.dice.resolve import standalone


@lru_cache(maxsize=512)
def compiled(expression: tree.Expression) -> Operand:
    """The last step of an expression that uses no names."""
    return Compiler({}).result(standalone(expression))


@lru_cache(maxsize=512)
def solve(expression: tree.Expression, fractions: bool = False) -> Distribution:
    """The distribution of an expression that uses no names."""
    return distribution_of(compiled(expression), fractions)
