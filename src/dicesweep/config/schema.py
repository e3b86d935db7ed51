"""The config's JSON Schema, for completion in editors. It is built from the declarations that the reader uses.

It knows the tidy spellings and catches misspelt keys. The reader accepts more spellings, and checks far more.
"""

from collections.abc import Mapping
from typing import Any

from dicesweep.config import keys
from dicesweep.config.plots.plot_keys import PLOT
from dicesweep.config.study.answers import WAYS
from dicesweep.language.rules.written import GOAL_KEYS
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.models.base import Model
from dicesweep.models.kinds import Choice, Flag, Kind

Schema = dict[str, Any]
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_SPREADSHEET: Schema = {"type": "string", "pattern": r"\.[cCtT][sS][vV]$"}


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


def _section(key: str) -> Schema:
    if key in GOAL_KEYS:
        return _SCALAR
    rows = {"anyOf": [*_one_or_list(_SCALAR)["anyOf"], _named(_SCALAR)]}
    return _named(rows if key in ("define", "decks") else _SCALAR)


def _study_of(model: type[Model]) -> Schema:
    axes = {
        p.name: {**_axis(_value(p.kind)), "description": f"{p.help} Default: {p.default_words}."}
        for p in model.parameters
    }
    # In a built-in game, an axis of any other name holds profiles, whose fields are parameters.
    profile = {"type": ["object", "null"], "properties": {p.name: {"description": p.help} for p in model.parameters}}
    profiles = {"anyOf": [_named(profile), _SPREADSHEET]}
    built_in = _object(axes | {"label": _one_or_list(_SCALAR)}, additionalProperties=profiles)
    grid = built_in if axes else _named(_axis(_SCALAR))
    outputs = {"enum": [output.name for output in model.outputs]} if axes else _SCALAR
    own = {
        "grid": _one_or_list(grid),
        "baseline": {"type": "object", "properties": {name: {} for name in (*axes, "label")}},
        **{key: {**_section(key), "description": text} for key, text in model.sections.items()},
    }
    study = _object({name: {} for name in (*keys.STUDY, *keys.SETTINGS, "$schema")} | own, description=model.summary)
    # `outputs` may also name what `derive` makes.
    return study | {"if": {"required": ["derive"]}, "else": {"properties": {"outputs": _one_or_list(outputs)}}}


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
    study = {
        "type": "object",
        "properties": _keys(keys.STUDY, shapes),
        "required": ["model"],
        "allOf": [
            {
                "if": {"properties": {"model": {"const": name}}, "required": ["model"]},
                "then": _study_of(model_class(name)),
            }
            for name in MODEL_NAMES
        ],
    }
    settings = _keys(keys.SETTINGS, {}) | {"$schema": {"type": "string"}}
    any_study = {"$ref": "#/definitions/study"}
    # Only a file that is one study has the settings among the study's keys.
    top_only = [key for key in settings if key not in keys.STUDY]
    named_study = {"allOf": [any_study], "propertyNames": {"not": {"enum": top_only}}}
    whole = _object(settings | _keys(keys.TOP, {"studies": _named(named_study)}), required=["studies"])
    one_study = {"properties": settings, "allOf": [any_study]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "dicesweep config",
        "definitions": {"study": study},
        "if": {"required": ["model"]},
        "then": one_study,
        "else": whole,
    }
