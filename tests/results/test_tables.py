"""The tables' layout and statistics, the check, and the Python functions."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import stats

import dicesweep
from dicesweep import ConfigError, sweep
from dicesweep.models import model_class
from dicesweep.models.builtin.death_saves import play
from dicesweep.results import check
from dicesweep.results.compute import shards
from dicesweep.results.compute.simulation import BLOCK
from dicesweep.results.formulas import window
from dicesweep.results.tables import layout as tables
from support import chances, close, from_yaml, metric, refusal, rows, run_in_process, write_config

SUMMARY = [
    "metric",
    "exact",
    "exact_sd",
    "fraction",
    "simulated",
    "sd",
    "ci_low",
    "ci_high",
    "trials",
    "baseline",
    "delta",
]
DISTRIBUTION = ["variable", "value", "exact", "fraction", "at_least", "at_most", "observed", "simulated"]


def cells(text):
    summary = sweep(from_yaml(text)).summary
    return [tuple(row) for row in summary.loc[:, :"metric"].iloc[:, :-1].drop_duplicates().to_numpy(object)]


def test_every_column_is_there_and_null_where_not_computed():
    summary, distribution = sweep(
        {"model": "opposed", "grid": {"tokens": [1, 0], "player": {"7": "2d6"}, "opponent": [7, "d6"]}}
    )
    assert list(summary) == ["tokens", "player", "opponent", *SUMMARY]
    assert list(distribution) == ["tokens", "player", "opponent", *DISTRIBUTION]
    assert list(summary.iloc[0, :3]) == [1, "7", "7"]
    assert summary["tokens"].dtype == np.int64
    assert [name for name in SUMMARY if summary[name].notna().any()] == ["metric", "exact", "exact_sd"]


def test_cells_are_the_product_with_the_last_axis_fastest():
    found = cells("{model: death_saves, grid: {dc: [12, 9..10, 10], rule: [advantage, original]}}")
    assert found == list(zip([12, 12, 9, 9, 10, 10], ["advantage", "original"] * 3, strict=True))


def test_a_union_keeps_order_drops_repeats_and_shows_defaults():
    study = "{model: death_saves, outputs: dead, grid: [{saves: [4, 3]}, {fails: 2..3}, {saves: 4, dc: [10, 11]}]}"
    assert cells(study) == [(4, 4, 10), (3, 3, 10), (3, 2, 10), (4, 4, 11)]
    assert len(sweep(from_yaml(study)).summary) == 4


def test_a_default_follows_the_label_of_its_source():
    assert cells("{model: opposed, grid: [{method: {A: [0, 2]}}, {support_method: {B: [1]}}]}") == [
        ("A", "A"),
        ("0, 4, 8", "B"),
    ]


def test_a_baseline_may_be_a_value_a_label_or_a_labelled_grid():
    by_value = sweep({"model": "death_saves", "grid": {"dc": 11}, "baseline": {"dc": 10}})
    assert metric(by_value, "dead", "delta") == close("1203/16000")
    by_label = sweep({"model": "opposed", "grid": {"method": {"A": [0, 4], "B": [9]}}, "baseline": {"method": "A"}})
    assert metric(by_label, "damage", "baseline", method="B") == metric(by_label, "damage", method="A")
    grid = [{"label": "book"}, {"label": "bless", "bonus": "d4"}]
    by_grid = sweep({"model": "death_saves", "grid": grid, "baseline": {"label": "book"}})
    assert metric(by_grid, "survive", "delta", label="bless") == close("356253/2048000")


def test_defaults_that_follow_a_parameter_follow_its_baseline():
    tables = sweep({"model": "death_saves", "grid": {"saves": 5}, "baseline": {"saves": 3}})
    assert metric(tables, "survive", "baseline") == close("4761/8000")


def test_sure_things_and_symmetric_means_are_exact():
    tables = sweep({"model": "opposed", "grid": {"player": "7d13", "opponent": "7d13"}})
    assert metric(tables, "margin") == 0
    assert chances(tables, "margin", "at_least")[-84] == chances(tables, "margin", "at_most")[84] == 1


def test_sample_statistics_follow_from_the_counts():
    tables = sweep({"model": "death_saves"}, trials=70_000)
    rounds = np.repeat(*zip(*chances(tables, "rounds", "observed").items(), strict=True))
    row = rows(tables.summary, metric="rounds").iloc[0]
    assert (row["simulated"], row["sd"], row["trials"]) == pytest.approx((rounds.mean(), rounds.std(ddof=1), 70_000))
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(stats.norm.interval(0.95, rounds.mean(), stats.sem(rounds)))
    row = rows(tables.summary, metric="dead").iloc[0]
    wilson = stats.binomtest(sum(chances(tables, "dead_round", "observed").values()), 70_000).proportion_ci(
        method="wilson"
    )
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(tuple(wilson))
    assert row["exact_sd"] == close(math.sqrt(4761 * 3239) / 8000)


def test_counts_depend_on_the_seed_and_the_rules_alone():
    def counts(grid, seed=1, **more):
        found = sweep({"model": "opposed", "grid": grid, **more}, trials=1000, seed=seed).distribution
        return rows(found, variable="margin").tail(21)["observed"].tolist()

    plain = counts({})
    assert counts({"tokens": [3, 0], "label": "x"}) == plain
    assert counts({"player": {"mine": "2D6"}, "ties": "player"}, outputs=["margin"]) == plain
    assert counts({}, seed=2) != plain


def test_fractions_stop_at_four_thousand_digits():
    study = {
        "model": "single_roll",
        "grid": {"n": [5000, 5200]},
        "measure": {"all": "lowest((n)d6) == 6"},
        "fractions": True,
    }
    short, long = sweep(study).summary["fraction"]
    assert short == f"1/{6**5000}"
    assert pd.isna(long)


def test_the_check_catches_a_simulation_that_is_slightly_wrong(monkeypatch):
    marks = play.marks
    monkeypatch.setattr(
        play, "marks", lambda natural, cell, rng: marks(natural, cell | {"dc": max(cell["dc"], 11)}, rng)
    )
    with pytest.raises(RuntimeError, match="disagrees with the exact answer in the cell dc=10"):
        sweep({"model": "death_saves", "grid": {"dc": [12, 10, 11]}}, trials=10_000)


@pytest.mark.parametrize(("end", "tail"), [((801, 1001), ">="), ((1, 201), "<=")])
def test_the_check_sees_in_its_tails_a_shift_that_no_single_count_shows(monkeypatch, end, tail):
    """One roll in 20 moves to one end of a wide die: two more of each value there, but 400 more in all."""

    def lopsided(model, cell, trials, rng):
        rolls, far_end = rng.integers(1, 1001, trials), rng.integers(*end, trials)
        return {"total": np.where(rng.random(trials) < 0.05, far_end, rolls)}

    monkeypatch.setattr(model_class("single_roll"), "simulate", lopsided)
    with pytest.raises(RuntimeError, match=f"total {tail} "):
        sweep({"model": "single_roll", "grid": {"dice": "d1000"}}, trials=10_000)


def test_each_block_of_trials_has_rolls_of_its_own():
    study = {"model": "single_roll", "grid": {"dice": "d20"}, "solve": False}
    totals = [sweep(study, trials=blocks * BLOCK).distribution["observed"].to_numpy() for blocks in (1, 2, 3)]
    assert len({tuple(counts) for counts in np.diff(totals, axis=0, prepend=0)}) == 3


@pytest.mark.parametrize(("trials", "chance"), [(1, 0.5), (30, 0.01), (10_000, 1e-7), (10_000, 0.3), (500, 0.999)])
def test_the_check_finds_every_count_with_a_small_tail(trials, chance):
    counts = np.arange(trials + 1)
    expected = 2 * np.minimum(stats.binom.cdf(counts, trials, chance), stats.binom.sf(counts - 1, trials, chance))
    for count in counts[:: max(1, trials // 500)]:
        evidence = check.Evidence()
        evidence.test(
            "x = {}", np.zeros(1, int), np.zeros(1, int), np.array([chance]), np.array([count]), np.array([trials])
        )
        assert evidence.disagrees == (expected[count] < 1e-6)
        assert replace(evidence, tests=1000).disagrees == (expected[count] < 1e-9)


@pytest.mark.parametrize("split", ["[]", "[dc]", "[fails, saves]", "[label, dc]"])
def test_stored_tables_equal_sweep_whatever_the_split(tmp_path, monkeypatch, split):
    monkeypatch.setattr(window, "ROWS_AT_ONCE", 40)
    monkeypatch.setattr(shards, "_ROWS_PER_GROUP", 16)
    study = "model: death_saves, baseline: {dc: 10}, grid: [{saves: 2..4, dc: 9..11}, {fails: 2..3}, {label: x, dc: 9}]"
    config = write_config(
        tmp_path, f"{{trials: 300, seed: 5, studies: {{s: {{{study}, split_by: {split}, plots: {{}}}}}}}}"
    )
    run_in_process(config, tmp_path / "out")
    expected = sweep(from_yaml(f"{{{study}}}"), trials=300, seed=5)
    for name, table in expected._asdict().items():
        path = tmp_path / "out" / "tables" / "s" / f"{name}.parquet"
        pd.testing.assert_frame_equal(pd.read_parquet(path), table, check_exact=True)
        assert pd.read_csv(path.with_suffix(".csv"), converters={"exact": float})["exact"].equals(table["exact"])


def test_the_metadata_holds_a_study_that_gives_the_same_tables(tmp_path):
    grid = "{scoring: {ours: {extends: family, aabb: 250}}, dice_in_hand: 3..6}"
    config = write_config(
        tmp_path, f"{{trials: 50, seed: 9, studies: {{s: {{model: ten_thousand, grid: {grid}, plots: {{}}}}}}}}"
    )
    run_in_process(config, tmp_path / "out")
    path = tmp_path / "out" / "tables" / "s" / "summary.parquet"
    about = tables.read_metadata(pq.read_schema(path))
    assert (about["format_version"], about["dicesweep_version"], about["seed"]) == (1, dicesweep.__version__, 9)
    assert about["study"]["grid"]["die"] == "d6"
    pd.testing.assert_frame_equal(sweep(about["study"], seed=9).summary.drop(columns="die"), pd.read_parquet(path))


def test_the_public_names():
    names = {"sweep", "mod_roll", "result", "roll", "survival_prob", "count_faces", "score_throw", "ConfigError"}
    assert set(dicesweep.__all__) == names | {"__version__", "load", "Game", "Sweep", "diff", "odds"}
    assert issubclass(ConfigError, ValueError)


def test_the_death_save_functions():
    assert [dicesweep.result(face) for face in (1, 9, 10, 20)] == [
        ("fail",) * 2,
        ("fail",),
        ("success",),
        ("success",) * 3,
    ]
    rng = np.random.default_rng(1)
    assert np.mean([dicesweep.mod_roll("Advantage", 2, rng) for _ in range(1500)]) == pytest.approx(13.825, abs=0.5)
    assert np.mean([dicesweep.roll(3, "disadvantage", 0, "fail", 2, rng) for _ in range(600)]) == pytest.approx(
        0.15, abs=0.06
    )
    estimate = dicesweep.survival_prob(3, 100_000, "original", 0, "fail", 1, rng=7)
    assert (estimate.prob, estimate.sd) == pytest.approx((0.595, 0.491), abs=0.006)
    assert estimate == dicesweep.survival_prob(3, 100_000, "original", 0, "fail", 1, rng=7)
    assert dicesweep.count_faces(np.array([1, 2, 3, 3, 3])) == (1, 1, 3, 0, 0, 0)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: dicesweep.mod_roll("advantag", 2),
        lambda: dicesweep.mod_roll("advantage", [1, 2]),
        lambda: dicesweep.mod_roll("advantage", 2, rng="x"),
        lambda: dicesweep.result(21),
        lambda: dicesweep.roll(0, "original", 0, "fail", 1),
        lambda: dicesweep.survival_prob(3, 0, "original", 0, "fail", 1),
        lambda: dicesweep.count_faces([7]),
        lambda: dicesweep.count_faces(3),
        lambda: dicesweep.score_throw([1] * 11),
        lambda: dicesweep.score_throw([1], "nope"),
        lambda: sweep(None),
        lambda: sweep({"model": "swap"}, trials=-1),
    ],
)
def test_bad_arguments_raise_config_error(attempt):
    with pytest.raises(ConfigError):
        attempt()


def test_a_union_may_leave_out_only_the_axes_that_it_does_not_use():
    assert cells("{model: single_roll, grid: [{n: 2, dice: (n)d6}, {dice: d8}]}")[1][1] == "d8"
    assert "does not set" in refusal("{model: single_roll, grid: [{n: 2}, {m: 3}], measure: {x: n}}")
