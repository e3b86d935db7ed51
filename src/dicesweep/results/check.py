"""Holds the simulation's counts to the exact chances."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array

if TYPE_CHECKING:  # `dicesweep odds` has no config, and should not wait for its reader to load
    from dicesweep.config.study.study import Study

FALSE_ALARM = 1e-6  # per study
# A count whose deviance is below this has a two-sided tail above 7e-6 (Zubkov and Serov's bound), so it cannot
# raise the alarm. Skipping such counts spares nearly every job the import of SciPy.
_HARMLESS_DEVIANCE = 10
_SURE_MEANS_AGREE_TO = 1e-9

Moments = tuple[Array, Array]  # per cell: the mean and the standard deviation


class Suspect(NamedTuple):
    tail: float  # the chance of a result that is as far out, on either side
    cell: int
    event: str
    observed: float
    expected: float
    trials: int
    is_mean: bool = False  # `observed` and `expected` are means, not counts


@dataclass
class Evidence:
    """How many counts were tested, and the least likely of them."""

    tests: int = 0
    worst: Suspect | None = None
    warnings: list[str] = field(default_factory=list)

    def add(self, other: Evidence) -> None:
        self.tests += other.tests
        self.worst = min(filter(None, (self.worst, other.worst)), default=None)
        self.warnings = sorted({*self.warnings, *other.warnings})

    def test(self, event: str, cells: Array, values: Array, chances: Array, observed: Array, trials: Array) -> None:
        """Tests some counts, one for each item of the arrays. `event` words one, with `{}` for its value."""
        self.tests += len(chances)
        shares = observed / trials
        with np.errstate(all="ignore"):
            hits = np.where(shares > 0, shares * (np.log(shares) - np.log(chances)), 0)
            misses = np.where(shares < 1, (1 - shares) * (np.log1p(-shares) - np.log1p(-chances)), 0)
        odd = (~(trials * (hits + misses) < _HARMLESS_DEVIANCE)).nonzero()[0]
        if len(odd):
            tails = binomial_tails(observed[odd], trials[odd], chances[odd])
            row = odd[tails.argmin()]
            words = event.replace("{}", str(values[row]))
            expected = float(chances[row] * trials[row])
            found = Suspect(float(tails.min()), int(cells[row]), words, int(observed[row]), expected, int(trials[row]))
            self.add(Evidence(worst=found))

    def test_means(self, name: str, exact: Moments, simulated: Moments, trials: int) -> None:
        """Tests each cell's mean, where no distribution is known, by the normal tail.

        A rare jackpot would look like many standard errors. So the spread is the exact one, or that of the trials
        about the exact mean, whichever is greater.
        """
        self.tests += len(exact[0])
        gaps = np.abs(simulated[0] - exact[0])
        gaps[gaps <= _SURE_MEANS_AGREE_TO * np.abs(exact[0])] = 0
        variances = np.maximum(exact[1] ** 2, simulated[1] ** 2 + gaps**2)
        deviances = trials * gaps**2 / np.where(gaps > 0, 2 * variances, 1)
        if deviances[cell := int(deviances.argmax())] >= _HARMLESS_DEVIANCE:
            means = float(simulated[0][cell]), float(exact[0][cell])
            self.add(Evidence(worst=Suspect(math.exp(-deviances[cell]), cell, name, *means, trials, is_mean=True)))

    @property
    def disagrees(self) -> bool:
        """The least likely count is judged with Bonferroni's correction for the number of tests."""
        return self.worst is not None and self.worst.tail * self.tests < FALSE_ALARM


def binomial_tails(observed: Array, trials: int | Array, chances: Array) -> Array:
    from scipy.special import betainc, betaincc

    hits, misses, chances = observed.astype(float), (trials - observed).astype(float), chances.clip(0, 1)
    at_most = np.where(misses > 0, betaincc(hits + 1, misses.clip(1), chances), 1)
    at_least = np.where(hits > 0, betainc(hits.clip(1), misses + 1, chances), 1)
    return np.nan_to_num(np.minimum(1, 2 * np.minimum(at_most, at_least)))


def disagreement(evidence: Evidence, study: Study) -> str | None:
    """Says what failed the check, if anything did."""
    if not (evidence.disagrees and (worst := evidence.worst)):
        return None
    cell = study.grid.describe(worst.cell)
    where = f" in the cell {cell}" if cell else ""
    if worst.is_mean:
        return (
            f"the simulation disagrees with the exact answer{where}: {worst.event} averaged {worst.observed:.6g} "
            f"in {worst.trials:,} trials, where {worst.expected:.6g} was expected."
        )
    return (
        f"the simulation disagrees with the exact answer{where}: {worst.event} came up {worst.observed:,} times "
        f"in {worst.trials:,} trials, where about {worst.expected:,.1f} were expected."
    )
