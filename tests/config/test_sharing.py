"""One game in several studies and files: shared entries, `include`, `extends` and `--set`."""

import re
from pathlib import Path

import jsonschema
import pandas as pd
import pytest

from dicesweep import ConfigError, sweep
from dicesweep.config.load import load_config
from dicesweep.config.problems import Problems
from dicesweep.config.schema import json_schema
from dicesweep.config.sharing.assemble import assemble
from dicesweep.config.sharing.overrides import set_as_overrides
from dicesweep.config.source.document import read_text
from dicesweep.config.source.files import Files
from dicesweep.config.source.place import Place
from support import close, from_yaml, run_in_process, say


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes game.yaml, and other files by their paths, in the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(game, files=None):
        for name, text in {"game.yaml": game, **(files or {})}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        return Path("game.yaml")

    return write


def assembled(text, *overrides):
    problems = Problems(Place("game.yaml"))
    studies = assemble(read_text(text, "game.yaml"), overrides, Files([Path()]), problems).studies
    assert not problems, problems.as_error()
    return studies


def means(study):
    return list(pd.read_parquet(f"out/tables/{study}/summary.parquet")["exact"])


def recomputed(*overrides):
    plan = run_in_process(Path("game.yaml"), "out", *overrides)
    return {task.place.study for task in plan.outdated if task.rule == "compute"}


SHARED = """
constants: {a: 1, b: a + 1, hero: heroes(b), saves: 2, rounds: 3, skull: 4}
define: {f(a): a + saves, g(x): f(x), chart: {1: b, otherwise: 0}, broken(x): 'x + ) d'}
decks: {bag: {red: a}, cards: [skull, b]}
sheets: {heroes: missing.csv}
"""


@pytest.mark.parametrize(
    ("study", "reached"),
    [
        ("measure: {x: d6}", ""),
        ("measure: {x: B + 1}", "a b"),
        ("measure: {x: hero.a}", "a b hero heroes"),
        ("measure: {x: G (2)}", "saves f(a) g(x)"),
        ("measure: {x: chart(d6)}", "a b chart"),
        ("measure: {x: 'draw(1, bag).skull'}", "a bag"),
        ("measure: {x: 'draw(1, cards)'}", "cards"),
        ("measure: {x: 'd{skull, 2 skull:(a), 1..(saves)}'}", "a saves"),
        ("measure: {x: 'count(3d6 in 1..a)'}", "a"),
        ("""measure: {x: 'kind == "a b"'}""", ""),
        ("measure: {x: each(a + 1 for a in 3d6)}", ""),
        ("measure: {g: d6, x: g + g(1)}", "saves f(a) g(x)"),
        ("let: {a: d6}, measure: {x: a}", ""),
        ("grid: {a: 1..2}, measure: {x: b}", "b"),
        ("grid: [{a: 1..2}, {n: 1}], measure: {x: a}", "a"),
        ("grid: {kind: [heroes, bag, a b], label: b, n: {b: a}}", "a"),
        ("grid: {heroes: heroes}", "heroes"),
        ("grid: {a: heroes.a}", "heroes"),
        ("baseline: {a: 2}", "a"),
        ("where: a > 0", "a"),
        ("measure: {b: d6}, derive: {x: b * a}", "a"),
        ("find: {best: {vary: n, closest: {total: a}}}", "a"),
        ("until: {end: no}, derive: {x: rounds}", ""),
        ("reshuffle: {cards: yes}", "cards"),
        ('round: "b = d6  # a\\nx += b\\nif x: cards = {}"', "cards"),
        ("title: a, notes: b, split_by: a, plots: {p: {x: a}}", ""),
        ("define: {'F(x, y)': a}, measure: {x: g(1)}", "a F(x, y) g(x)"),
        ("constants: {k: 3, a: k, z: 0}, measure: {x: b}", "k a b z"),
        ("constants: {k: b, a: 5}", "a b k"),
        ("constants: {k: 3, a: 5}", "k a"),
        ("constants: {k: g(1), saves: 5}", "saves k f(a) g(x)"),
    ],
)
def test_a_study_gets_what_it_reaches_in_order(study, reached):
    typed = assembled(SHARED + f"studies: {{s: {{model: single_roll, {study}}}}}")["s"]
    assert (
        " ".join(name for key in ("constants", "define", "decks", "sheets") for name in typed.get(key, ())) == reached
    )


@pytest.mark.parametrize(
    ("study", "reached"),
    [
        ("grid: {w: arms}, measure: {x: w.dice}", ["skill", "odd"]),
        ("grid: {w: arms.csv}, measure: {x: w.twice}", ["skill"]),
        ("grid: {w: arms}, measure: {x: w.cost}", ["odd"]),
    ],
)
def test_a_constant_is_reached_from_the_columns_that_are_used(write, study, reached):
    write("", {"arms.csv": "name,dice,twice,cost,notes\naxe,d8 + Skill,2 * w.dice,3,prose + 1\nnet,?,0,1,\n"})
    shared = "constants: {skill: 2, prose: 1, odd: 3}\nsheets: {arms: {file: arms.csv, replace: {'?': odd}}}\n"
    assert list(assembled(shared + f"studies: {{s: {{model: single_roll, {study}}}}}")["s"]["constants"]) == reached


