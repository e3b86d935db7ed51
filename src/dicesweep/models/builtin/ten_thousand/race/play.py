"""Plays whole games die by die. It asks the solver for best play's moves, and for nothing else."""

from functools import lru_cache

import numpy as np

from dicesweep import simulate
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.models.builtin.ten_thousand.best_turn import TurnRules
from dicesweep.models.builtin.ten_thousand.hands import scored_hands
from dicesweep.models.builtin.ten_thousand.race.keeps import Breadth, keeps_of_hands
from dicesweep.models.builtin.ten_thousand.race.plans import planner_of
from dicesweep.models.builtin.ten_thousand.race.rules import ME, THEM, Rules
from dicesweep.models.builtin.ten_thousand.race.turns import best_mean_tables
from dicesweep.models.builtin.ten_thousand.scoring import Table
from dicesweep.models.cells import Cell

_DICE_AT_ONCE = 20_000
_MOST_TURNS = 20_000
_MOST_THROWS = 10_000  # in a turn
_BREADTHS: dict[str, Breadth] = {"optimal": "all", "best_turn": "richest", "threshold": "best"}


class Cup:
    """Rolls dice ahead, since a long game makes thousands of small throws, and each roll has a cost of its own."""

    def __init__(self, game: TurnRules, rng: np.random.Generator) -> None:
        self._game, self._rng = game, rng
        self._faces: Array = np.zeros(0, np.int64)

    def throw(self, dice: Array) -> Array:
        """Throw `dice[trial]` dice in each trial, and give each hand's place in `scored_hands`."""
        count = int(dice.sum())
        if count > len(self._faces):
            self._faces = simulate.roll(self._game.die, max(count, _DICE_AT_ONCE), self._rng)
        faces, self._faces = self._faces[:count], self._faces[count:]
        return scored_hands(self._game.scoring, self._game.hand_size).find_thrown(faces, dice)


def wins(cell: Cell, trials: int, rng: np.random.Generator) -> Array:
    """Whether I win each game, in no order."""
    rules = Rules.of(cell)
    cup = Cup(rules.turn, rng)
    scores = np.tile([[cell["my_score"]], [cell["their_score"]]], trials)
    results = []
    for turn in range(_MOST_TURNS):
        player = turn % 2
        own, other = scores[player], scores[1 - player]
        was_last_turn = other >= rules.goal
        if turn == 0 and cell["first_move"] == "bank":
            own += cell["turn_total"] if cell["turn_total"] >= rules.least_to_bank(cell["my_score"]) else 0
        else:
            dice, total = (cell["dice_in_hand"], cell["turn_total"]) if turn == 0 else (cell["hand_size"], 0)
            situations = 2 * was_last_turn + (rules.opening_at(own) > 0)
            for alike in (situations == situation for situation in np.unique(situations)):
                own[alike] += Mover(rules, player, own[alike], other[alike], total).take_turn(cup, dice)
        over = was_last_turn if rules.last_turn else own >= rules.goal
        mover_wins = (own > other)[over]
        results.append(~mover_wins if player == THEM else mover_wins)
        scores = scores[:, ~over]
        if not scores[ME].size:
            return np.concatenate(results)
    raise ConfigError(
        f"a simulated game ran past the limit of {_MOST_TURNS:,} turns. Set `trials: 0` to only solve it."
    )


class Mover:
    """One player's turn in many games. All or none of them are last turns, and all or none have yet to open."""

    def __init__(self, rules: Rules, player: int, own: Array, other: Array, total: int) -> None:
        self.rules, self.strategy, self.first = rules, rules.strategies[player], total
        self.chasing = bool(other[0] >= rules.goal)
        self.opening, self.least = int(rules.opening_at(own[0])), int(rules.least_to_bank(own[0]))
        self.targets = (other + 1 if self.chasing else rules.goal) - own
        self.plans = planner_of(rules).plans(player, own, other, total) if self.strategy == "optimal" else None

    def take_turn(self, cup: Cup, first_dice: int) -> Array:
        """The points that each game's turn scores."""
        game = self.rules.turn
        points_of, dice_of = _keep_tables(game.scoring, game.hand_size, _BREADTHS[self.strategy])
        scored, trials = np.zeros_like(self.targets), np.arange(len(self.targets))
        dice, totals = np.full_like(trials, first_dice), np.full_like(trials, self.first)
        for _ in range(_MOST_THROWS):
            hands = cup.throw(dice)
            scoring = points_of[:, 0].take(hands) > 0
            trials, hands, dice, totals = trials[scoring], hands[scoring], dice[scoring], totals[scoring]
            if not len(trials):
                return scored
            totals, left = totals[:, None] + points_of.take(hands, axis=0), dice[:, None] - dice_of.take(hands, axis=0)
            liking, wants_to = self._views(trials, totals, left)
            chosen = np.arange(0, liking.size, liking.shape[1]) + liking.argmax(axis=1)  # in the flattened tables
            totals, left, wants_to = totals.take(chosen), left.take(chosen), wants_to.take(chosen)
            stops = ((left == 0) & (game.hot_dice == "none")) | (self._may_bank(totals, left) & wants_to)
            scored[trials[stops]] = (totals * (totals >= self.opening))[stops]
            trials, totals, left = trials[~stops], totals[~stops], left[~stops]
            if not len(trials):
                return scored
            dice = np.where(left, left, game.hand_size)
        raise ConfigError(f"a simulated turn ran past the limit of {_MOST_THROWS:,} throws.")

    def _may_bank(self, totals: Array, left: Array) -> Array:
        hot_dice = self.rules.turn.hot_dice
        must = (left == 0) & (hot_dice == "none")
        return np.asarray(must | ((totals >= self.least) & ((left > 0) | (hot_dice == "optional"))))

    def _views(self, trials: Array, totals: Array, left: Array) -> tuple[Array, Array]:
        """How much the player likes each keep, and whether they want to bank after it.

        `totals` and `left` are trial × keep: where each way to set dice aside would leave the player.
        """
        game = self.rules.turn
        if self.plans:
            return self.plans.at(trials, (totals - self.first) // game.step, left)
        # Banking is allowed, and would reach the goal or win a last turn.
        enough_to_win = np.maximum(self.targets[trials, None], max(1, self.opening))
        finishes = self._may_bank(totals, left) & (totals >= enough_to_win)
        if self.strategy == "threshold":
            enough = (totals >= game.bank_at) | ((left >= 1) & (left <= game.bank_with_dice))
            return totals, finishes if self.chasing else finishes | enough
        tables = best_mean_tables(self.rules, self.opening, int(totals.max()), self.chasing)
        banks, liking = (table[totals // game.step, left] for table in tables)
        return np.where(finishes, np.inf, liking), finishes | banks


@lru_cache(maxsize=8)
def _keep_tables(table: Table, hand_size: int, breadth: Breadth) -> tuple[Array, Array]:
    """Hand × keep: the points and the dice, most points first. Short lists repeat their first; a bust has 0 points."""
    hands = [keeps or ((0, 0),) for keeps in keeps_of_hands(table, hand_size, breadth)]
    most = max(map(len, hands))
    padded = np.array([[*keeps, *keeps[:1] * (most - len(keeps))] for keeps in hands])
    return padded[..., 0].copy(), padded[..., 1].copy()
