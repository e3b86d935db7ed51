"""The docs' examples run, and the generated files are in step with the source."""

import doctest
import re
import runpy
import shutil
from contextlib import chdir
from importlib import import_module

import jsonschema
import pytest

from dicesweep.common.writing import amount, percent
from dicesweep.config.load import load_config
from dicesweep.config.schema import json_schema
from project.reader import blocks, follow, launch_here, shows
from support import ROOT, STANDARD, from_yaml, roll

PAGES = [ROOT / "README.md", ROOT / "config" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CONFIGS = [
    STANDARD,
    ROOT / "src/dicesweep/cli/starter.yaml",
    ROOT / "config/examples/lanternfall/config.yaml",
    *sorted((ROOT / "config/examples").glob("*.yaml")),
]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
FIGURES = [row for text in TEXTS.values() for row in re.findall(r"(?m)^\| `([^`]+)` \|[^|]+\| ([-0-9.]+%?) \|$", text)]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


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


@every_page
def test_a_reader_sees_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(import_module("dicesweep.cli.run"), "launch", launch_here)
    follow(page)


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [("a\nb 1\nc\n", True), ("…\nc\n", True), ("a\nb …\n…\n", True), ("a\nb 2\n…\n", False), ("a\nb 1\n", False)],
)
def test_only_what_is_marked_may_be_left_out(shown, is_right):
    assert shows(shown, "a\nb 1\nc\n") == is_right


@every_page
def test_no_block_is_passed_over(page):
    assert 2 * len(blocks(page)) == TEXTS[page].count("```")


@every_page
def test_no_bar_cuts_a_cell_of_a_table_in_two(page):
    for table in re.findall(r"(?m)(?:^\|.*\n)+", TEXTS[page]):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table


@pytest.mark.parametrize(("expression", "shown"), FIGURES)
def test_the_tables_give_the_right_figures(expression, shown):
    (value,) = roll(expression, trials=500, p="5d6").summary["exact"]
    assert (percent if shown.endswith("%") else amount)(value) == shown


def test_python_examples(tmp_path):
    """They follow on from each other, as if they were typed in a clone."""
    shutil.copytree(ROOT / "config" / "examples", tmp_path / "config" / "examples")
    typed = "\n".join(block.text for page in PAGES for block in blocks(page) if block.language == "pycon")
    with chdir(tmp_path), pytest.warns(UserWarning, match="“Every level pays” is broken"):
        results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(typed, {}, "the manual", None, 0))
    assert results.attempted
    assert not results.failed


@every_page
def test_the_code_that_a_page_names_is_there(page):
    """A path may leave out its first folders, and a module its `.py`."""
    files = (path for folder in ("src", "tests", "scripts", "benchmarks") for path in (ROOT / folder).rglob("*.py"))
    sources = "\n".join(f"/{path.relative_to(ROOT).as_posix()}" for path in files)
    layers = "|".join(path.name for path in (ROOT / "src" / "dicesweep").iterdir() if path.is_dir())
    code = rf"`([\w/]+\.py|(?:src|tests|{layers})/[\w/]+)`"
    named = set(re.findall(code, TEXTS[page]))
    outputs = {name for name in named if re.match("results/(tables|plots)/?$", name)}
    missing = {name for name in named - outputs if not re.search(rf"/{name.rstrip('/')}\b", sources)}
    assert {name for name in missing if not (ROOT / name).exists()} == set()


@every_page
def test_links_lead_somewhere(page):
    assert [link for link in links_in(page) if not leads_somewhere(page, link)] == []


def links_in(page):
    return re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', TEXTS[page])


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    return anchor in anchors_of(target) if anchor else target.exists()


def anchors_of(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"(?s)```.*?```", "", TEXTS.get(page, ""))
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)]


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {ROOT / link for link in links_in(readme)} == set()


def test_the_pages_that_other_files_name_are_there():
    folders = (ROOT / name for name in ("src", "config", "workflow", "profiles", "scripts", "benchmarks"))
    files = [
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".yaml", ".json", ".smk")
    ]
    text = "\n".join(path.read_text(encoding="utf-8") for path in [*files, ROOT / "Makefile"])
    named = set(re.findall(r"\b(?:docs|config)/[\w/-]+\.md", text))
    assert named
    assert {name for name in named if ROOT / name not in PAGES} == set()
