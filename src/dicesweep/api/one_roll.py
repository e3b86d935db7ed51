"""The odds of one roll."""

import warnings

import pandas as pd

from dicesweep.config.source.document import from_python
from dicesweep.models.kinds import scalar
from dicesweep.results.odds import odds_of


def odds(expression: str) -> pd.DataFrame:
    """Gives the exact chance of each value of one roll, and of at least and at most it. Yes is 1, and no is 0.

    A roll with no end, such as `d6!`, is listed until the rest is too rare to matter.

    >>> from dicesweep import odds
    >>> odds("2d4kh1")
       value   exact  at_least  at_most
    0      1  0.0625    1.0000   0.0625
    1      2  0.1875    0.9375   0.2500
    2      3  0.3125    0.7500   0.5625
    3      4  0.4375    0.4375   1.0000
    """
    doubts: list[str] = []
    table = odds_of(scalar(from_python(expression)), doubts.append).table
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return pd.DataFrame({name: table[name] for name in ("value", "exact", "at_least", "at_most")})
