"""Plays a policy in the simulation. It sees the dice that were really rolled, and looks up what to do with them."""

from collections.abc import Callable

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language import terms
from dicesweep.language.faces import NO_ORIGIN, Face
from dicesweep.simulate.pools.hands import Hands
from dicesweep.simulate.pools.ranking import ranked
from dicesweep.simulate.pools.tools import Tools
from dicesweep.solve.choices.game import ChoosingRule
from dicesweep.solve.choices.strategy import Policy
from dicesweep.solve.pools.hands import HandTable
from dicesweep.solve.pools.questions import CarriedHand
from dicesweep.solve.rolls.choices import Aspect, CarriedValue


class PolicyPlayer:
    def __init__(self, rule: ChoosingRule, policy: Policy) -> None:
        self.rule, self.roll, self.policy = rule.rule, rule.roll, policy
        self.stages = {id(stage.offer.term): stage for stage in rule.choices}
        self.in_setup = PolicyPlayer(rule.setup, policy) if rule.setup else None

    def pick(self, choice: terms.Choose, seen: Callable[[str], Hands], trials: int, tools: Tools) -> Array | Hands:
        if self.in_setup and id(choice) in self.in_setup.stages:
            return self.in_setup.pick(choice, seen, trials, tools)
        stage = self.stages[id(choice)]
        columns = [self._column(value, seen(value.key), tools) for value in stage.offer.situation]
        picks = self.policy.picks(stage, [np.zeros(trials, np.int64), *columns])
        if (pool := stage.offer.pool) and pool.listing:
            return self._taken(seen(pool.key), picks, pool.listing, tools)
        return picks

    def _column(self, carried: CarriedValue, hands: Hands, tools: Tools) -> Array:
        if carried.aspect is not Aspect.HAND or not carried.listing:
            number = hands.size() if carried.aspect is Aspect.SIZE else hands.total()
            return number.array(hands.trials).astype(np.int64)
        faces, kinds = self._kinds(hands, carried.listing, tools)
        places = kinds[hands.held] * hands.trials + hands.held.nonzero()[1]
        counts = np.bincount(places, minlength=len(faces) * hands.trials).reshape(len(faces), hands.trials)
        examples, hand_of_trial = distinct_rows(list(counts), hands.trials)
        return carried.listing.numbers_of(HandTable(faces, counts[:, examples]))[hand_of_trial]

    def _kinds(self, hands: Hands, listing: CarriedHand, tools: Tools) -> tuple[list[Face], Array]:
        """The faces that the policy tells apart, and which of them each die shows."""
        numbers, labels = hands.faces[hands.held], hands.table("labels")[hands.held]
        examples, which = distinct_rows([numbers, labels], len(numbers))
        meanings, faces = list(tools.labels.meanings), dict[Face, int]()
        kind_of_example = []
        for number, label in zip(numbers[examples].tolist(), labels[examples].tolist(), strict=True):
            symbols, origin = meanings[label]
            face = Face(number, symbols, self.roll.origin_of.get(id(tools.written_as.get(origin)), NO_ORIGIN))
            kind_of_example.append(faces.setdefault(listing.seen(face), len(faces)))
        kinds = np.zeros(hands.held.shape, np.intp)
        kinds[hands.held] = np.array(kind_of_example, np.intp)[which]
        return list(faces), kinds

    def _taken(self, hands: Hands, picks: Array, listing: CarriedHand, tools: Tools) -> Hands:
        """The very dice that the picks stand for. Of those that look alike to the rules, the lowest."""
        hands = ranked(hands, tools.labels)
        faces, kinds = self._kinds(hands, listing, tools)
        if not faces:
            return hands
        picked = dict(zip(*self.roll.hands.hands(picks), strict=True))
        wanted = np.column_stack([picked.get(face, np.zeros(hands.trials)) for face in faces]).astype(np.int64)
        taken, trials = np.zeros_like(hands.held), np.arange(hands.trials)
        for place in reversed(range(len(taken))):
            taken[place] = hands.held[place] & (wanted[trials, kinds[place]] > 0)
            wanted[trials, kinds[place]] -= taken[place]
        return hands.only(taken)
