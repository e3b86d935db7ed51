"""The benchmark's judgements, on made-up costs. Nothing here is timed."""

from fractions import Fraction

import pytest

from benchmarks import tables
from benchmarks.races.catalogue import close, same_share
from benchmarks.timing import Cost, Wait, WorkFailedError, in_turns


def compare(today, other):
    """Each checkout is stood in for by its cost."""
    return tables.changes("a wait", [Wait("fight", lambda cost: cost)], today, other, rounds=1)


@pytest.mark.parametrize(
    ("today", "other", "has_grown"),
    [
        (Cost(2.5, 2, 100), Cost(2, 2, 100), True),
        (Cost(2, 2.5, 100), Cost(2, 2, 100), True),
        (Cost(2.3, 2.3, 100), Cost(2, 2, 100), False),
        (Cost(0.9, 0.9, 100), Cost(0.3, 0.3, 100), False),
        (Cost(2, 2, 100), Cost(4, 4, 100), False),
    ],
)
def test_a_wait_of_over_a_second_may_grow_by_a_fifth(today, other, has_grown, capsys):
    assert compare(today, other) == (["fight has grown by more than a fifth"] if has_grown else [])
    assert ("**+25%**" in capsys.readouterr().out) == has_grown


def test_two_checkouts_must_agree():
    assert compare(Cost(2, 2, 100, [0.5]), Cost(2, 2, 100, [0.5001])) == ["fight: the two checkouts' answers differ"]


def test_a_failure_is_reported_and_the_rest_still_runs(capsys):
    def fail(_):
        raise WorkFailedError("too large")

    waits = [Wait("first", fail), Wait("second", lambda _: Cost(0.0123, 1.96, 1234))]
    assert tables.waits("a wait", waits, None, rounds=1) == ["first failed: too large"]
    assert "| second | 12 ms | 2.0 s | 1,200 MiB |" in capsys.readouterr().out


@pytest.mark.parametrize(("rounds", "expected"), [(None, "qsqq"), (2, "qsqs")])
def test_sides_take_turns_and_slow_work_is_repeated_only_on_request(rounds, expected):
    order = []

    def work(name, seconds):
        return lambda: order.append(name) or Cost(seconds, seconds, 100)

    in_turns([work("q", 0.1), work("s", 30)], rounds)
    assert "".join(order) == expected


def test_answers_agree_only_when_they_are_close():
    assert close([1 / 3], [Fraction(1, 3)])
    assert not close([1e-20], [2e-20])
    assert not close([0.5], [0.5, 0.5])
    assert not close({1: 0.5}, {1: 0.5, 2: 0.5})
    assert same_share([0.700], [0.701])
    assert not same_share([0.70], [0.71])
