"""After any edit, a run gives the results of a clean run, and does no more work than it must."""

import pytest

from dicesweep.config import keys
from dicesweep.present.page import page
from dicesweep.run.plan import fingerprints
from support import run_in_process, snapshot, write_config

CONFIG = """\
seed: 1
trials: 200
formats: [png]
constants: {enough: 5}
studies:
  pools:
    model: single_roll
    title: Pools
    notes: Some words
    grid:
      count: [4]
      sides: [6]
      keep: {low: 1, high: 3}
    measure: {total: (count)d(sides)kh(keep), high: total > enough}
    outputs: [total]
    solve: true
    fractions: false
    baseline: {keep: low}
    split_by: [count]
    plots: {}
"""
PLOTS = "plots: {means: {kind: bar, x: keep, y: total}, spread: {kind: distribution, y: total, color: keep}}"
TABLES = ["aggregate", "report", "finish"]
EVERYTHING = ["compute", *TABLES]
# Old text, new text, and the rules that must run.
EDITS = [
    ("seed: 1", "seed: 2", EVERYTHING),
    ("trials: 200", "trials: 300", EVERYTHING),
    ("formats: [png]", "formats: [png, svg]", []),
    ("studies:\n  pools:", "studies:\n  hands:", EVERYTHING),
    ("studies:", "# A comment\nstudies:", []),
    (CONFIG[CONFIG.index("model") :], "model: swap\n    plots: {}", EVERYTHING),
    ("title: Pools", "title: Hands", TABLES),
    ("notes: Some", "notes: More", TABLES),
    ("grid:\n", "grid:\n      label: mine\n", EVERYTHING),
    ("high: 3", "high: 2", EVERYTHING),
    ("high: 3", "most: 3", TABLES),
    ("count: [4]\n      sides: [6]", "count: [6]\n      sides: [4]", EVERYTHING),
    ("count: [4]", "count: [5, 4]", EVERYTHING),
    ("kh(keep)", "kl(keep)", EVERYTHING),
    ("total > enough", "total>enough", TABLES),
    ("outputs: [total]", "outputs: [total, high]", EVERYTHING),
    ("solve: true", "solve: false", EVERYTHING),
    ("fractions: false", "fractions: true", EVERYTHING),
    ("fractions: false", "fractions: false\n    policy: false", []),
    ("baseline: {keep: low}", "baseline: {keep: high}", EVERYTHING),
    ("split_by: [count]", "split_by: []", EVERYTHING),
    ("plots: {}", "plots: {}\n    derive: {each: delta(total) / keep}", TABLES),
    ("plots: {}", "plots: {}\n    derive: {typical: median(total)}", EVERYTHING),  # for the baseline's distribution
    ("plots: {}", "plots: {}\n    find: {best: {vary: keep, highest: 'median(total)'}}", TABLES),
    ("plots: {}", PLOTS, ["plot", "plot", "report", "finish"]),
    ("plots: {}", "plots: {}\n    expect: {sane: total >= keep}", TABLES),
    ("plots: {}", "plots: {}\n    where: keep > 1", EVERYTHING),
    ("plots: {}", "plots: {}\n    samples: 1", TABLES),
    ("plots: {}", "plots: {}\n  again: {extends: pools, plots: {}}", EVERYTHING),
    ("studies:", "include: [unused.yaml]\nstudies:", []),
    ("constants: {enough: 5}", "constants: {enough: 6}", EVERYTHING),
    ("constants: {enough: 5}", "constants: {enough: 5, unused: 1}", []),
    ("studies:", "define: {'unused(x)': x}\ndecks: {spare: {1: 2}}\nsheets: {foes: foes.csv}\nstudies:", []),
]
MINE = ("mine.txt", "plots/mine.png", "tables/pools/mine.csv")


