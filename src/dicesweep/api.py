"""The Python functions."""

import math
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.config.load import cell_from_python, study_from_python
from dicesweep.config.source.document import from_python
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, FIND_COLUMN, VERDICT_COLUMN
from dicesweep.models.builtin.death_saves import play
from dicesweep.models.builtin.ten_thousand.hands import code_of, scored_hands
from dicesweep.models.builtin.ten_thousand.scoring import FACES, Scoring
from dicesweep.models.kinds import Whole
from dicesweep.results.aggregate import tables_in_memory
from dicesweep.results.answers.verdicts import HOLDS, verdicts_in
from dicesweep.results.check import Evidence, disagreement
from dicesweep.results.compute.compute import compute
from dicesweep.results.compute.simulation import BLOCK
from dicesweep.results.tables import layout

Rng = np.random.Generator | int | None


class _TwoTables(NamedTuple):
    summary: pd.DataFrame
    distribution: pd.DataFrame


class Sweep(_TwoTables):
    """A study's tables. It unpacks as `summary, distribution`, and any others are had by name."""

    @cached_property
    def found(self) -> pd.DataFrame:
        """The rows of `summary` that the study's finds picked. `sweep` sets it wherever there are some."""
        nothing = self.summary.iloc[:0].copy()
        nothing.insert(0, FIND_COLUMN, nothing["metric"], allow_duplicates=True)
        return nothing

    @cached_property
    def expected(self) -> pd.DataFrame:
        """Each expectation's verdict in each cell. `sweep` sets it wherever there are some."""
        nothing = self.summary.iloc[:0]
        axes = nothing.iloc[:, : list(nothing).index("metric")]
        names, verdicts = (nothing["metric"].rename(column) for column in (EXPECT_COLUMN, VERDICT_COLUMN))
        return pd.concat([names, axes, verdicts, nothing["exact"].rename("value")], axis="columns")

    @cached_property
    def joint(self) -> pd.DataFrame:
        """The chance of each pair of values. `sweep` sets it for a study that has `joint`."""
        raise AttributeError("this study has no joint table. Name two measures in it: `joint: {both: [hits, ones]}`.")

    @cached_property
    def policy(self) -> pd.DataFrame:
        """The best option in every situation. `sweep` sets it for a study with `policy: true`."""
        raise AttributeError("this study has no policy table. Add `policy: true` to it.")


class Survival(NamedTuple):
    """The share of trials survived, and the sample standard deviation of one trial."""

    prob: float
    sd: float


def sweep(study: Mapping[str, Any], *, trials: int = 0, seed: int = 123) -> Sweep:
    """Compute one study, given as the mapping that a config would hold, in this process.

    Raises ConfigError for bad input, and RuntimeError if the simulation disagrees with the exact answer.
    Warns of a rule that is accepted, but probably not what was meant, and of an expectation that does not hold.
    """
    spec = study_from_python(study, trials, seed)
    evidence = Evidence()
    pieces = list(compute(spec.recipe, spec.grid.blocks, evidence))
    if problem := disagreement(evidence, spec):
        raise RuntimeError(problem)
    for warning in [*spec.located_warnings, *evidence.warnings]:
        warnings.warn(warning, stacklevel=2)
    whole = tables_in_memory(spec, pieces)
    for verdict in verdicts_in(whole[EXPECTED].schema) if spec.expectations else ():
        if verdict.verdict != HOLDS:
            warnings.warn(verdict.as_text(), stacklevel=2)
    frames = {name: _frame(table) for name, table in whole.items()}
    swept = Sweep(frames.pop("summary"), frames.pop("distribution"))
    vars(swept).update(frames)
    return swept


def _frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(layout.MEMORY, use_threads=False, ignore_metadata=True)
    return frame


def _generator(rng: Rng) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ConfigError(f"rng must be a NumPy Generator or a seed from 0 up, not {rng!r}.") from None


def _whole(name: str, value: object, least: int, most: int) -> int:
    try:
        return int(Whole(least, most).read(from_python(value)))
    except ConfigError as error:
        raise ConfigError(f"{name}: {error}") from None


def mod_roll(rule: str, roll_time: int, rng: Rng = None) -> int:
    """One kept d20: a single roll under `original`, else the highest or lowest of `roll_time` rolls."""
    cell = cell_from_python("death_saves", rule=rule, roll_time=roll_time)
    return int(play.kept_die(cell["die"], cell["rule"], cell["roll_time"], np.array([True]), _generator(rng))[0])


def result(roll: int) -> tuple[str, ...]:
    """What one d20 counts as in a death save: a 1 gives ("fail", "fail")."""
    natural = np.array([_whole("roll", roll, 1, 20)])
    successes, failures = play.marks(natural, cell_from_python("death_saves"), _generator(0))
    return ("success",) * int(successes[0]) + ("fail",) * int(failures[0])


def roll(saves: int, rule: str, status: int, reason: str, roll_time: int, rng: Rng = None) -> int:
    """Play out one character's death saves: 1 if they survive, else 0."""
    return int(survival_prob(saves, 1, rule, status, reason, roll_time, rng).prob)


def survival_prob(saves: int, B: int, rule: str, status: int, reason: str, roll_time: int, rng: Rng = None) -> Survival:
    """Estimate the chance of survival from B simulated trials."""
    cell = cell_from_python("death_saves", saves=saves, rule=rule, status=status, reason=reason, roll_time=roll_time)
    trials, generator = _whole("B", B, 1, limits.TRIALS), _generator(rng)
    blocks = (play.death_saves(cell, min(BLOCK, trials - done), generator) for done in range(0, trials, BLOCK))
    share = sum(int(block["survive"].sum()) for block in blocks) / trials
    return Survival(share, math.sqrt(share * (1 - share) * trials / (trials - 1)) if trials > 1 else math.nan)


def _faces(dice: Iterable[int]) -> list[int]:
    if not isinstance(dice, Iterable) or isinstance(dice, str):
        raise ConfigError("dice must be a list of faces, such as [1, 2, 3, 3, 3].")
    return [_whole("dice", die, 1, FACES) for die in dice]


def count_faces(dice: Iterable[int]) -> tuple[int, ...]:
    """How many dice show each face from 1 to 6."""
    faces = _faces(dice)
    return tuple(faces.count(face) for face in range(1, FACES + 1))


def score_throw(dice: Iterable[int], scoring: str | Mapping[Any, Any] = "family") -> int:
    """The best total that a throw allows, under a preset or a table of your own. Five dice or more are a full hand."""
    faces = _faces(dice)
    if len(faces) > limits.HAND_SIZE:
        raise ConfigError(f"{len(faces)} dice are past the limit of {limits.HAND_SIZE}.")
    hands = scored_hands(Scoring().read(from_python(scoring)), max(5, len(faces)))
    return int(hands.options[hands.find(code_of(faces))].max())
