"""What a user should know before a run begins. `dicesweep check` says the same, and adds the routine notes."""

import json
import math
from pathlib import Path

from dicesweep.common.writing import counted
from dicesweep.config.study.idle import idle_axes
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.tasks import Heavy
from dicesweep.run.store import layout
from dicesweep.run.store.portable import device_names

_LONG_RUN_MINUTES = 10
_MOST_NAMED = 12
_MAKES = {"aggregate": "the tables of", "workbook": "the workbook of", "plot": "the plots"}


def remarks(plan: Plan, cores: int) -> list[str]:
    studies = plan.config.studies
    return [
        *(f"warning: {text}" for study in studies for text in study.located_warnings),
        *(f"warning: {study.place.locate(problem)}" for study in studies for problem in device_names(study)),
        *(f"note: {remark}" for study in studies for remark in idle_axes(study)),
        *_losses(plan),
        *_long_run(plan, cores),
    ]


def routine_notes(plan: Plan) -> list[str]:
    """How a sound config was read. A run leaves these out, so that its warnings get read."""
    return [f"note: {remark}" for study in plan.config.studies for remark in study.remarks]


def _losses(plan: Plan) -> list[str]:
    """The folder mirrors one config, so another's results go."""
    root, earlier = plan.folder.root, _earlier_config(plan)
    removed = _in_words(plan.leftovers)
    if earlier is None or Path(earlier).resolve() == Path(plan.place.file).resolve():
        return [f"note: a run removes from {root} what the config no longer makes: {removed}."] if removed else []
    replaced = _in_words([task.key for task in plan.outdated if plan.folder.receipt(task.key).files])
    losses = [f"{verb} {what}" for verb, what in (("removes", removed), ("replaces", replaced)) if what]
    if not losses:
        return []
    return [
        f"warning: {root} holds the results of {earlier}. A run of {plan.place.file} {', and '.join(losses)}. "
        "To keep both, give each config its own `output`."
    ]


def _earlier_config(plan: Plan) -> str | None:
    try:
        return str(json.loads((plan.folder.root / layout.FINISHED).read_bytes())["config"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _in_words(keys: list[str]) -> str:
    phrases = []
    for rule, words in _MAKES.items():
        if names := sorted(key.partition("/")[2] for key in keys if key.startswith(f"{rule}/")):
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            phrases.append(f"{words} {', '.join(map(repr, names[:_MOST_NAMED]))}{more}")
    return "; ".join(phrases)


def _long_run(plan: Plan, cores: int) -> list[str]:
    seconds = [task.seconds for task in plan.outdated if isinstance(task, Heavy)]
    minutes = math.ceil(max([sum(seconds) / cores, *seconds]) / 60)
    if minutes <= _LONG_RUN_MINUTES:
        return []
    return [
        f"warning: this may take about {minutes:,} minutes on {counted(cores, 'core')}. "
        "Fewer `trials` or cells would be quicker."
    ]