@pytest.fixture
def rerun(tmp_path):
    """Runs a config on top of the last, checks it against a clean run, and gives the rules that ran."""
    results, cleans = tmp_path / "results", {}
    for name in MINE:
        (results / name).parent.mkdir(parents=True, exist_ok=True)
        (results / name).write_text("the user's own")
    mine = snapshot(results)
    write_config(tmp_path, "").with_name("unused.yaml").write_text("constants: {elsewhere: 1}")
    (tmp_path / "config/foes.csv").write_text("foe,hp\nrat,3\n")

    def run(text):
        config = write_config(tmp_path, text)
        ran = [task.rule for task in run_in_process(config, results).outdated]
        if text not in cleans:
            cleans[text] = snapshot(run_in_process(config, tmp_path / f"clean{len(cleans)}").folder.root, private=True)
        assert snapshot(results, private=True) == cleans[text] | mine
        return ran

    return run


@pytest.mark.parametrize(("old", "new", "rules"), EDITS, ids=[new[:30] for _, new, _ in EDITS])
def test_an_edit_and_its_undoing(rerun, old, new, rules):
    assert old in CONFIG
    base = CONFIG.replace("baseline: {keep: low}", "") if "solve" in new else CONFIG  # a baseline needs solving
    rerun(base)
    assert rerun(base.replace(old, new)) == rules
    rerun(base)
    assert rerun(base) == []


def test_every_key_has_an_edit():
    edited = " ".join(new for _, new, _ in EDITS)
    assert [key for key in (*keys.TOP, *keys.STUDY) if f"{key}:" not in edited] == ["output"]


def test_values_of_a_split_axis_come_and_go_alone(rerun):
    rerun(CONFIG.replace("[4]", "[4, 5]"))
    assert rerun(CONFIG.replace("[4]", "[5, 4]")) == TABLES
    assert rerun(CONFIG.replace("[4]", "[5]")) == TABLES


def test_an_edit_to_one_plot_touches_no_other(rerun):
    text = CONFIG.replace("plots: {}", PLOTS)
    rerun(text)
    for old, new in [("kind: bar", "kind: bar, title: New"), ("means:", "renamed:")]:
        text = text.replace(old, new)
        assert rerun(text) == ["plot", "report", "finish"]
    assert rerun(text.replace("[png]", "[svg]")) == ["plot", "plot", "finish"]  # the page draws its own


def test_a_plot_is_drawn_again_when_its_tables_alone_change(tmp_path, monkeypatch):
    """Here the config stays the same, and the code that makes the tables is a new version."""
    config = write_config(tmp_path, CONFIG.replace("plots: {}", PLOTS))
    run_in_process(config, tmp_path / "results")
    as_released = fingerprints.code_fingerprint
    monkeypatch.setattr(
        fingerprints, "code_fingerprint", lambda rule: as_released(rule) + "new" * (rule == "aggregate")
    )
    ran = [task.rule for task in run_in_process(config, tmp_path / "results").outdated]
    assert ran == ["aggregate", "plot", "plot", "report", "finish"]


def test_the_report_describes_only_the_studies_that_changed(rerun, tmp_path, monkeypatch):
    both = CONFIG + "  other: {model: swap, outputs: gain}\n"
    for text in (CONFIG, both, both.replace("[png]", "[png, xlsx]"), both):  # each changes the first study's section
        rerun(text)
    described, describe = [], page.section
    monkeypatch.setattr(page, "section", lambda study, *rest: described.append(study.name) or describe(study, *rest))
    run_in_process(write_config(tmp_path, both.replace("high: 3", "high: 2")), tmp_path / "results")
    assert described == ["pools"]


@pytest.mark.parametrize(
    "name",
    [
        "report.html",
        ".dicesweep/sections.zip",
        ".dicesweep/headlines.json",
        "tables/pools/summary.csv",
        "tables/pools/distribution.parquet",
    ],
)
def test_a_result_that_is_damaged_or_deleted_is_made_again(rerun, tmp_path, name):
    rerun(CONFIG)
    (tmp_path / "results" / name).write_text("damaged")
    assert len(rerun(CONFIG)) == 1
    (tmp_path / "results" / name).unlink()
    assert len(rerun(CONFIG)) == 1
