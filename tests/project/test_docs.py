"""The docs' examples run, and the generated files are in step with the source."""

import doctest
import re
import runpy
import shlex
import shutil
from contextlib import chdir

import jsonschema
import pytest
from typer.testing import CliRunner

from dicesweep.cli import app
from dicesweep.common.writing import amount, percent
from dicesweep.config.load import load_config
from dicesweep.config.schema import json_schema
from support import ROOT, STANDARD, from_yaml, roll, run_in_process, write_config

PAGES = [ROOT / "README.md", ROOT / "config" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFIGS = [
    STANDARD,
    ROOT / "src/dicesweep/cli/starter.yaml",
    ROOT / "config/examples/lanternfall/config.yaml",
    *sorted((ROOT / "config/examples").glob("*.yaml")),
]
NOTATION = (ROOT / "docs" / "notation.md").read_text(encoding="utf-8")


def blocks(language, pages=PAGES):
    return [
        block
        for page in pages
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    ]


def test_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["generated_files"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `make reference`"


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_the_schema_accepts_our_configs_and_catches_misspellings(path):
    text = path.read_text(encoding="utf-8")
    validator = jsonschema.Draft7Validator(json_schema())
    validator.validate(from_yaml(text))
    assert not validator.is_valid(from_yaml(text.replace("grid:", "gird:").replace("start:", "strat:")))
    assert not validator.is_valid(from_yaml(text.replace("kind:", "knid:")))


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_our_configs_draw_no_warning(path):
    assert [warning for study in load_config(path).studies for warning in study.warnings] == []


@pytest.mark.parametrize("block", [block for block in blocks("yaml") if "model:" in block], ids=lambda block: "")
def test_yaml_examples_run(block, tmp_path):
    config = write_config(tmp_path, block)
    for sheet in (ROOT / "config/examples/lanternfall").glob("*.csv"):
        shutil.copy(sheet, config.parent)
    checked = CliRunner().invoke(app, ["check", str(config)])
    assert (checked.exit_code, "warning" in checked.output) == (0, False), checked.output
    run_in_process(config, tmp_path / "out", "trials=500")
    assert list((tmp_path / "out" / "plots").iterdir())


@pytest.mark.parametrize(
    ("expression", "shown"), re.findall(r"^\| `([^`]+)` \|[^|]+\| ([-0-9.%]+) \|$", NOTATION, re.MULTILINE)
)
def test_the_notation_page_gives_the_right_results(expression, shown):
    (value,) = roll(expression, trials=500).summary["exact"]
    assert (percent if shown.endswith("%") else amount)(value) == shown


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.splitlines()[0])
def test_terminal_examples_print_what_they_show(block):
    command, *shown = block.splitlines()
    printed = CliRunner().invoke(app, shlex.split(command)[2:], env={"COLUMNS": "120"}).output
    assert [line.rstrip() for line in printed.splitlines()] == shown


@pytest.mark.parametrize("page", [page for page in PAGES if blocks("pycon", [page])], ids=lambda page: page.name)
def test_python_examples(page, tmp_path):
    """A page's examples follow on from each other, as if they were typed in a clone."""
    shutil.copytree(ROOT / "config" / "examples", tmp_path / "config" / "examples")
    session = doctest.DocTestParser().get_doctest("\n".join(blocks("pycon", [page])), {}, page.name, None, 0)
    with chdir(tmp_path):
        results = doctest.DocTestRunner().run(session)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_that_a_page_names_is_there(page):
    """A path may leave out its first folders, and a module its `.py`."""
    files = (path for folder in ("src", "tests", "scripts", "benchmarks") for path in (ROOT / folder).rglob("*.py"))
    sources = "\n".join(f"/{path.relative_to(ROOT).as_posix()}" for path in files)
    layers = "|".join(path.name for path in (ROOT / "src" / "dicesweep").iterdir() if path.is_dir())
    code = rf"`([\w/]+\.py|(?:src|tests|{layers})/[\w/]+)`"
    named = set(re.findall(code, page.read_text(encoding="utf-8")))
    outputs = {name for name in named if re.match("results/(tables|plots)/?$", name)}
    missing = {name for name in named - outputs if not re.search(rf"/{name.rstrip('/')}\b", sources)}
    assert {name for name in missing if not (ROOT / name).exists()} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
