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


@pytest.mark.parametrize("sides", [21, 100, 127, 255, 257, 512, 1000, 4095, 4096])
def test_each_face_has_as_many_words(sides):
    accepted = WORDS - WORDS % sides
    faces = cup_of_every_word().roll(constant(sides), 1, WORDS)[0]
    assert np.bincount(faces[:accepted]).tolist() == [0] + [WORDS // sides] * sides
    assert set(faces[accepted:].tolist()) <= set(range(1, sides + 1))


@pytest.mark.parametrize(("sides", "digits"), [(3, 5), (5, 3), (6, 3), (7, 3), (10, 2), (20, 2)])
def test_dice_that_share_a_word_are_independent(sides, digits):
    ways = sides**digits
    accepted = WORDS - WORDS % ways
    _, counts = np.unique(cup_of_every_word().roll(constant(sides), digits, accepted), axis=1, return_counts=True)
    assert counts.tolist() == [accepted // ways] * ways


@pytest.mark.parametrize(("sides", "digits"), [(2, 8), (4, 4), (8, 2), (16, 2), (32, 1), (128, 1), (256, 1)])
def test_dice_that_share_a_byte_are_fair_and_independent(sides, digits):
    ways = sides**digits
    faces = cup_of_every_word().roll(constant(sides), digits, 2 * WORDS).astype(np.int64)
    assert np.bincount(sides ** np.arange(digits) @ (faces - 1)).tolist() == [2 * WORDS // ways] * ways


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
