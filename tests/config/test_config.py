"""Untidy configs read as the tidy one does; bad ones are refused, on their line, with the fix."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicesweep import ConfigError, sweep
from dicesweep.config.grid.axes import read_range
from dicesweep.config.load import load_config
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.remarks import remarks
from support import ROOT, STANDARD, from_yaml, write_config

TIDY = """\
trials: 1000000
studies:
  s:
    model: death_saves
    title: Épée
    grid:
      saves: 1..5
      rule: advantage
      reason: fail
      dc: 10
      bonus: [1, -1, 2d6, d4 * 2]
"""


def read(folder, content, *overrides):
    return Plan(load_config(write_config(folder, content), overrides))


def meaning(plan):
    """The fingerprint of the last task covers every table, plot and word of the report."""
    return plan.finish.fingerprint


@pytest.mark.parametrize(
    "untidy",
    [
        *(TIDY.replace("1000000", n) for n in ("1e6", "1_000_000", "1,000,000", '"1000000"', "1000000.0")),
        *(TIDY.replace("1..5", span) for span in ("1:5", "1 .. 5", "'1..5'", "1..5 STEP 1")),
        TIDY.replace("advantage", "Advantage")
        .replace("fail", "FAIL")
        .replace("saves:\x20", "Saves: ")
        .replace("2d6", "2D6"),
        TIDY.replace("fail", "failure").replace("model", "MODEL").replace("death_saves", "Death_Saves"),
        TIDY.replace("dc: 10", "dc: 010").replace("[1,", "[+1,"),
        TIDY.replace("-1", "−1").replace("d4 * 2", "d4\xa0×\xa02").replace("dc: ", "dc:\xa0"),
        TIDY.replace("  ", "\xa0\xa0"),
        TIDY.replace("dc: 10", "<<: {dc: 10, rule: original}"),
        TIDY.replace("saves: 1..5", "saves: &span 1..5"),
        json.dumps(from_yaml(TIDY), indent="\t"),
        json.dumps({"$schema": "x"} | from_yaml(TIDY), separators=(",", ":")),
    ],
)
def test_untidy_spellings(tmp_path, untidy):
    assert meaning(read(tmp_path, untidy)) == meaning(read(tmp_path, TIDY))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("---\n" + text.replace("\n", " \t\n") + "...\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_the_standard_config_as_other_editors_save_it(tmp_path, save):
    text = STANDARD.read_text(encoding="utf-8").replace("The sum of 2d6", "Les dés — “2d6”")
    assert meaning(read(tmp_path, save(text))) == meaning(read(tmp_path, text))


def test_labels_stay_as_typed(tmp_path):
    labels = ["no", "on", "+1", "1.10", "Épée", "$5", "<b>", "=A1", "010", "1..5", "null"]
    plan = read(tmp_path, f"studies: {{s: {{model: swap, grid: {{label: [{', '.join(labels)}]}}}}}}")
    assert list(plan.config.studies[0].grid.columns["label"].shown) == labels


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        ("studies: {s: {model: opposed, grid: {tokens: [10,20,50,100]}}}", [10, 20, 50, 100]),
        ("studies: {s: {model: opposed, grid: {tokens: [50,100]}}}", [50, 100]),
        ('{"studies":{"s":{"model":"opposed","grid":{"tokens":[1,500]}}}}', [1, 500]),
    ],
)
def test_lists_need_no_spaces(tmp_path, content, tokens):
    assert list(read(tmp_path, content).config.studies[0].grid.columns["tokens"].shown) == tokens


@pytest.mark.parametrize(
    ("study", "causes"),
    [
        ("model: death_saves, grid: {saves: 0}, outputs: survival, plots: {p: {kind: pie}}",
         ["least", "'survive'", "pie"]),
        ("model: single_roll, grid: {dice: [d1!, d0, 2d0]}", ["never ends", "one side"]),
        ("model: death_saves, grid: {saves: 1..3, start_fails: 2}", ["saves=1, start_fails=2"]),
    ],
)  # fmt: skip
def test_each_fault_of_one_study_is_told_once(tmp_path, study, causes):
    with pytest.raises(ConfigError) as caught:
        read(tmp_path, f"studies: {{s: {{{study}}}}}")
    assert [str(caught.value).count(cause) for cause in causes] == [1] * len(causes)
    assert str(caught.value).count("config.yaml") == len(causes)


@pytest.mark.parametrize(
    ("study", "idle"),
    [
        ("model: death_saves, grid: {status: 0..3, roll_time: 1}", ["status"]),
        ("model: death_saves, grid: {status: 0..3}, baseline: {rule: advantage}", []),
        ("model: ten_thousand_turn, grid: {bank_at: [300, 500], strategy: optimal}", ["bank_at"]),
        ("model: single_roll, grid: {N: 1..2, dice: [(n)d6, d8], bonus: 1..2}", ["bonus"]),
    ],
)
def test_an_axis_with_no_effect_gets_a_note(tmp_path, study, idle):
    notes = remarks(read(tmp_path, f"studies: {{s: {{{study}, plots: {{}}}}}}"), cores=1)
    assert [note.split("`")[1] for note in notes] == idle


@pytest.mark.parametrize(("file", "name"), [("attack.yaml", "attack"), ("my game.v2.yml", "my_game_v2")])
def test_a_file_may_be_one_study(tmp_path, file, name):
    (tmp_path / file).write_text("seed: 7\nModel: single_roll\ntrials: 5\ngrid: {dice: [d6, d8]}\noutput: out")
    config = load_config(tmp_path / file)
    (study,) = config.studies
    assert (study.name, study.grid.size, study.recipe.seed, study.recipe.trials, config.output) == (
        name,
        2,
        7,
        5,
        "out",
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("grid: {dice: d6}", ":1: .*needs a `model`"),
        ("model: swap\ngird: {}", ":2: .*'grid'"),
        ("studys: {}", "'studies'"),
    ],
)
def test_a_faulty_file_of_one_study_is_told_as_a_study(tmp_path, content, cause):
    with pytest.raises(ConfigError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("1-3", {"1..3": [1, 2, 3]}),
        ("3-1", {"1..3": [1, 2, 3]}),
        ("-1 to 1", {"-1..1": [-1, 0, 1]}),
        ("3..1", {"1..3": [1, 2, 3]}),
        ("1..3 step -2", {"1..3 step 2": [1, 3]}),
        ("1; 5", {"[1, 5]": [1, 5]}),
        ("70%", {"70": [70]}),
        ("1.5", {"1": [1], "2": [2]}),
        ("[1,500]", {"1500": [1500], "1, 500": [1, 500]}),
        ("300,400", {"300400": [300400], "[300, 400]": [300, 400]}),
    ],
)
def test_the_spellings_offered_for_an_axis_are_accepted(tmp_path, typed, readings):
    def tokens(text):
        (study,) = read(tmp_path, f"model: opposed\ntrials: 0\ngrid:\n  tokens: {text}").config.studies
        return list(study.grid.columns["tokens"].shown)

    with pytest.raises(ConfigError) as caught:
        tokens(typed)
    for offer, values in readings.items():
        assert f" {offer}" in str(caught.value)
        assert tokens(f"[{offer}]" if typed.startswith("[") else offer) == values


def test_overrides_are_read_as_typed(tmp_path):
    config = read(tmp_path, TIDY, "trials=1e3", "Seed=010", "output=no", "formats=[svg, pdf]").config
    assert (config.studies[0].recipe.trials, config.studies[0].recipe.seed) == (1000, 10)
    assert (config.output, config.formats) == ("no", ("svg", "pdf"))
    with pytest.raises(ConfigError, match="--config: unknown setting 'trails'. Did you mean 'trials'"):
        read(tmp_path, TIDY, "trails=5")


@pytest.mark.parametrize(
    ("model", "line", "fix"),
    [
        ("death_saves", "gird: {saves: 3}", "'grid'"),
        ("death_saves", "grid: {savs: 3}", "'saves'"),
        ("death_saves", "grid: {rule: advantag}", "'advantage'"),
        ("death_saves", "outputs: [survival]", "'survive'"),
        ("death_saves", "split_by: [saves]", "unknown axis"),
        ("death_saves", "baseline: {rul: original}", "'rule'"),
        ("death_saves", "model: swap", "twice"),
        ("death_saves", "Model: swap", "only in case"),
        ("death_saves", "grid: {dc: !!int 3}", "tags"),
        ("death_saves", "grid:", "empty"),
        ("death_saves", "grid: {dc: []}", "empty"),
        ("death_saves", "title:", "empty"),
        ("death_saves", "grid: {rule: “advantage”}", "smart quotes"),
        ("death_saves", "grid: {saves:3}", "saves: 3"),
        ("death_saves", "grid: {dc: [1,000]}", "1000"),
        ("death_saves", "grid: {dc: 1,000}", "comma"),
        ("death_saves", "grid: {saves: 1-5}", "1..5"),
        ("death_saves", "grid: {bonus: 1-5}", "1..5"),
        ("death_saves", "grid: {bonus: -3-3}", "-3..3"),
        ("opposed", "grid: {tokens: -5--1}", "-5..-1"),
        ("opposed", "grid: {tokens: [1,500]}", "1500"),
        ("opposed", "grid: {tokens: [500, 1,500]}", "1500"),
        ("opposed", "grid: {tokens: [750,1,500]}", "1500"),
        ("opposed", "grid: {tokens: '300,400,500'}", "[300, 400, 500]"),
        ("death_saves", "saves: 3", "under `grid`"),
        ("death_saves", "baseline: {start_fails: 3}", "baseline: in the cell start_fails=3"),
        ("death_saves", "grid: {saves: '1, 2, 3'}", "[1, 2, 3]"),
        ("death_saves", "grid: {saves: 5..1}", "1..5"),
        ("death_saves", "grid: {saves: 1..5 step 0}", "step 1"),
        ("death_saves", "grid: {saves: 1.5}", "1 or 2"),
        ("death_saves", "grid: {dc: 70%}", "70"),
        ("death_saves", "trials: 10.000", "thousands"),
        ("death_saves", "trials: 1e12", "limit of 100,000,000,000"),
        ("death_saves", "grid: {saves: 2, start_fails: 2}", "start_fails=2"),
        ("death_saves", "grid: {dc: 1..10000, bonus: 1..10001}", "limit of 100,000,000"),
        ("death_saves", "let: {x: d6}", "single_roll"),
        ("death_saves", "plots: {../x: {kind: bar, y: dead}}", "path"),
        ("death_saves", "plots: {p: {kind: bar, y: dead}, P: {kind: bar, y: dead}}", "only in case"),
        ("death_saves", "plots: {p: {kind: pie, y: dead}}", "'pie'"),
        ("death_saves", "plots: {p: {kind: line, y: dead}}", "needs `x`"),
        ("death_saves", "plots: {p: {kind: distribution, y: dead}}", "unknown variable"),
        ("death_saves", "plots: {p: {kind: bar, y: dead, show: delta}}", "baseline"),
        ("death_saves", "plots: {p: {kind: bar, y: [dead, rounds]}}", "share one scale"),
        ("opposed", "grid: {method: [0, 4, 8]}", "{mine: [0, 4, 8]}"),
        ("opposed", "grid: {method: {A: [4, 0]}}", "[0, 4]"),
        ("opposed", "grid: [{method: {A: [1]}}, {method: {A: [2]}}]", "two values"),
        ("single_roll", "measure: {x: highest(3d6, 2)}", "comma"),
        ("single_roll", "measure: {d6: 1}", "reads as dice"),
        ("single_roll", "measure: {df: 1}", "reads as dice"),
        ("single_roll", "measure: {near miss: 1}", "Write near_miss."),
        ("single_roll", "measure: {2nd: 1}", "start with a letter"),
        ("single_roll", "measure: {win: '2d6 in (7, 11)'}", "`x == 7 or x == 11`"),
        ("single_roll", "measure: {win: 2d6 between 7 and 11}", "`7 <= x <= 11`"),
        ("single_roll", "measure: {if: 1}", "keyword"),
        ("single_roll", "measure: {hits: d6, ok: hist > 1}", "'hits'"),
        ("single_roll", "measure: {x: 6 / (d6 - 1)}", "zero"),
        ("single_roll", "grid: {value: 1, dice: d6}", "column of the results"),
    ],
)
def test_refusals_name_the_file_and_line_and_show_the_fix(tmp_path, model, line, fix):
    with pytest.raises(ConfigError) as caught:
        read(tmp_path, f"studies:\n  mine:\n    model: {model}\n    {line}\n")
    assert f"{tmp_path}/config/config.yaml:4: " in str(caught.value)
    assert fix in str(caught.value).split("config.yaml", 1)[1]
    assert str(caught.value).count("config.yaml") == 1


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        ("", "empty"),
        ("seed: 1", "no `studies`"),
        ("- a", "not a list"),
        ("studies:\n\ts: {}", "tabs"),
        ("studies: {s: {model: swap}}\n---\nseed: 1", "second YAML document"),
        ("studies: {my study: {model: swap}}", "my_study"),
        ("studies: {s: {model: swap}, S: {model: swap}}", "only in case"),
        ("studies: {s: {model: swop}}", "'swap'"),
        ("studies: {s: {model: swap, solve: false, trials: 0}}", "nothing to compute"),
        ("{output: 'a{b}', studies: {s: {model: swap}}}", "braces"),
        ("studies: {s: &s {model: swap, plots: {p: {kind: bar, y: gain}}}, t: *s}", "also has a plot named"),
        (
            "studies: {s: {model: swap, grid: {sides: 1..3, dice_each: 1..2}, "
            "plots: {p: {kind: line, x: sides, y: gain}}}}",
            "differ in dice_each",
        ),
        (
            "studies: {s: {model: swap, grid: {sides: 1..31}, "
            "plots: {p: {kind: distribution, color: sides, y: gain}}}}",
            "limit of 30",
        ),
        (
            "studies: {s: {model: swap, grid: {sides: 1..145}, plots: {p: {kind: distribution, col: sides, y: gain}}}}",
            "limit of 144",
        ),
        (
            "studies: {s: {model: swap, grid: {sides: 4}, plots: {p: {kind: bar, y: gain, where: {sides: 5}}}}}",
            "value of sides",
        ),
        (b"\x81\x8d\x00\x01", "encoding"),
    ],
)
def test_refusals_of_whole_files(tmp_path, content, fix):
    with pytest.raises(ConfigError) as caught:
        read(tmp_path, content)
    assert fix in str(caught.value).split("config.yaml", 1)[1]


def test_all_errors_come_at_once_in_order(tmp_path):
    content = TIDY.replace("1000000", "many").replace("advantage", "luck").replace("2d6", "2d") + "  t: {model: x}\n"
    with pytest.raises(ConfigError) as caught:
        read(tmp_path, content)
    places = [
        line.split("config.yaml:")[1].split(": ")[:2]
        for line in str(caught.value).splitlines()
        if "config.yaml" in line
    ]
    assert places == [["1", "trials"], ["8", "study 's'"], ["11", "study 's'"], ["12", "study 't'"]]


def loads_or_is_refused(folder, content):
    try:
        plan = read(folder, content)
    except ConfigError as error:
        assert "config.yaml" in str(error)
    else:
        assert all(study.grid.size >= 1 for study in plan.config.studies)


SOURCES = [TIDY, *(path.read_text(encoding="utf-8") for path in sorted((ROOT / "config" / "examples").glob("*.yaml")))]
SCRAPS = [
    *"{}[],:#&*!|>'\"%@-?\t\n\\ 0",
    ": ",
    "- ",
    "<<: ",
    "..",
    "[]",
    "{}",
    "null",
    "1e999",
    "d",
    "\n  ",
    "label",
    "\ud7ff",
]


@given(st.data())
def test_a_mangled_config_loads_or_is_refused(tmp_path_factory, data):
    text = data.draw(st.sampled_from(SOURCES))
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + data.draw(st.one_of(st.sampled_from(SCRAPS), st.text(max_size=3)))
            + text[at + data.draw(st.integers(0, 8)) :]
        )
    loads_or_is_refused(tmp_path_factory.getbasetemp(), text)


def paths_in(node, path=()):
    items = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [found for key, item in items for found in [(*path, key), *paths_in(item, (*path, key))]]


WORDS = st.sampled_from(
    ["", "1", "-1", "0..2", "d6", "label", "metric", "value", "saves", "rounds", "bar", "heatmap", "x"]
)
JUNK = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2), max_leaves=4
)


@given(st.data())
def test_any_value_in_any_place_loads_or_is_refused(tmp_path_factory, data):
    config = node = from_yaml(data.draw(st.sampled_from(SOURCES)))
    *parents, last = data.draw(st.sampled_from(paths_in(config)))
    for key in parents:
        node = node[key]
    node[last] = data.draw(JUNK)
    loads_or_is_refused(tmp_path_factory.getbasetemp(), json.dumps(config))


@given(st.binary(max_size=40))
def test_any_bytes_load_or_are_refused(tmp_path_factory, content):
    loads_or_is_refused(tmp_path_factory.getbasetemp(), content)


@given(
    st.lists(st.sampled_from(["1", "20", "0", "-", "+", "..", ":", ".", " ", "step", ",", "e", "_"]), max_size=7).map(
        "".join
    )
)
def test_any_range_ascends_or_is_refused(text):
    try:
        numbers = read_range(text)
    except ConfigError as error:
        assert str(error).endswith(".")
    else:
        assert numbers is None or (numbers.step >= 1 and numbers[0] <= numbers[-1])


@given(st.integers(-50, 50), st.integers(0, 50), st.integers(1, 9))
def test_a_range_includes_both_ends(low, span, step):
    assert list(read_range(f"{low}..{low + span} step {step}")) == [
        n for n in range(low, low + span + 1) if (n - low) % step == 0
    ]


@given(
    st.dictionaries(
        st.text("1257abcA x", max_size=7) | st.sampled_from(["extends", "nothing"]),
        st.sampled_from(["100", "0", "-5", "50 * a", "b*2", "* a", "a", "1.5", "family", "", "1e99"]),
        max_size=4,
    )
)
def test_any_scoring_table_scores_or_is_refused(table):
    try:
        tables = sweep({"model": "ten_thousand", "grid": {"scoring": {"mine": table}, "dice_in_hand": 5}}, trials=200)
    except ConfigError as error:
        assert str(error).startswith("scoring: ")
    else:
        assert tables.distribution["exact"].sum() == pytest.approx(1)
