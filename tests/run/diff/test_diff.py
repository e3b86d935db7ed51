"""`dicesweep diff`: what it compares with, what it computes, and what it writes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from dicesweep.run.diff import tables
from support import ROOT, call, forked, from_yaml, say, snapshot, tables_of

GAME = """\
trials: 100
include: [../common rules.yaml]
studies:
  attack:
    model: single_roll
    grid: {foe: foes.csv}
    measure: {hit: to_hit(foe.armour)}
    expect: {hittable: hit >= 30%}
    plots: {}
  other: {model: single_roll, grid: {n: 1..3}, split_by: [n], measure: {x: (n)d6}, plots: {}}
"""
MANUAL = (ROOT / "docs" / "using.md").read_text(encoding="utf-8")
CONFIG = "my game/game.yaml"


def git(*words, folder="."):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def commit(folder="."):
    git("add", "--all", folder=folder)
    git("-c", "user.name=A", "-c", "user.email=a@example.invalid", "commit", "--message", "Rules", folder=folder)


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    """The working folder holds a game, in a subfolder. Git reads none of the machine's settings."""
    (tmp_path / "repo" / "my game").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    for name, value in {"CONFIG_GLOBAL": os.devnull, "CONFIG_NOSYSTEM": 1, "CEILING_DIRECTORIES": tmp_path}.items():
        monkeypatch.setenv(f"GIT_{name}", str(value))
    Path(CONFIG).write_text(GAME)
    Path("common rules.yaml").write_text("define: {to_hit(armour): d20 > armour}")
    Path("my game/foes.csv").write_text("name,armour\nrat,5\norc,13\n")


@pytest.fixture
def committed():
    git("init", "--initial-branch", "main")
    commit()


@pytest.fixture
def computed(monkeypatch):
    """The keys of the tasks that `diff` runs, less their hashes."""
    keys, execute = [], tables.execute

    def noting(task, folder):
        keys.append(re.sub(r"/[0-9a-f]{16}$", "", task.key))
        execute(task, folder)

    monkeypatch.setattr(tables, "execute", noting)
    return keys


def refusal(*words):
    return " ".join(say("diff", *words, ok=False))


def test_a_revision_has_its_own_sheets_and_includes_and_nothing_is_touched(committed, computed):
    edit("my game/foes.csv", "13", "14")
    edit("common rules.yaml", "> armour", "> armour + 1")
    before = snapshot(Path(), private=True)
    assert say("diff", CONFIG) == [
        "my game/game.yaml, compared with HEAD",
        "",
        "Expectations",
        "Attack: “Hittable” broke in 1 of 2 cases. It expects hit >= 30%",
        "hit, foe orc: 35.0% → 25.0%",
        "",
        "Largest moves",
        "Attack",
        "hit, foe orc: 35.0% → 25.0%; 2 of 2 moved",
        "",
        "Nothing moved in other.",
    ]
    assert snapshot(Path(), private=True) == before
    assert {key.split("/")[1] for key in computed} == {"attack"}
    commit()
    os.chdir("my game")
    assert "hit, foe orc: 35.0% → 25.0%" in say("diff", "game.yaml", "--against", "main~1")
    assert say("diff", "game.yaml")[2:] == ["Nothing moved in attack and other."]


def test_wording_and_the_check_are_no_reason_to_compute(committed, computed):
    edit(CONFIG, "trials: 100", "trials: 500\nseed: 9\n# A comment")
    edit(CONFIG, "    plots: {}\n", "    title: To hit\n")
    assert say("diff", CONFIG)[2:] == ["Nothing moved in attack and other."]
    assert computed == []


def test_set_is_compared_with_the_config_as_written_and_needs_no_git(computed):
    edit(
        "common rules.yaml", "define: {to_hit(armour): d20", "constants: {luck: 0}\ndefine: {to_hit(armour): d20 + luck"
    )
    lines = say("diff", CONFIG, "--set", "luck=2")
    assert lines[0] == "my game/game.yaml with luck=2, compared with the config as written"
    assert lines[-3:] == ["hit, foe rat: 75.0% → 85.0%; 2 of 2 moved", "", "Nothing moved in other."]
    assert {key.split("/")[1] for key in computed} == {"attack"}
    assert "Did you mean 'luck'?" in refusal(CONFIG, "--set", "lukc=2")
    git("init")
    commit()
    edit("common rules.yaml", "luck: 0", "luck: 5")
    assert "hit, foe rat: 75.0% → 80.0%; 2 of 2 moved" in say("diff", CONFIG, "--set", "luck=1", "--against", "HEAD")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("shop.yaml", "cost: 2", "cost: 4"), ("shop.yaml", "tax: 1", "tax: 2"), ("tolls.csv", "axe,1", "axe,2")],
    ids=["a profile's field", "a constant", "a sheet's cell"],
)
def test_what_only_a_formula_reads_is_a_change(name, old, new):
    Path("tolls.csv").write_text("name,toll\naxe,1\n")
    Path("shop.yaml").write_text("""
    model: single_roll
    sheets: {tolls: tolls.csv}
    constants: {tax: 1}
    grid: {weapon: {axe: {die: d7, cost: 2}}}
    measure: {damage: weapon.die}
    derive: {worth: damage / weapon.cost / tax / tolls("axe").toll / 8}
    """)
    git("init")
    commit()
    edit(name, old, new)
    assert "worth: 0.25 → 0.13" in say("diff", "shop.yaml")