def test_a_built_in_game_reaches_through_where_and_formulas_and_keeps_its_own_names():
    study = "{model: death_saves, grid: {rule: b}, where: status < saves + a, derive: {x: survive * skull}}"
    assert assembled(SHARED + f"studies: {{s: {study}}}")["s"]["constants"] == {"a": "1", "skull": "4"}


RULES = "define:\n  bonus(): 1\n  hurt(n): d(n) + bonus()  # one blow\ndecks: {bag: {1: 3, 5: 1}}\n"
GAME = """\
title: Tin Soldiers
trials: 200
include: rules/all.yaml
studies:
  blow: {model: single_roll, grid: {n: [4, 6]}, measure: {x: hurt(n)}, plots: {}}
  blessed: {extends: blow, define: {bonus(): 3}, plots: {}}
  luck: {model: single_roll, measure: {x: 'draw(1, bag)'}, plots: {}}
"""
FILES = {"rules/all.yaml": "include: [blows.yaml, empty.yaml, ../rules/blows.yaml]", "rules/blows.yaml": RULES}
FILES["rules/empty.yaml"] = "# nothing yet\n"


def test_an_edit_recomputes_just_the_studies_that_it_reaches(write):
    write(GAME, FILES)
    assert recomputed() == {"blow", "blessed", "luck"}
    assert (means("blow"), means("blessed"), means("luck")) == ([3.5, close(4.5)], [5.5, close(6.5)], [2])
    for old, new, studies in [
        ("define:\n", "# A comment.\ndefine:\n  unused(): nonsense +\n", set()),
        ("bonus(): 1", "bonus(): 2", {"blow"}),
        ("5: 1", "9: 1", {"luck"}),
        ("d(n)", "2d(n)", {"blow", "blessed"}),
    ]:
        rules = Path("rules/blows.yaml")
        rules.write_text(rules.read_text().replace(old, new))
        assert recomputed() == studies
    assert (means("blow"), means("luck")) == ([7, close(9)], [3])


def test_a_study_is_the_same_as_if_the_rules_were_pasted_into_it(write):
    write(GAME, FILES)
    rest = {"model": "single_roll", "grid": {"n": [4, 6]}, "measure": {"x": "hurt(n)"}}
    pasted = sweep(rest | {"define": from_yaml(RULES)["define"]}, trials=200)
    pd.testing.assert_frame_equal(sweep(rest | {"include": "rules/all.yaml"}, trials=200).summary, pasted.summary)


def test_every_file_is_followed(write):
    tried = []
    config = load_config(write(GAME, FILES), before_reading=tried.append)
    assert {path.as_posix() for path in tried} == {"game.yaml", *FILES}
    assert config.title == "Tin Soldiers"


def test_a_spreadsheet_is_beside_the_file_that_names_it(write):
    study = "studies: {s: {model: single_roll, grid: {w: arms.csv}, measure: {x: w.dice}}}"
    files = {"more/s.yaml": study, "more/arms.csv": "name,dice\naxe,d8", "arms.csv": "name,dice\nwrong,1"}
    config = load_config(write("include: more/s.yaml\nstudies: {t: {extends: s}}", files))
    assert [study.as_config()["grid"]["w"] for study in config.studies] == [{"axe": {"dice": "d8"}}] * 2


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (RULES.replace("d(n)", "d(m)"), "rules/blows.yaml:3: study 'blow' and 1 more: unknown name 'm'"),
        (RULES.replace("  hurt", "   hurt"), "rules/blows.yaml:3: this line is indented too far"),
        (RULES.replace("  hurt", "hurt"), "rules/blows.yaml:3: this line is not indented enough"),
        (RULES.replace("decks", "dekcs"), "rules/blows.yaml:4: unknown key 'dekcs'. Did you mean 'decks'?"),
        (
            RULES.replace("hurt", "hurts"),
            "game.yaml:5: study 'blow' and 1 more: unknown function 'hurt'. Did you mean 'hurts'?",
        ),
        (
            "define: {hurt(n, m): 1}",
            "rules/blows.yaml:1: YAML split 'hurt(n, ...' at the comma. Put the name in quotes",
        ),
        (RULES + "trials: 5", "rules/blows.yaml:5: an included file cannot set `trials`"),
        (RULES + "include: all.yaml", "rules/all.yaml includes rules/blows.yaml includes rules/all.yaml"),
        (RULES + "include: gone.yaml", "rules/blows.yaml:5: include: rules/gone.yaml: cannot read this file"),
        (RULES + "include: a.csv", "'a.csv' is a spreadsheet. Name it under `sheets`"),
        (RULES + "studies: {Luck: {model: swap}}", "game.yaml:7: studies: 'luck' is also in rules/blows.yaml:5"),
    ],
)
def test_a_mistake_in_an_included_file_draws_one_message_with_its_line(write, rules, message):
    with pytest.raises(ConfigError) as caught:
        load_config(write(GAME, FILES | {"rules/blows.yaml": rules}))
    said = str(caught.value).replace("\\", "/")
    assert message in said
    assert len(re.findall(r"(?m)^\S+\.yaml:", said)) == 1


