"""The page's templates, and what they may call."""

import json
import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

_CHANCE = re.compile(r"(?<![\d.,<>])(?<!points from )([<>≈]?\d[\d.,]*%|1 in [\d.]+ [a-z]+illion)")
_TABLE = re.compile("(policy table|table of what was found)")


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("assets"))
    environment = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "data": _as_script_data,
        "around_chances": _CHANCE.split,
        "around_tables": _TABLE.split,
        "grouped": "{:,}".format,
    }
    environment.globals["verbatim"] = lambda name: Markup(loader.get_source(environment, name)[0])
    return environment


def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.html.j2")


def _as_script_data(data: object) -> Markup:
    """With no "<" in it, a user's text cannot end the script that holds it."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"))
