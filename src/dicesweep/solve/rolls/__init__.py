"""The exact evaluator.

`compiler` turns terms into `steps`, each a single number, and `runner` works those out over `joint` distributions,
forgetting each value as soon as nothing needs it. A pool of dice is never listed: `pools` answers just the questions
that are asked of it.
"""

from functools import lru_cache

from dicesweep.language import tree
from dicesweep.language.resolve import standalone
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.rolls.compiler import Compiler
from dicesweep.solve.rolls.runner import distribution_of
from dicesweep.solve.steps import Operand


@lru_cache(maxsize=512)
def compiled(expression: tree.Expression) -> Operand:
    """The last step of an expression that uses no names."""
    return Compiler({}).result(standalone(expression))


@lru_cache(maxsize=512)
def solve(expression: tree.Expression, fractions: bool = False) -> Distribution:
    """The distribution of an expression that uses no names."""
    return distribution_of(compiled(expression), fractions)
