"""The page's templates, and what they may call."""

import json
import marshal
import re
import sys
from collections.abc import MutableMapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from dicesweep.common.caches import kept

_CHANCE = re.compile(r"(?<![\d.,<>])(?<!points from )([<>≈]?\d[\d.,]*%|1 in [\d.]+ [a-z]+illion)")
_OPTIONS: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}


class _KeptLoader(jinja2.BaseLoader):
    """Compiling the templates takes longer than filling them in after an edit."""

    def load(
        self, environment: jinja2.Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template:
        source = _beside(name)
        version = f"{jinja2.__version__} {sys.version} {_OPTIONS} {source}"
        code = marshal.loads(kept(name, version, lambda: marshal.dumps(environment.compile(source, name))))
        return jinja2.Template.from_code(environment, code, globals or {})


def _beside(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(loader=_KeptLoader(), undefined=jinja2.StrictUndefined, **_OPTIONS)
    environment.filters |= {"data": _as_script_data, "around_chances": _CHANCE.split, "grouped": "{:,}".format}
    environment.globals["verbatim"] = lambda name: Markup(_beside(name))
    return environment


def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.html.j2")


def _as_script_data(data: object) -> Markup:
    """With no "<" in it, a user's text cannot end the script that holds it."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"))