def test_the_change_that_the_help_suggests_breaks_the_example_game():
    shutil.copytree(ROOT / "config/examples/lanternfall", "config")
    (suggested,) = (line.split()[1:4] for line in say("--help") if line.startswith("dicesweep diff"))
    assert "“No class runs away” broke in 1 of 4 cases" in " ".join(say(*suggested))


def test_results_are_reused_for_either_version_whole_or_in_part(committed, computed):
    tables_of(Path(CONFIG), "results")
    edit(CONFIG, "1..3", "1..4")
    results = snapshot(Path("results"), private=True)
    assert "Other: added 1 cell (n 4)." in say("diff", CONFIG)
    assert computed == ["compute/other/n=4", "aggregate/other"]
    assert snapshot(Path("results"), private=True) == results
    tables_of(Path(CONFIG), "results")
    computed.clear()
    assert "Other: added 1 cell (n 4)." in say("diff", CONFIG)
    assert computed == ["aggregate/other"]


def test_long_work_goes_to_workers_with_the_same_result(committed, monkeypatch):
    edit(CONFIG, "(n)d6", "(n)d8")
    here = say("diff", CONFIG)
    monkeypatch.setattr(tables, "_SECONDS_WORTH_WORKERS", -1)
    monkeypatch.setattr("dicesweep.run.workers.parent.usable_cores", lambda: 1)
    monkeypatch.setattr(tables, "execute", None)
    assert say("diff", CONFIG) == here
    assert "x, n 3: 10.50 → 13.50; 3 of 3 moved" in here


def test_the_first_releases_results_are_those_of_today(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/results.zip", tmp_path)
    lines = say("diff", str(ROOT / "tests/released/config.yaml"), "--against", str(tmp_path / "results"))
    assert len(lines) == 3
    assert lines[2].startswith("Nothing moved in saves, throw, turn,")
    (tmp_path / "results/tables/duel/summary.parquet").write_text("damaged")
    assert "tables/duel are damaged" in refusal(str(ROOT / "tests/released/config.yaml"), "--against", "../results")


def test_another_config_may_be_a_copy_of_a_lone_study_or_have_other_studies():
    Path("old.yaml").write_text("{model: single_roll, measure: {x: d6}}")
    Path("new.yaml").write_text("{model: single_roll, measure: {x: d8}}")
    assert "x: 3.50 → 4.50" in say("diff", "new.yaml", "--against", "old.yaml")
    assert say("diff", CONFIG, "--against", "old.yaml")[3:5] == [
        "Added the studies attack and other.",
        "Removed the study old.",
    ]


def test_a_config_that_did_not_exist_then_is_all_new(committed):
    shutil.copy(CONFIG, "my game/new.yaml")
    edit("my game/new.yaml", "30%", "40%")
    lines = say("diff", "my game/new.yaml")
    assert lines[0].endswith("compared with HEAD, which has no my game/new.yaml")
    assert lines[3].startswith("Attack: “Hittable” is new. It is broken in 1 of 2 cases.")
    assert "Added the studies attack and other." in lines


def test_links_and_files_outside_the_repository_are_followed():
    Path("common rules.yaml").rename("../rules.yaml")
    edit(CONFIG, "../common rules.yaml", "../../rules.yaml")
    Path("my game/foes.csv").rename("foes.csv")
    Path("my game/foes.csv").symlink_to("../foes.csv")
    git("init")
    commit()
    edit("foes.csv", "rat,5", "rat,6")
    assert "hit, foe rat: 75.0% → 70.0%; 1 of 2 moved" in say("diff", CONFIG)


def test_each_way_of_having_no_revision_is_explained(monkeypatch):
    assert "git finds no repository for my game/game.yaml. Give --against" in refusal(CONFIG)
    assert "'old.yaml' is no config or results folder" in refusal(CONFIG, "--against", "old.yaml")
    git("init")
    assert "has no commit yet" in refusal(CONFIG)
    commit()
    for name in ("mian", "--output=made", "HEAD; touch made", "my game", "x" * 5000):
        assert "and git knows no such revision." in refusal(CONFIG, f"--against={name}")
    assert not list(Path().rglob("made"))
    assert "dicesweep init" in refusal()
    monkeypatch.setenv("PATH", "")
    assert "needs git, which is not installed" in refusal(CONFIG)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [("(n)dd6", "HEAD:my game/game.yaml:10: study 'other'"), ("d100000 * d100000", "HEAD:my game/game.yaml:10: study")],
    ids=["as it is read", "as it is solved"],
)
def test_a_mistake_is_said_to_be_the_old_versions_only_if_it_is(wrong, message):
    edit(CONFIG, "(n)d6", wrong)
    git("init")
    commit()
    edit(CONFIG, "1..3", "1..4")
    assert "old version" not in refusal(CONFIG)
    edit(CONFIG, wrong, "(n)d6")
    assert f"the mistake is in the old version, HEAD: {message}" in refusal(CONFIG)


