"""Sheets, their rows and their fields: what rules make of them, and which studies an edit to one reaches."""

import re
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

from dicesweep import ConfigError
from dicesweep.config.identity import identity
from dicesweep.config.load import load_config
from dicesweep.config.study.remembered import RememberedStudies
from dicesweep.run.plan.plan import Plan
from support import ROOT, close, from_yaml, metric, refusal, warned

FILES = {
    "monsters.csv": """\
Name,Level,AC,HP,Dice,Size,CR,Dodge,Odd,Gap
Goblin,1,12,7,d6,Small,1/4,10%,3,
Orc,2,13,15,2d4+1,Medium,1/2,0%,Special,2
Half-Ogre,3,15,30,5,Large,2,12.5%,d4+might,1
""",
    "classes.csv": """\
Class,Level,HP,To Hit,Dice
Fighter,1,12,+5,d8
Fighter,2,20,+5,d8
Rogue,1,10,+5,d6
Rogue,2,17,+6,2d6
""",
}
SHEETS = {
    "named": "monsters.csv",
    "ranked": {"file": "monsters.csv", "key": "level"},
    "classes": {"file": "classes.csv", "key": ["class", "level"]},
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def study(rule, sections=""):
    rest = from_yaml(f"{{{sections}}}")
    return {"model": "single_roll", "sheets": SHEETS, "measure": {"x": rule}, "fractions": True} | rest


def own(keys):
    return f"sheets: {{own: {{file: monsters.csv, {keys}}}}}, grid: {{m: own}}"


WORKED_OUT = [
    ("named('half-ogre').hp + classes('Rogue', 2).to_hit", "", "36"),
    ("classes('Rogue' if d2 == 1 else 'Fighter', d2).dice", "", "39/8"),
    ("(ranked(1) if d2 == 1 else classes('Rogue', 1)).hp", "", "17/2"),
    ("ranked(n).hp if n < 4 else 0", "grid: {n: 3..4}", "30 0"),
    ("m.hp", "grid: {n: 2..4}, constants: {m: ranked(n)}, where: n < 4 and m.ac > 13", "30"),
    ("floor(ranked(5 / 2).hp / 2)", "", "7"),
    ("floor(ranked(d3).hp / ranked(d3).cr)", "", "337/9"),
    ("chance(ranked(d3).dodge)", "", "3/40"),
    ("ranked(3).odd", "constants: {might: 2}", "9/2"),
    # A row that is named is rolled once, and `repeat` leaves it be.
    ("highest(repeat(2, m.hp))", "let: {m: ranked(d3)}", "52/3"),
    ("highest(repeat(2, ranked(d3).hp))", "", "202/9"),
    # A field's dice are one roll only where they are read straight from an axis.
    ("m.dice == m.dice", "grid: {m: named}", "1 1 1"),
    ("k.dice == k.dice", "grid: {m: named}, constants: {k: m}", "1/6 11/64 1"),
    ("same_twice(m)", "grid: {m: named}, define: {same_twice(k): k.dice == k.dice}", "1/6 11/64 1"),
    # Beside a word, a cell is its text and a row is its key.
    ("0 if m.odd == 'Special' else m.odd", "grid: {m: named}, constants: {might: 0}", "3 0 5/2"),
    ("m.dice == 'D6'", "grid: {m: named}", "1 0 0"),
    ("c == 'Rogue 2'", "grid: {c: classes}", "0 0 0 1"),
    ("ranked(d3) == ranked(d3)", "", "1/3"),
    ("a.hp > b.hp", "grid: {a: named, b: named}, where: a != b", "0 0 1 0 1 1"),
    ("is_orc(named('Orc'))", "define: {is_orc(m): m == named('Orc')}", "1"),
    # A column as an axis
    ("classes(c, 1).hp", "grid: {c: classes.class}", "12 10"),
    ("d", "grid: {d: classes.dice}", "9/2 7/2 7"),
    ("own(c).hp", "sheets: {own: {file: monsters.csv, key: cr}}, grid: {c: own.cr}", "7 15 30"),
    # The sheet's own keys
    ("m.odd", own("replace: {special: d2}, where: odd != 'd4+might' and level < 9"), "3 3/2"),
    ("m.hp + (m == 'Orc')", own("where: cr > 0.5"), "30"),
]


@pytest.mark.parametrize(("rule", "sections", "expected"), WORKED_OUT, ids=[rule for rule, *_ in WORKED_OUT])
def test_what_is_worked_out_by_hand(rule, sections, expected):
    tables, warnings = warned(study(rule, sections))
    assert [Fraction(value) for value in tables.summary["fraction"]] == [Fraction(value) for value in expected.split()]
    assert warnings == []


def test_the_state_picks_a_row():
    rules = "start: {floor: 1}, step: {floor: floor + (d20 >= ranked(floor).ac)}, until: {out: floor > 3}"
    tables, _ = warned(from_yaml(f"{{model: chain, {rules}}}") | {"sheets": SHEETS})
    assert metric(tables, "rounds") == close(Fraction(20, 9) + Fraction(20, 8) + Fraction(20, 6))


def test_a_built_in_game_takes_a_column_as_an_axis():
    tables, _ = warned({"model": "death_saves", "sheets": SHEETS, "grid": {"dc": "named.ac"}, "outputs": ["survive"]})
    assert list(tables.summary["dc"]) == [12, 13, 15]


def test_a_wrong_column_draws_one_message_with_the_rows_that_are_used():
    Path("classes.csv").write_text("Class,Level,HP\nBard,1,few\nBard,2,some\nRogue,1,many\nMonk,1,5\n")
    message = refusal(study("classes(c, 1).hp", "grid: {c: classes.class}"))
    assert message.count("classes.csv") == 1
    assert "row 2, column C (HP): 'few' is neither a number nor dice. It is wrong in row 4 too." in message


def test_an_empty_cell_is_0_and_draws_a_warning_only_if_it_is_used():
    assert warned(study("ranked(d2 + 1).gap"))[1] == []
    tables, (warning,) = warned(study("ranked(d3).gap"))
    assert metric(tables, "x") == close(1)
    assert "monsters.csv, column J (Gap), is empty in row 2" in warning


@pytest.mark.parametrize(
    ("rule", "sections", "words"),
    [
        ("ranked(d4).hp", "", "ranked has no row for level 4."),
        ("classes('Rogue', d3).hp", "", "classes has no row for class Rogue, level 3."),
        ("named('Gobin').hp", "", "no row for name Gobin. Did you mean 'Goblin'?"),
        ("named(Goblin).hp", "", 'named("Goblin")'),
        ("named(1).hp", "", "the key 'name' of named holds words"),
        ("classes('Rogue').hp", "", "found by 2 keys: classes(class, level)"),
        ("ranked(1).hpp", "", "Did you mean 'hp'?"),
        ("ranked(1)", "", "as in ranked(1).ac"),
        ("ranked.hp", "", "'ranked' is a sheet"),
        ("m.hp", "constants: {m: ranked(d3)}", "Move it to `let`"),
        ("m.hp", "grid: {m: namd}", "unknown sheet 'namd'. Did you mean 'named'?"),
        ("1", "grid: {c: classes.clas}", "Did you mean 'class'?"),
        ("ranked(1).size + 1", "", "As a word it can only be compared"),
        ("ranked(2).odd", "", "monsters.csv, row 3, column I (Odd): 'Special' is neither a number nor dice"),
        ("ranked(3).odd", "", "No axis or constant is named 'might'"),
        ("m.odd", "grid: {m: named}", "It is wrong in row 4 too"),
        ("m.hp", own("key: levle"), "Did you mean 'level'?"),
        ("m.hp", own("where: size == 'Smal'"), "no row of monsters.csv passes"),
        ("m.hp", own("where: size != 'Smal'"), "Did you mean 'Small'?"),
        ("m.hp", own("where: level < d4"), "`where` rolls no dice"),
        ("c.hp", "sheets: {own: classes.csv}, grid: {c: own}", "`key: [class, level]`"),
    ],
)
def test_refusals(rule, sections, words):
    assert words in refusal(study(rule, sections))


# The example game

LANTERNFALL = ROOT / "config" / "examples" / "lanternfall"


@pytest.fixture
def game():
    shutil.copytree(LANTERNFALL, "lanternfall")
    return Path("lanternfall/config.yaml")


def edit(name, old, new):
    path = Path("lanternfall", name)
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


STUDIES = {"accuracy", "damage", "keen_edge", "bestiary", "duel", "ambush"}


def shards(game, remembered):
    """A shard's path holds its fingerprint, so a study whose paths stand is not computed again."""
    plan = Plan(load_config(game, remembered=remembered))
    return {name: plan.aggregates[name].shards for name in STUDIES}


@pytest.fixture(scope="module")
def first_reading():
    """The shards of the game as it is shipped, and what `watch` would remember of it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(LANTERNFALL.parent)
        return shards(Path("lanternfall/config.yaml"), remembered := RememberedStudies()), remembered


@pytest.mark.parametrize(
    ("name", "old", "new", "reached"),
    [
        ("monsters.csv", "Comes in packs.", "Bites.", set()),
        ("heroes.csv", "To Hit", "to hit", set()),
        ("heroes.csv", "Kindler,4,13,13,+7,1,3d6,2", "Kindler,4,13,13,7,1,3D6,2", set()),
        ("heroes.csv", "Warden,3,16,16,+5", "Warden,3,16,16,+6", {"damage", "bestiary", "duel"}),
        ("heroes.csv", "Warden,3,16", "Warden,3,17", {"duel", "ambush"}),
        ("monsters.csv", "Drowned King,4,22,15,+6", "Drowned King,4,22,15,+7", {"duel"}),
        ("monsters.csv", "Mire Rat,1,6,12", "Mire Rat,1,6,13", STUDIES - {"ambush"}),
        (
            "monsters.csv",
            "Wick Moth",
            "Wasp,4,3,9,1,1,1,1,fang,1,fire,0%,\nWick Moth",
            {"accuracy", "bestiary", "duel"},
        ),
        ("rules.yaml", "dread: 1.5", "dread: 2", STUDIES - {"accuracy", "ambush"}),
        ("rules.yaml", "crit_on: 20", "crit_on: 19", STUDIES - {"keen_edge"}),
    ],
)
def test_an_edit_reaches_just_the_studies_that_use_it(game, first_reading, name, old, new, reached):
    before, remembered = first_reading
    edit(name, old, new)
    after = shards(game, remembered)
    assert {study for study in STUDIES if before[study] != after[study]} == reached


def test_watch_reads_again_only_the_studies_that_name_an_edited_column(game):
    remembered, tried = RememberedStudies(), []
    first = load_config(game, remembered=remembered)
    edit("monsters.csv", "Mire Rat,1,6", "Mire Rat,1,9")
    second = load_config(game, before_reading=tried.append, remembered=remembered)
    kept = {old.name for old, new in zip(first.studies, second.studies, strict=True) if old.recipe is new.recipe}
    assert kept & STUDIES == {"accuracy", "damage", "keen_edge"}
    assert {path.name for path in tried} == {"config.yaml", "rules.yaml", "heroes.csv", "monsters.csv"}
    assert identity(second, wording=True) == identity(load_config(game), wording=True)


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        ("rules.yaml", "crit_on or", "crit_in or", r"rules.yaml:\d+: .*'crit_in'. Did you mean 'crit_on'"),
        ("heroes.csv", "Warden,3,16,16,+5", "Warden,3,16,16,five", r"heroes.csv, row 4, column E \(To Hit\): 'five'"),
        ("heroes.csv", "Warden,3", "Warden,2", r"heroes.csv, row 4, column B \(Level\): the key 'Warden 2' repeats"),
    ],
)
def test_a_mistake_is_told_once_with_its_file_and_line(game, name, old, new, place):
    edit(name, old, new)
    with pytest.raises(ConfigError) as caught:
        load_config(game)
    assert len(re.findall(place, str(caught.value))) == 1, caught.value