def test_definitions_in_two_files_are_matched_by_name(write):
    with pytest.raises(ConfigError, match=r"game.yaml:8: define: 'hurt' is also in rules.blows.yaml:3"):
        load_config(write(GAME + "define: {'Hurt(a, b)': 1}", FILES))


def test_extends_merges_one_level_deep():
    studies = assembled("""
    studies:
      c: {extends: B, grid: [{n: 1}], title: Own}
      b: {extends: a, Grid: {z: 1, N: 5}, define: {'f(x, y)': 2}, find: {best: {vary: z}}, outputs: [y]}
      a: {model: chain, title: T, notes: N, plots: {}, expect: {e: 1}, trials: 7, grid: {n: 1..3, m: 2},
          define: {f(x): 1, g(): 0}, find: {best: {vary: n, highest: x}}, outputs: [x]}
    """)
    inherited = {"model": "chain", "trials": "7", "find": {"best": {"vary": "z"}}, "outputs": ["y"]}
    inherited["define"] = {"f(x, y)": "2", "g()": "0"}
    assert studies["b"] == inherited | {"Grid": {"N": "5", "m": "2", "z": "1"}}
    assert (list(studies["b"]["Grid"]), list(studies["b"]["define"])) == (["N", "m", "z"], ["f(x, y)", "g()"])
    assert studies["c"] == inherited | {"grid": [{"n": "1"}], "title": "Own"}


@pytest.mark.parametrize(
    ("studies", "message"),
    [
        ("{base: {model: swap}, b: {extends: bsae}}", "extends: unknown study 'bsae'. Did you mean 'base'?"),
        ("{a: {extends: b}, b: {extends: a}}", "a extends b extends a"),
        ("{a: {extends: a}}", "a extends a"),
        ("{a: {model: swap}, b: {extends: [a, a]}}", "expected one value here"),
    ],
)
def test_refusals_of_extends(write, studies, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        load_config(write(f"studies: {studies}"))


WITH_CONSTANTS = """
constants: {edge: 1, seed: 2}
studies:
  a: {model: single_roll, measure: {x: d6 + edge + seed}}
  b: {extends: a, constants: {edge: 7}}
"""


@pytest.mark.parametrize(
    ("overrides", "constants"),
    [
        (["EDGE=2", "edge=max(1, 2)"], {"edge": "max(1, 2)", "seed": "2"}),
        (["seed=5"], {"edge": "1", "seed": "2"}),
        (set_as_overrides(["seed = 5", "trials=0"]), {"edge": "1", "seed": "5"}),
    ],
)
def test_an_override_sets_a_top_level_constant(overrides, constants):
    studies = assembled(WITH_CONSTANTS, *overrides)
    assert (studies["a"]["constants"], studies["b"]["constants"]["edge"]) == (constants, "7")


def test_an_override_reaches_the_results_of_just_the_studies_that_use_it(write):
    write("""
        trials: 0
        constants: {mode: hard, luck: 25%}
        studies:
          fight: {model: single_roll, measure: {x: d6 if mode == "hard" else d4}, plots: {}}
          find: {model: single_roll, measure: {x: chance(luck)}, plots: {}}
    """)
    assert recomputed() == {"fight", "find"}
    assert recomputed(*set_as_overrides(["mode=easy"])) == {"fight"}
    assert recomputed("mode=easy", "luck=1/8") == {"find"}
    assert (means("fight"), means("find")) == ([2.5], [0.125])


def test_the_constants_of_a_file_that_is_one_study_are_at_the_top_level():
    assert assembled("model: single_roll\nconstants: {n: 1}", "n=2")["game"]["constants"] == {"n": "2"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("egde=2", "--set: unknown top-level constant 'egde'. Did you mean 'edge'?"),
        ("edge", "NAME=VALUE"),
        ("edge=", "empty"),
    ],
)
def test_refusals_of_set(write, assignment, message):
    assert message in " ".join(say("check", str(write(WITH_CONSTANTS)), "--set", assignment, ok=False))


def test_the_schema_knows_what_is_shared():
    validator = jsonschema.Draft7Validator(json_schema())
    sheets = "sheets: {a: a.ods, b: {file: b.xlsx, tab: B, key: [x, y], replace: {N/A: 0}, where: x > 1}}"
    for text in (GAME, RULES, sheets, "model: chain\ninclude: [a.yaml]\ngrid: {w: arms.xlsx}"):
        validator.validate(from_yaml(text))
    for text in (GAME.replace("define", "defien"), GAME.replace("extends: blow,", ""), sheets.replace("tab", "tba")):
        assert not validator.is_valid(from_yaml(text))
