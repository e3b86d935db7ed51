"""The games. A model knows its rules, and nothing of files, Snakemake or plots."""

from importlib import import_module

from dicesweep.models.base import Model

# Imported on demand, so that a job loads only the model that it runs.
_REGISTRY = {
    "death_saves": "builtin.death_saves:DeathSaves",
    "ten_thousand": "builtin.ten_thousand.throw:Throw",
    "ten_thousand_turn": "builtin.ten_thousand.turn:Turn",
    "ten_thousand_game": "builtin.ten_thousand.race.model:WholeGame",
    "opposed": "builtin.opposed:Opposed",
    "swap": "builtin.swap:Swap",
    "single_roll": "custom.roll:SingleRoll",
    "chain": "custom.chain:Chain",
}
MODEL_NAMES = tuple(_REGISTRY)


def model_class(name: str) -> type[Model]:
    module, attribute = _REGISTRY[name].split(":")
    found: type[Model] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
