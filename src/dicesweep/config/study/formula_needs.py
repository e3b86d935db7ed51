"""What a study's shards must hold for its formulas, beyond the outputs that were asked for."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from dicesweep.config.study.answers import Derived, Expectation, Find, nodes_of
from dicesweep.config.study.study import Recipe
from dicesweep.language.formulas.terms import Metric, Statistic, UnderBaseline


def with_what_formulas_need(
    recipe: Recipe, wanted: Collection[str], derived: Sequence[Derived], questions: Sequence[Find | Expectation]
) -> Recipe:
    """The recipe for the `wanted` outputs. It grows only where the shards would lack something that a formula uses."""
    nodes = nodes_of(derived, questions)
    names = {*wanted, *(node.name for node in nodes if isinstance(node, Metric))}
    names |= {node.variable for node in nodes if isinstance(node, Statistic)}
    outputs = tuple(output for output in recipe.outputs if output.name in names) or recipe.outputs
    has_finds = any(isinstance(question, Find) for question in questions)
    if has_finds and not derived and not any(output.is_metric for output in outputs):
        outputs = recipe.outputs  # the table of finds holds metrics, so there must be some
    compared = [node for node in nodes if isinstance(node, UnderBaseline)]
    if recipe.solve:  # a shard has the baseline's means already, and every derived metric is given its baseline
        parts = [*nodes_of(derived, ()), *(part for node in compared for part in node.walk())]
        keeps_baseline = bool(recipe.baseline) and any(isinstance(part, Statistic) for part in parts)
    else:
        keeps_baseline = bool(compared)
    return replace(recipe, outputs=outputs, keeps_baseline=keeps_baseline)
