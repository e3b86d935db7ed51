"""What decides a result decides its key, and nothing else does."""

import pickle
import shutil
import sys
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

import numpy as np
import pytest

from dicesweep.config.grid.grid import Axis
from dicesweep.config.identity import identity
from dicesweep.config.load import load_config
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Recipe, Study
from dicesweep.language.syntax.parser import parse
from dicesweep.run.plan import code
from dicesweep.run.plan.code import PACKAGE, code_of
from dicesweep.run.plan.fingerprints import fingerprinted, recipe_fingerprint, shard_fingerprint
from dicesweep.run.plan.plan import Plan
from support import call, write_config

CONFIG = """\
studies:
  s:
    model: single_roll
    grid: {n: [1, 2], die: {small: d4, large: d8}}
    measure: {total: die + n}
    baseline: {n: 1}
    plots: {p: {kind: bar, x: n, y: total, color: die}}
"""
RULES = ("compute", "aggregate", "plot", "report")


@pytest.fixture
def plan(tmp_path):
    return Plan(load_config(write_config(tmp_path, CONFIG)))


def changed(record, name):
    """The record with another value in one field, whatever that field holds."""
    value = getattr(record, name)
    return replace(record, **{name: {} if isinstance(value, dict) and value else "something else"})


def names(kind, but=()):
    return [field.name for field in fields(kind) if field.name not in but]


@pytest.mark.parametrize("name", names(Recipe, but=["checked"]))
def test_every_field_of_a_recipe_changes_its_shards(plan, name):
    recipe = plan.config.studies[0].recipe
    assert recipe_fingerprint(changed(recipe, name)) != recipe_fingerprint(recipe)


@pytest.mark.parametrize("name", names(Axis, but=["shown", "labelled", "line"]))
def test_every_field_of_an_axis_but_its_labels_changes_its_shard(plan, name):
    (block,) = plan.config.studies[0].grid.blocks
    other = replace(block, axes={**block.axes, "die": changed(block.axes["die"], name)})
    assert shard_fingerprint("", [other]) != shard_fingerprint("", [block])


def key_with(task, **changes):
    return fingerprinted(replace(task, **changes)).fingerprint


@pytest.mark.parametrize("name", names(Study))
def test_every_field_of_a_study_changes_its_tables_its_plots_and_the_report(plan, name):
    for task in (plan.aggregates["s"], plan.draws["p"]):
        assert key_with(task, study=changed(task.study, name)) != key_with(task)
    assert key_with(plan.report, studies=(changed(plan.config.studies[0], name),)) != key_with(plan.report)


@pytest.mark.parametrize("name", names(Plot))
def test_every_field_of_a_plot_changes_its_files(plan, name):
    draw = plan.draws["p"]
    assert key_with(draw, plot=changed(draw.plot, name)) != key_with(draw)


def test_where_a_study_stands_changes_no_key(plan, tmp_path):
    moved = Plan(load_config(write_config(tmp_path, "# A comment\n\n" + CONFIG.replace("    base", "\n    base"))))
    assert [task.fingerprint for task in moved.tasks] == [task.fingerprint for task in plan.tasks]


def test_spelling_counts_only_as_wording():
    tidy, untidy = parse("2d6 + x"), parse("2D6+X")
    assert identity(tidy) == identity(untidy)
    assert identity(tidy, wording=True) != identity(untidy, wording=True)


@dataclass(frozen=True)
class Hidden:
    value: object = field(repr=False)


class Pair(NamedTuple):
    first: object
    second: object


def test_values_that_look_alike_differ():
    long = np.arange(5000)
    values = [
        *(None, 0, 1, True, 1.0, "1", b"1", "None", (), [], {}, set(), (1,), ((1,),), (1, 2), ("1, 2",), Pair(1, 2)),
        *({"a": 1, "b": 2}, {"b": 2, "a": 1}, range(1, 3), Hidden(1), Hidden(2), Pair(Hidden(1), 0)),
        *(Pair(Hidden(2), 0), long, np.where(long == 2500, 0, long)),
    ]
    assert len({identity(value) for value in values}) == len(values)


