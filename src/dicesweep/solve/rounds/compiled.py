"""A chain's rules, compiled: where it starts, where each state may move, when it ends, and what is then measured."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows
from dicesweep.common.errors import TooLargeError
from dicesweep.language.rules.chain import Rule
from dicesweep.language.statements import Statement
from dicesweep.solve.distribution import on_common_denominator
from dicesweep.solve.graph.graph import GOING_ON
from dicesweep.solve.rolls.compiler import Compiler
from dicesweep.solve.rounds.cuts import cuts
from dicesweep.solve.rounds.liveness import without_dead_state
from dicesweep.solve.rounds.overkill import Overkill, overkills
from dicesweep.solve.rounds.stage import Axes, Outcomes, Positions, RoundStage
from dicesweep.solve.steps import Operand, State, Step, needed_by, needed_from, restated, steps_in


class CompiledChain:
    """It is compiled once for all the cells that differ only in `axes`, which the rule's own numbers leave out."""

    def __init__(self, rule: Rule, axes: Sequence[str], wanted: Sequence[str], fractions: bool) -> None:
        """`wanted` names some of the rule's measures, totals and entries of `long_run`."""
        rule = without_dead_state(rule)
        self.totals = [name for name in wanted if name in rule.totals]
        measures = [name for name in wanted if name not in rule.totals]
        self.rule, self.axis_names, self.fractions = rule, list(axes), fractions
        self.opening = self._opening()
        self.until = RoundStage(
            rule.state.names, [self._compiler(rule.dice).first_that_holds(rule.until, GOING_ON)], False
        )
        used = {name for entry in rule.ending for name in entry.value.names} if measures else set()
        # Ended states that agree in these columns, and in their ending, are alike to every output.
        self.measured_columns = [0, *(place for place, name in enumerate(rule.state.names, 1) if name in used)]
        self.measures = {name: self._measure(name) for name in measures}
        self.stages = self._stages()

    @property
    def axes_in_play(self) -> set[str]:
        """Those that matter once the game has started."""
        stages = [*self.stages, self.until, *self.measures.values()]
        return {name for stage in stages for name in stage.reads if name in self.axis_names}

    @property
    def has_axes_of_the_start(self) -> bool:
        return bool(set(self.opening.reads) - self.axes_in_play)

    def _compiler(self, statements: Sequence[Statement]) -> Compiler:
        return Compiler(self.rule.numbers, [*self.rule.state.names, *self.axis_names]).define(statements)

    def _opening(self) -> RoundStage:
        starter = Compiler(self.rule.numbers, self.axis_names).define(self.rule.start)
        return _Opening(self.rule, list(map(starter.result, self.rule.state.values)), self.fractions)

    def _measure(self, name: str) -> RoundStage:
        rule = self.rule
        statements, expressions = (rule.round, rule.long_run) if rule.long_run else (rule.ending, rule.measure)
        result = self._compiler(statements).result(expressions[name])
        return RoundStage(rule.state.names, [result], self.fractions)

    def _stages(self) -> list[RoundStage]:
        rule, compiler = self.rule, self._compiler(self.rule.round)
        results = list(map(compiler.result, rule.state.values))
        totals = {name: compiler.result(rule.totals[name]) for name in self.totals}
        return staged(rule.state.names, results, self.fractions, totals, self._overkills(results, totals))

    def _overkills(self, results: Sequence[Operand], totals: Mapping[str, Operand]) -> dict[Operand, Overkill]:
        """For the new values that nothing else in the round uses. Cells that share a batch are too small to need it."""
        if self.axis_names or not self.rule.until:
            return {}
        rule, compiler = self.rule, self._compiler(self.rule.dice)
        state, until = (
            steps_in(map(compiler.result, rule.state.values)),
            compiler.first_that_holds(rule.until, GOING_ON),
        )
        compiler.define(rule.ending)
        of_name = overkills(state, until, [compiler.result(rule.measure[name]) for name in self.measures])
        wanted = [*results, *totals.values()]
        uses = Counter([*wanted, *(used for step in needed_by(steps_in(wanted)) for used in step.inputs)])
        pairs = zip(state, results, strict=True)
        return {new: of_name[name] for name, new in pairs if name in of_name and uses[new] == 1 and _is_rolled(new)}

    def endings_of(self, states: Positions, axes: Axes) -> Array:
        """The ending that holds in each state, or GOING_ON."""
        return self.until.sure_results(states, axes)[0]

    def measured(self, name: str, states: Positions, weights: Array, axes: Axes) -> Outcomes:
        """A measure's distribution in each cell, from the weights of its states. Values ascend."""
        parts, done = [], 0
        for part in self.measures[name].in_parts(states, axes):
            mixed = weights[done : done + len(part.counts)].repeat(part.counts) * part.weights
            parts.append(part._replace(weights=mixed))
            limits.afford_outcomes(sum(len(part.weights) for part in parts))
            done += len(part.counts)
        mixed, denominator = on_common_denominator([p.weights for p in parts], [p.denominator for p in parts])
        cells, values = (np.concatenate([part.reached[column] for part in parts]) for column in (0, 1))
        rows, totals = merge_rows([cells, values], mixed)
        endless = any(part.endless for part in parts)
        return Outcomes(np.bincount(cells[rows]), [cells[rows], values[rows]], totals, denominator, endless)


class _Opening(RoundStage):
    """The roll that gives the state before the first round."""

    def __init__(self, rule: Rule, results: Sequence[Operand], fractions: bool) -> None:
        super().__init__([], results, fractions)
        rolled = (
            variable for variable, result in zip(rule.state.variables, results, strict=True) if _is_rolled(result)
        )
        self._parts, self._line = list(dict.fromkeys(variable.part for variable in rolled)), rule.start_line

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        try:
            return super().outcomes(positions, axes)
        except TooLargeError as error:
            if not self._parts:
                raise
            blamed = f"before the first round, from rolling {', '.join(self._parts)}"
            raise TooLargeError(f"{error.reason} {blamed}", error.line or self._line) from None


def staged(
    columns: Sequence[str],
    results: Sequence[Operand],
    fractions: bool,
    totals: Mapping[str, Operand] = {},
    overkills: Mapping[Operand, Overkill] = {},
) -> list[RoundStage]:
    """The stages of a roll that leads from these columns to these results. Any other state that it uses is an axis.

    Each of the `totals` is added to by the first stage that knows the amount, which then need not be carried on.
    """
    wanted = [*results, *totals.values()]
    states: dict[Step, str] = {step: step.name for step in needed_by(steps_in(wanted)) if isinstance(step, State)}
    names = {step: name for step, name in states.items() if name in columns}
    axes = {step: name for step, name in states.items() if name not in columns}
    stages, waiting = [], dict(totals)
    for cut in (*cuts(wanted), None):
        settled = {name: waiting.pop(name) for name, amount in list(waiting.items()) if cut is None or amount in cut}
        after = results
        if cut is not None:
            needed = needed_from(steps_in([*results, *waiting.values()]), set(cut)) if totals else cut
            after = [step for step in needed if step not in axes]
        copies = restated([*after, *settled.values()], names | axes)
        merges = [overkills.get(step) for step in after]
        amounts = dict(zip(settled, copies[len(after) :], strict=True))
        stages.append(RoundStage(columns, copies[: len(after)], fractions, merges, amounts))
        names = {step: str(place) for place, step in enumerate(steps_in(after))}
        columns = list(names.values())
    return stages


def _is_rolled(operand: Operand) -> bool:
    return isinstance(operand, Step) and operand.rolled
