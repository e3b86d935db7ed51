"""The dice are exactly fair. Given every random word once, each face must come up equally often."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import chisquare

from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.integers import Integers, constant

WORDS = 2**16


def cup_of_every_word(rejected_face=0):
    """Its generator counts through the 16-bit words, and then starts again."""

    def random_raw(count):
        return np.arange(4 * count).astype(np.uint16).view(np.uint64)

    def integers(sides):
        return np.full(len(sides), rejected_face - 1)

    return DiceCup(SimpleNamespace(bit_generator=SimpleNamespace(random_raw=random_raw), integers=integers))


DICE_FROM_A_WORD = {
    4: [2, 3, 4, 5, 6, 7, 8, 16],
    3: [10, 12, 20, 21, 32],
    2: [50, 127, 128, 255, 256],
    1: [100, 257, 512, 1000, 4095, 4096],
}


@pytest.mark.parametrize(("digits", "sides"), [(n, sides) for n, all_ in DICE_FROM_A_WORD.items() for sides in all_])
def test_dice_that_share_a_word_are_fair_and_independent(digits, sides):
    """Each way in which they can fall has as many words. The words after those are the first ones again."""
    ways = sides**digits
    accepted = WORDS - WORDS % ways
    faces = cup_of_every_word()._fresh(sides, digits * WORDS).reshape(digits, -1).astype(np.int64)
    assert (faces.min(), faces.max()) == (1, sides)
    assert np.bincount(sides ** np.arange(digits) @ (faces[:, :accepted] - 1)).tolist() == [accepted // ways] * ways
    assert (faces[:, accepted:] == faces[:, :-accepted]).all()


def test_the_cup_rolls_again_if_too_many_words_are_rejected():
    words = iter([np.full(100, WORDS - 1, np.uint16), np.zeros(100, np.uint16)])
    source = SimpleNamespace(random_raw=lambda _: next(words).view(np.uint64))
    assert DiceCup(SimpleNamespace(bit_generator=source)).roll(constant(6), 2, 3).tolist() == [[1, 1, 1]] * 2


@pytest.mark.parametrize("sides", [9, 11, 127, 128, 4095])
def test_a_die_whose_sides_vary_rejects_just_the_words_that_are_left_over(sides):
    faces = cup_of_every_word().roll(Integers(np.full(WORDS, sides), 0, sides), 1, WORDS)[0]
    assert np.bincount(faces).tolist() == [WORDS % sides] + [WORDS // sides] * sides


@pytest.mark.parametrize("most", range(2, 9))
def test_small_dice_whose_sides_vary_share_out_a_larger_die_evenly(most, monkeypatch):
    """The larger die is made to show each of its faces in turn. 840 is a multiple of every size."""
    monkeypatch.setattr(DiceCup, "_alike", lambda _, sides, count: (np.arange(count) % sides + 1).astype(np.int16))
    sizes = np.arange(1, most + 1, dtype=np.int8).repeat(840)
    faces = cup_of_every_word().roll(Integers(sizes, 1, most), 1, len(sizes))[0]
    for sides in range(1, most + 1):
        assert np.bincount(faces[sizes == sides]).tolist() == [0] + [840 // sides] * sides


def test_no_die_is_handed_out_twice():
    cup = DiceCup(np.random.default_rng(1))
    rolls = np.array([cup.roll(constant(6), 2, 50).ravel() for _ in range(500)])
    assert len(np.unique(rolls, axis=0)) == 500
    pairs = 6 * (rolls.ravel()[::2] - 1) + rolls.ravel()[1::2] - 1
    assert chisquare(np.bincount(pairs, minlength=36)).pvalue > 1e-4


@pytest.mark.parametrize("sides", [4097, 2**15, 2**31, 2**53])
def test_a_huge_die_covers_its_range(sides):
    faces = DiceCup(np.random.default_rng(1)).roll(constant(sides), 1, 8000)[0].astype(np.int64)
    assert chisquare(np.bincount((faces - 1) * 8 // sides, minlength=8)).pvalue > 1e-4