@pytest.mark.parametrize("value", [object(), len, lambda: 1, iter(())], ids=lambda value: type(value).__name__)
def test_what_cannot_be_walked_is_refused(value):
    with pytest.raises(TypeError, match="cannot tell"):
        identity({"deep": [Hidden(value)]})


@pytest.mark.parametrize(
    ("file", "after", "decided"),
    [
        ("run/workers/actions.py", "def compute(", ["compute"]),
        ("run/workers/actions.py", "def plot(", ["plot"]),
        ("common/writing.py", "def percent(", ["aggregate", "plot", "report"]),  # a verdict is stored in words
        ("common/text.py", "def keyword(", RULES),  # it spells the names that seed a simulation
        ("present/paper/style.py", "import ", ["plot"]),
        ("present/page/assets/report.css", "{", ["report"]),
        ("results/tables/export.py", "import ", ["aggregate"]),
        ("models/builtin/swap.py", "import ", RULES),  # imported by name, on demand
        ("language/syntax/grammar.lark", ":", RULES),
        ("cli/run.py", "import ", []),
    ],
)
def test_an_edit_to_the_code_touches_the_tasks_that_reach_it(tmp_path, file, after, decided):
    caches = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(PACKAGE, tmp_path / "dicesweep", ignore=caches, copy_function=shutil.copyfile)
    lines = (copy / file).read_text(encoding="utf-8").split("\n")
    lines[next(index for index, line in enumerate(lines) if after in line)] += "  # edited"
    (copy / file).write_text("\n".join(lines), encoding="utf-8")
    assert [rule for rule in RULES if code_of(rule, copy) != code_of(rule)] == list(decided)


def test_an_expression_from_another_process_is_found_in_a_set(tmp_path):
    script = """import pathlib, pickle
from dicesweep.language.syntax.parser import parse
pathlib.Path("made").write_bytes(pickle.dumps({parse("2d6kh1 + bonus")}))"""
    call([sys.executable, "-c", script], tmp_path, env={"PYTHONHASHSEED": "1"})
    assert parse("2d6kh1+bonus") in pickle.loads((tmp_path / "made").read_bytes())


def test_all_that_a_job_really_loads_counts_as_its_code(tmp_path):
    script = """import sys
from dicesweep.results.compute import shards
from dicesweep.models import MODEL_NAMES, model_class
list(map(model_class, MODEL_NAMES))
print(*(name for name in sys.modules if name.startswith("dicesweep.")))"""
    loaded = set(call([sys.executable, "-c", script], tmp_path).split())
    assert "dicesweep.models.builtin.swap" in loaded
    assert loaded - {use.module for use in code_of("compute")} == set()


def test_planning_does_not_wait_for_the_solvers_libraries(tmp_path):
    script = """import sys
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.run.plan import plan
list(map(model_class, MODEL_NAMES))
print(*sys.modules)"""
    assert not {"scipy.sparse", "matplotlib", "pandas"} & set(call([sys.executable, "-c", script], tmp_path).split())


def test_libraries_count_for_the_tasks_that_import_them():
    libraries = {rule: {use.module.split(".")[0] for use in code_of(rule)} for rule in RULES}
    assert {"numpy", "scipy", "pyarrow"} <= libraries["compute"]
    assert [rule for rule in RULES if "matplotlib" in libraries[rule]] == ["plot", "report"]  # it measures text


def test_a_new_version_of_a_library_touches_the_tasks_that_import_it(monkeypatch):
    before, installed = {rule: code.code_fingerprint(rule) for rule in RULES}, code._library_version
    assert installed("numpy") == np.__version__
    monkeypatch.setattr(code, "_library_version", lambda name: "99" if name == "matplotlib" else installed(name))
    assert [rule for rule in RULES if code.code_fingerprint.__wrapped__(rule) != before[rule]] == ["plot", "report"]
