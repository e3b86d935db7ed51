"""Order statistics: deal a hand out face by face, highest first, remembering only what the questions need."""

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, merge_rows, unroll
from dicesweep.dice.distribution import Distribution, weight_type
from dicesweep.dice.exact.keeping import shares, weights_below
from dicesweep.dice.exact.questions import Answers, Hand, Question

_SECONDS_PER_ROW = 2e-7
_SECONDS_PER_FACE = 3e-4


def deal(hands: list[Hand], questions: list[Question], fractions: bool) -> Answers:
    """Answer any questions about any hands, jointly."""
    dice = [hand.faces(fractions) for hand in hands]
    if all(question.kind == "count" for question in questions):
        dice = [_without_lookalikes(faces, questions) for faces in dice]
    flipped = _upside_down(hands, questions)
    if sum(_depths(*flipped)) >= sum(_depths(hands, questions)):
        return _Dealer(hands, dice, questions, 1, fractions).deal()
    return _Dealer(flipped[0], [-faces for faces in dice], flipped[1], -1, fractions).deal()


def _without_lookalikes(faces: Distribution, counts: list[Question]) -> Distribution:
    """Merge neighbouring faces that no count tells apart."""
    worth = np.array([question.worth(faces.values) for question in counts])
    starts_class = np.concatenate(([True], (worth[:, 1:] != worth[:, :-1]).any(axis=0)))
    return faces.map(faces.values[starts_class][starts_class.cumsum() - 1])


def _upside_down(hands: list[Hand], questions: list[Question]) -> tuple[list[Hand], list[Question]]:
    """The same ranks counted from the lowest die, which ends sooner when only low dice matter."""
    sizes = [sum(hands[index].kept for index in question.hands) for question in questions]
    return (
        [hand._replace(first=hand.size - hand.last, last=hand.size - hand.first) for hand in hands],
        [q._replace(first=size - q.last, last=size - q.first) for q, size in zip(questions, sizes, strict=True)],
    )


def _depths(hands: list[Hand], questions: list[Question]) -> list[int]:
    """How many of each hand's top dice can change an answer."""
    depths = [0] * len(hands)
    for question in questions:
        for index in question.hands:
            hand = hands[index]
            kept = min(hand.kept, question.last) if question.kind == "ranks" else hand.kept
            depths[index] = max(depths[index], hand.first + kept if kept else 0)
    return depths


class _Dealer:
    """Each column of `state` is one way that the deal can stand.

    Its rows: the dice dealt from each hand; each question's answer so far; each straight's current length.
    """

    def __init__(
        self, hands: list[Hand], dice: list[Distribution], questions: list[Question], sign: int, fractions: bool
    ) -> None:
        self.hands, self.dice, self.questions, self.sign = hands, dice, questions, sign
        self.depths = _depths(hands, questions)
        self.below = [weights_below(faces) for faces in dice]
        self.state: Array = np.zeros((len(hands) + 2 * len(questions), 1), np.int64)
        self.weights: Array = np.ones(1, weight_type(fractions))

    def deal(self) -> Answers:
        in_play = [index for index, depth in enumerate(self.depths) if depth]
        faces = np.unique(np.concatenate([np.zeros(0, np.int64), *(self.dice[i].values for i in in_play)]))[::-1]
        denominator, spent = 1, 0.0
        for index in in_play:
            denominator *= self.dice[index].denominator ** self.hands[index].size
        for position, face in enumerate(faces):
            before = self.state[: len(self.hands)]
            for index in in_play:
                before = before[:, self.deal_face(index, face)]
            seconds = _SECONDS_PER_FACE + _SECONDS_PER_ROW * len(self.weights)
            spent += seconds
            limits.afford_seconds(spent + seconds * (len(faces) - position))
            self.answer(face, before, follows=position > 0 and faces[position - 1] == face + 1)
            rows, self.weights = merge_rows(list(self.state), self.weights)
            self.state = self.state[:, rows]
        answers = self.state[len(self.hands) :][: len(self.questions)]
        rows, weights = merge_rows(list(answers), self.weights)
        return Answers(answers[:, rows], weights, denominator, any(self.dice[i].endless for i in in_play))

    def deal_face(self, index: int, face: int) -> Array | slice:
        """Branch on how many dice of one hand show this face. Returns where each branch came from."""
        faces, depth = self.dice[index], self.depths[index]
        place = int(faces.values.searchsorted(face))
        if place == len(faces) or faces.values[place] != face:
            return slice(None)
        moves, done = shares(
            self.hands[index].size, depth, faces.weights[place], self.below[index][place], self.weights.dtype
        )
        steps = np.zeros((depth + 1, depth + 1), self.weights.dtype)
        steps[:depth, :depth], steps[:depth, depth], steps[depth, depth] = moves, done, 1
        dealt = self.state[index]
        branches = depth - dealt + 1 if place else np.ones_like(dealt)  # on the lowest face, all the rest show it
        limits.afford_outcomes(branches.sum())
        source, short = unroll(branches)
        self.weights = self.weights[source] * steps[dealt[source], depth - short]
        self.state = self.state[:, source]
        self.state[index] = depth - short
        return source

    def kept_so_far(self, dealt: Array, question: Question) -> Array:
        total = np.zeros(dealt.shape[1], np.int64)
        for index in question.hands:
            hand = self.hands[index]
            total += dealt[index].clip(hand.first, hand.last) - hand.first
        return total

    def answer(self, face: int, dealt_before: Array, follows: bool) -> None:
        """Bring each answer up to date with the dice just dealt."""
        answers, straights = np.split(self.state[len(self.hands) :], 2)
        for question, answer, straight in zip(self.questions, answers, straights, strict=True):
            before, after = self.kept_so_far(dealt_before, question), self.kept_so_far(self.state, question)
            if question.kind == "ranks":
                before, after = (kept.clip(question.first, question.last) for kept in (before, after))
            if question.kind == "matches":
                np.maximum(answer, after - before, out=answer)
            elif question.kind == "run":
                straight[:] = (straight * follows + 1) * (after > before)
                np.maximum(answer, straight, out=answer)
            else:
                answer += (after - before) * question.worth(np.array([self.sign * face]))
