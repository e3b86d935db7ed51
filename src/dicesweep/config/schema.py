"""The config's JSON Schema, for completion in editors. It is built from the declarations that the reader uses.

It knows the tidy spellings and catches misspelt keys. The reader accepts more spellings, and checks far more.
"""

from collections.abc import Mapping
from typing import Any

from dicesweep.config import keys
from dicesweep.config.plots.plot_keys import PLOT
from dicesweep.config.sharing.entries import SECTIONS
from dicesweep.config.study.answers import WAYS
from dicesweep.config.study.read_study import study_keys
from dicesweep.language.rules.written import GOAL_KEYS, LINE_KEYS
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.models.base import Model
from dicesweep.models.kinds import Choice, Flag, Kind

Schema = dict[str, Any]
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_TEXT: Schema = {"type": "string"}
_SPREADSHEET: Schema = {**_TEXT, "pattern": r"\.([cCtT][sS][vV]|[xX][lL][sS][xX]?|[oO][dD][sS])$"}
_A_STUDY: Schema = {"anyOf": [{"required": ["model"]}, {"required": ["extends"]}]}


def _one_or_list(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}


def _object(properties: Mapping[str, Schema], **more: Any) -> Schema:
    return {"type": "object", "properties": dict(properties), "additionalProperties": False, **more}


def _named(schema: Schema) -> Schema:
    return {"type": "object", "additionalProperties": schema}


def _value(kind: Kind) -> Schema:
    if isinstance(kind, keys.Several):
        return _one_or_list(_value(kind.each))
    if isinstance(kind, Choice):
        return {"enum": list(kind.options)}
    if isinstance(kind, Flag):
        return {"type": "boolean"}
    return {"anyOf": [{"enum": list(kind.choices())}, _SCALAR]} if kind.choices() else _SCALAR


def _keys(declared: Mapping[str, keys.Key], own: Mapping[str, Schema]) -> dict[str, Schema]:
    return {
        name: {**(_value(key.kind) if key.kind else own.get(name, {})), "description": key.help}
        for name, key in declared.items()
    }


def _axis(value: Schema) -> Schema:
    return {"anyOf": [*_one_or_list(value)["anyOf"], {"type": "object"}]}


def _sheet() -> Schema:
    names = _one_or_list(_SCALAR)
    shapes = {"file": _SPREADSHEET, "tab": _SCALAR, "key": names, "columns": names, "where": _SCALAR}
    return {
        "anyOf": [_SPREADSHEET, _object(_keys(keys.SHEET, shapes | {"replace": _named(_SCALAR)}), required=["file"])]
    }


def _section(key: str) -> Schema:
    if key == "sheets":
        return _named({"$ref": "#/definitions/sheet"})
    if key == "joint":
        return _named({"type": "array", "items": _SCALAR, "minItems": 2, "maxItems": 2})
    if key in LINE_KEYS:
        return _TEXT
    if key == "piles":
        return _one_or_list(_TEXT)
    if key == "teams":
        member = {"anyOf": [_TEXT, _named(_SCALAR), {"type": "null"}]}
        return _named({"anyOf": [_TEXT, _named(member)]})
    if key in GOAL_KEYS:
        return _SCALAR
    rows = {"anyOf": [*_one_or_list(_SCALAR)["anyOf"], _named(_SCALAR)]}
    return _named(rows if key in ("define", "decks") else _SCALAR)


def _study_of(model: type[Model]) -> Schema:
    axes = {
        p.name: {**_axis(_value(p.kind)), "description": f"{p.help} Default: {p.default_words}."}
        for p in model.parameters
    }
    # In a built-in game, an axis of any other name holds profiles, or names a sheet. Their fields are parameters.
    profile = {"type": ["object", "null"], "properties": {p.name: {"description": p.help} for p in model.parameters}}
    profiles = {"anyOf": [_named(profile), _SPREADSHEET, {**_TEXT, "pattern": r"^\w+$"}]}
    built_in = _object(axes | {"label": _one_or_list(_SCALAR)}, additionalProperties=profiles)
    grid = built_in if axes else _named(_axis(_SCALAR))
    outputs = {"enum": [output.name for output in model.outputs]} if axes else _SCALAR
    own = {
        "grid": _one_or_list(grid),
        "baseline": {"type": "object", "properties": {name: {} for name in (*axes, "label")}},
        **{key: {**_section(key), "description": text} for key, text in model.sections.items()},
    }
    study = _object(
        {name: {} for name in (*keys.STUDY, *keys.SETTINGS, "include", "$schema")} | own, description=model.summary
    )
    # `outputs` may also name what `derive` makes.
    may_derive = {"anyOf": [{"required": ["derive"]}, {"required": ["extends"]}]}
    return study | {"if": may_derive, "else": {"properties": {"outputs": _one_or_list(outputs)}}}


def _find() -> Schema:
    target = {**_named(_SCALAR), "minProperties": 1, "maxProperties": 1}
    shapes = dict.fromkeys(WAYS, _SCALAR) | {"vary": _one_or_list(_SCALAR), "closest": target}
    return _object(_keys(keys.FIND, shapes), required=["vary"], oneOf=[{"required": [way]} for way in WAYS])


def _plot() -> Schema:
    several = _one_or_list(_SCALAR)
    listed_or_named = {"anyOf": [several, _named(_SCALAR)]}
    pair = {"type": "array", "items": _SCALAR, "minItems": 2, "maxItems": 2}
    shapes = {
        **dict.fromkeys(("x", "color", "col", "row"), _SCALAR),
        **dict.fromkeys(("y", "fill"), several),
        **dict.fromkeys(("band", "y_range"), pair),
        **dict.fromkeys(("colors", "lines"), listed_or_named),
        "where": _named(several),
    }
    return _object(_keys(PLOT, shapes), required=["kind"])


def json_schema() -> Schema:
    names = _one_or_list(_SCALAR)
    shapes = {"split_by": names, "plots": _named(_plot()), "derive": _named(_SCALAR), "find": _named(_find())}
    shapes["expect"] = _named(_SCALAR)
    shared = {key: _section(key) for key in SECTIONS}
    shapes |= shared | {"extends": _SCALAR, "where": _SCALAR}
    file_keys = [*keys.SETTINGS, "include", "$schema"]
    study = {
        "type": "object",
        "properties": _keys(keys.STUDY, shapes),
        "propertyNames": {"enum": list(dict.fromkeys([*study_keys(), *file_keys]))},
        **_A_STUDY,
        "allOf": [
            {
                "if": {"properties": {"model": {"const": name}}, "required": ["model"]},
                "then": _study_of(model_class(name)),
            }
            for name in MODEL_NAMES
        ],
    }
    any_study = {"$ref": "#/definitions/study"}
    # Only a file that is one study has the file's keys among the study's.
    top_only = [key for key in file_keys if key not in keys.STUDY]
    named_study = {"allOf": [any_study], "propertyNames": {"not": {"enum": top_only}}}
    top = _keys(keys.TOP, shared | {"include": _one_or_list(_TEXT), "studies": _named(named_study)}) | {
        "$schema": _TEXT
    }
    one_study = {"properties": {key: top[key] for key in file_keys}, "allOf": [any_study]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "dicesweep config",
        "definitions": {"study": study, "sheet": _sheet()},
        "if": _A_STUDY,
        "then": one_study,
        "else": _object(top),  # with no `studies`, it is a file to include
    }
