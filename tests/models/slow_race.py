"""The race to 10,000, solved slowly and plainly: every throw, every subset, and a root finder for each pair of scores.

It shares nothing with the package but the score of a throw.
"""

from collections import Counter
from functools import cache
from itertools import combinations, product

from scipy.optimize import brentq

from dicesweep import score_throw

DEFAULTS = {
    "last_turn": False, "opening": 0, "min_bank": 0, "hot_dice": "optional", "strategy": "optimal",
    "their_strategy": "optimal", "bank_at": 300, "bank_with_dice": 0,
}  # fmt: skip


class SlowRace:
    """`faces` lists the die's faces. A turn has to stop at `horizon` points, which must be too far to matter."""

    def __init__(self, scoring, faces, hand_size, goal, horizon, **rules):
        vars(self).update(DEFAULTS | rules, scoring=scoring, faces=faces, hand=hand_size, goal=goal, horizon=horizon)
        self.strategies = self.strategy, self.their_strategy
        for name in ("points", "throws", "moves", "mean", "considered", "pair", "last"):
            setattr(self, name, cache(getattr(self, name)))

    def points(self, kept):
        """What some dice are worth, if none of them is idle."""
        score = score_throw(list(kept), self.scoring)
        fewer = (score_throw(list(rest), self.scoring) for rest in combinations(kept, len(kept) - 1) if rest)
        return score if all(score > less for less in fewer) else 0

    def throws(self, dice):
        found = Counter()
        for hand, ways in Counter(tuple(sorted(hand)) for hand in product(self.faces, repeat=dice)).items():
            subsets = {kept for size in range(dice) for kept in combinations(hand, size + 1)}
            keeps = frozenset((self.points(kept), dice - len(kept)) for kept in subsets if self.points(kept))
            found[keeps] += ways / len(self.faces) ** dice
        return found

    def moves(self, keeps, total, opening):
        """Each legal move, as the dice to throw (0 to stop), the total then, and the dice that were left."""
        found = []
        for points, left in keeps:
            now = total + points
            stuck = (not left and self.hot_dice == "none") or now >= self.horizon
            if stuck or (now >= max(self.min_bank, opening) and (left or self.hot_dice == "optional")):
                found.append((0, now if now >= opening else 0, left))
            if not stuck:
                found.append((left or self.hand, now, left))
        return found

    def mean(self, dice, total, opening):
        if not dice:
            return total
        return sum(
            chance * max((self.mean(*move[:2], opening) for move in self.moves(keeps, total, opening)), default=0)
            for keeps, chance in self.throws(dice).items()
        )

    def considered(self, strategy, keeps, total, opening, target, chasing):
        moves = self.moves(frozenset([max(keeps)]) if strategy == "threshold" else keeps, total, opening)
        if strategy == "optimal":
            return moves
        stops, throws = [move for move in moves if not move[0]], [move for move in moves if move[0]]
        if stops and max(stops)[1] >= max(target, 1):
            return [max(stops)]
        if strategy == "best_turn":
            moves = throws if chasing and throws else moves
            return [max(moves, key=lambda move: (round(self.mean(*move[:2], opening), 8), not move[0], move[0]))]
        _, now, left = moves[0]
        banks = not chasing and (now >= self.bank_at or 1 <= left <= self.bank_with_dice)
        return (stops or throws) if banks else (throws or stops)

    def turn(self, player, own, other, after_bust, dice, total):
        """The chance to win by throwing."""
        chasing, opening = other >= self.goal, 0 if own else self.opening
        target = (other + 1 if chasing else self.goal) - own

        @cache
        def worth(dice, total):
            if not dice:
                return self.banked(player, own + total, other) if total else after_bust
            win = 0
            for keeps, chance in self.throws(dice).items():
                moves = keeps and self.considered(self.strategies[player], keeps, total, opening, target, chasing)
                win += chance * max((worth(*move[:2]) for move in moves), default=after_bust)
            return win

        return worth(dice, total)

    def last(self, player, own, other):
        return self.turn(player, own, other, 0, self.hand, 0)

    def banked(self, player, own, other):
        """The chance to win of a player who has just ended a turn."""
        if other >= self.goal:
            return float(own > other)
        if own >= self.goal:
            return 1 - self.last(1 - player, other, own) if self.last_turn else 1
        return 1 - (self.pair(other, own)[0] if player else self.pair(own, other)[1])

    def pair(self, mine, theirs):
        """Each player's chance to win, moving first."""

        def their_chance(my_chance):
            return self.turn(1, theirs, mine, 1 - my_chance, self.hand, 0)

        def excess(my_chance):
            return self.turn(0, mine, theirs, 1 - their_chance(my_chance), self.hand, 0) - my_chance

        my_chance = brentq(excess, -1e-9, 1 + 1e-9, xtol=1e-16, rtol=1e-15)
        return my_chance, their_chance(my_chance)

    def win(self, my_score, their_score, turn_total, dice_in_hand, first_move):
        after_bust = self.banked(0, my_score, their_score)
        if first_move == "throw":
            return self.turn(0, my_score, their_score, after_bust, dice_in_hand, turn_total)
        allowed = turn_total >= max(self.min_bank, 0 if my_score else self.opening)
        return self.banked(0, my_score + turn_total, their_score) if allowed else after_bust
