"""Holds the tables of a `sweep()` to the naive interpreter's answers."""

from fractions import Fraction

import pandas as pd
import pytest

from naive.solve import ROUNDS_LISTED
from support import rows

ENDLESS_ERROR = 1e-15  # what the manual allows a rule with loops or exploding dice


def assert_same_results(study, tables, answers):
    for answer in answers:
        summary = rows(tables.summary, **answer.labels).to_dict("records")
        distribution = rows(tables.distribution, **answer.labels).to_dict("records")
        endless = answer.left_out > 0 or answer.loops
        assert {row["metric"].lower() for row in summary} == answer.means.keys()
        for row in summary:
            _assert_same_mean(row, answer)
            if (variance := answer.variances.get(row["metric"].lower())) is not None and not answer.left_out:
                assert row["exact_sd"] == pytest.approx(float(variance) ** 0.5, rel=1e-11, abs=0), row
            if study.get("fractions") and not endless and not pd.isna(row["exact"]):
                assert not pd.isna(row["fraction"]), row
        for variable in {row["variable"] for row in distribution}:
            listed = {row["value"]: row for row in distribution if row["variable"] == variable}
            _assert_same_odds(variable.lower(), listed, answer, endless)


def _assert_same_mean(row, answer):
    expected = answer.means[row["metric"].lower()]
    if expected is None:
        assert pd.isna(row["exact"]) or answer.left_out, row
        return
    # Values of both signs may cancel, so the error is in proportion to the largest. What is left out may be larger.
    largest = max(map(abs, answer.odds.get(row["metric"].lower(), [1])))
    error = (1 + largest) * (ENDLESS_ERROR + 10 * answer.left_out)
    assert row["exact"] == pytest.approx(float(expected), rel=1e-12, abs=error), (row, expected)
    if not pd.isna(row["fraction"]) and not answer.left_out:
        assert Fraction(row["fraction"]) == expected, (row, expected)


def _assert_same_odds(variable, listed, answer, endless):
    if variable in answer.odds:
        expected = answer.odds[variable]
    else:
        expected = answer.first_rounds[variable]
        listed = {value: row for value, row in listed.items() if value <= ROUNDS_LISTED}
    if not endless:
        assert listed.keys() == expected.keys(), (variable, answer.labels)
    error = float(answer.left_out) + ENDLESS_ERROR if endless else 0
    for value in listed.keys() | expected.keys():
        row, chance = listed.get(value, {"exact": 0, "fraction": None}), expected.get(value, 0)
        assert row["exact"] == pytest.approx(float(chance), rel=1e-12, abs=error), (variable, value, answer.labels)
        if not pd.isna(row["fraction"]) and not answer.left_out:
            assert Fraction(row["fraction"]) == chance, (variable, value, answer.labels)