def test_a_sheet_that_was_never_committed_is_named():
    Path(".gitignore").write_text("*.csv")
    git("init")
    commit()
    assert refusal(CONFIG).endswith("HEAD has no my game/foes.csv. Was it ever committed?")


def test_users_text_stays_text_in_every_file(committed, browser):
    label = "<img src=x alt=1> *a* _b_ [c](d) `e` ~~f~~ &amp; \\ |"
    title = "1. # <script>alert(1)</script> www.example.invalid"
    edit("my game/foes.csv", "orc", label)
    edit(CONFIG, "    plots: {}\n", f'    title: "{title}"\n')
    commit()
    edit("my game/foes.csv", "13", "19")
    assert title in say("diff", CONFIG, "--out", "out")
    markdown = Path("out/diff.md").read_text(encoding="utf-8")
    assert say("diff", CONFIG, "--markdown") == [" ".join(line.split()) for line in markdown.splitlines()]
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    assert {token.tag for token in tokens} == {"", "h2", "h3", "ul", "li", "p"}
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert f"hit, foe {label}: 35.0% → 5.0%" in [child.content for child in inline]

    table = pd.read_parquet("out/changes.parquet")
    assert table.round(12).to_dict("records") == [
        {"study": "attack", "cell": f"foe={label}", "metric": "hit", "before": 0.35, "after": 0.05, "change": -0.3}
    ]
    pd.testing.assert_frame_equal(pd.read_csv("out/changes.csv"), table)

    with browser.new_page(viewport={"width": 375, "height": 667}) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(address := Path("out/diff.html").resolve().as_uri())
        assert label in page.locator(".review .bad").inner_text()
        assert page.locator("img").count() == 0
        chart = page.locator("figure .picture.narrow").text_content()
        assert all(text in chart for text in ("before", "after", "35.0%", "5.0%"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert asked == [address]


def test_with_no_change_the_files_are_still_written(committed):
    say("diff", CONFIG, "--out", "out")
    assert sorted(os.listdir("out")) == ["changes.csv", "changes.parquet", "diff.html", "diff.md"]  # noqa: PTH208
    assert list(pd.read_parquet("out/changes.parquet")) == ["study", "cell", "metric", "before", "after", "change"]
    assert "Give --out another folder" in refusal(CONFIG, "--out", CONFIG)


def test_the_github_recipe_in_a_shallow_clone_of_a_pull_request(tmp_path):
    Path("my.yaml").write_text("{model: single_roll, trials: 0, measure: {hit: d20 > 10}, expect: {fair: hit >= 45%}}")
    git("init", "--initial-branch", "main")
    commit()
    git("switch", "--create", "harder")
    edit("my.yaml", "> 10", "> 12")
    commit()
    git("clone", "--depth", "1", "--branch", "harder", Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")
    assert "This clone is shallow" in refusal("my.yaml", "--against", "origin/main")

    (recipe,) = (from_yaml(block) for block in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL) if "jobs:" in block)
    *_, cache, _, install, run, compare, upload = recipe["jobs"]["dice"]["steps"]
    assert install["run"] == 'pip install "git+${{ vars.DICESWEEP_URL }}"'  # test_install.py does this
    program, *words = run["run"].split()
    assert "“Fair” is broken" in forked(program, words, Path(), status=3)
    assert all("!cancelled()" in step["if"] for step in (compare, upload))  # or that status would skip them
    assert compare["env"] == {"BASE": "${{ github.base_ref }}"}
    summary = tmp_path / "summary.md"
    script = f'dicesweep() {{ "$PYTHON" -m dicesweep "$@"; }}\n{compare["run"]}'
    variables = {"BASE": "main", "GITHUB_STEP_SUMMARY": str(summary), "PYTHON": sys.executable}
    call(["bash", "-e", "-c", script], Path(), env=variables)
    assert summary.read_text(encoding="utf-8").startswith("## my.yaml, compared with origin/main\n\n### Expectations")
    assert "hit: 50.0% → 40.0%" in summary.read_text(encoding="utf-8")
    kept = Path(upload["with"]["path"])
    assert {"report.html", "diff/diff.html", "tables/my/expected.csv"} <= snapshot(kept).keys()
    assert list(kept.glob("plots/*.png"))
    assert list(Path().glob(cache["with"]["path"])) == [kept / ".dicesweep"]
