"""Works out the exact odds of one roll, for many cells or states of a game at once.

In goes a resolved rule. `Compiler` turns it into steps, and a `Program` of those steps takes a column of numbers for
each axis or name of the state. Out comes a `Joint`: the joint distribution of the results in each state.

The method is variable elimination. Independent dice stay in separate tables until a step needs both, and a value is
summed out as soon as no later step reads it. Questions about pools are handed to `solve.pools`.

| to | read |
| --- | --- |
| compile | `compiler`, then `builder` (numbers), `pool_maker` (pools), `asking` (questions) and `bodies` |
| plan | `schedule`, and `listing` for rules that look at a hand again and again |
| run | `runner`, then `joint`, `deals` and `independent` |
| cut a roll where a player chooses | `choices` |
| know whether a cut tail matters | `value_ranges` |

Start with `compiler` and `runner`.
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
