"""Reads and validates one study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dicesweep.common.errors import quote
from dicesweep.common.text import keyword
from dicesweep.config import keys
from dicesweep.config.grid.grid import Block, Grid
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import Scalar
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.config.study.formula_needs import with_what_formulas_need
from dicesweep.config.study.glossary import Glossary
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.read_answers import AnswerReader
from dicesweep.config.study.setup.check_cells import check_cells
from dicesweep.config.study.setup.formula_constants import FormulaConstants
from dicesweep.config.study.setup.setup import Setup
from dicesweep.config.study.setup.used_fields import UsedFields
from dicesweep.config.study.study import JOINT, JOINT_COLUMNS, Recipe, Study
from dicesweep.language.rules.outputs import Output
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.models.base import Model
from dicesweep.models.kinds import Typed
from dicesweep.solve.choices.table import POLICY_COLUMNS

PlotReader = Callable[[Typed, Study | None, Problems], tuple[Plot, ...]]  # None: the study is faulty


def study_keys() -> list[str]:
    """The keys of every study, then the sections of any model."""
    return list(dict.fromkeys([*keys.STUDY, *(key for name in MODEL_NAMES for key in model_class(name).sections)]))


def read_study(
    name: str,
    typed: Typed,
    settings: Mapping[str, Any],
    spreadsheets: Spreadsheets,
    read_plots: PlotReader,
    problems: Problems,
) -> Study | None:
    """The study, or None after noting its problems."""
    before = len(problems)
    entries = problems.entries(_without_stray_parameters(typed, problems), "study key", _keys_to_match(typed))
    plain = problems.values(entries, keys.STUDY)
    if plain["model"] is None:
        if "model" not in entries and len(problems) == before:
            problems.add(f"a study needs a `model`: {', '.join(MODEL_NAMES)}.")
        return None
    trials = settings["trials"] if plain["trials"] is None else plain["trials"]
    if not plain["solve"] and not trials:
        problems.add("with `solve: false` and no trials there is nothing to compute. Set `trials`.", entries["solve"])
    model_type = model_class(plain["model"])
    glossary = Glossary(entries, model_type)
    problems = replace(problems, reword=glossary.clarified)
    before_rules = len(problems)
    answers = AnswerReader(entries, problems)
    setup = Setup(entries, plain["model"], answers.formulas, spreadsheets, problems)
    glossary.blocks, glossary.profiles = setup.blocks, setup.grid_reader.profiles.sheets
    if len(problems) > before_rules:
        _check_without_grid(entries, model_type, problems)
        read_plots(entries.get("plots", {}), None, problems)
        return None
    with problems.at(entries.get("grid")):
        model = setup.finish()
        _refuse_twin_outputs(model, problems)
        used, before_fields = UsedFields(setup, model, answers.formulas), len(problems)
        used.refuse_faults(problems)
        if len(problems) > before_fields:
            return None
        blocks = [Block(used.with_fields(block.axes), block.kept) for block in setup.blocks]
        baseline = used.with_fields(setup.baseline)
        grid = Grid(blocks, model)
        constants = FormulaConstants(setup)
        derived, finds, expectations = answers.resolved(model, grid, baseline, constants)
        used.note_cells_read()
        recipe = Recipe(
            model_name=plain["model"],
            model=model,
            outputs=tuple(model.outputs),
            baseline=baseline,
            trials=trials,
            seed=settings["seed"],
            solve=plain["solve"],
            fractions=plain["fractions"] and plain["solve"],
        )
        wanted = _wanted_outputs(entries.get("outputs"), [*(o.name for o in model.outputs), *answers.derive], problems)
        recipe = with_what_formulas_need(recipe, wanted, derived, [*finds, *expectations])
        recipe = replace(recipe, checked=check_cells(recipe, blocks, problems))
        split_by = tuple(problems.names(entries["split_by"], "axis", grid.columns)) if "split_by" in entries else None
        study = Study(
            name=name,
            place=problems.place,
            recipe=recipe,
            grid=grid,
            title=plain["title"],
            notes=plain["notes"],
            split_by=split_by,
            plots=None,
            baseline_label=setup.baseline_label,
            remarks=tuple(f"In {name}, {remark}" for remark in (*used.remarks(), *model.remarks)),
            warnings=tuple(dict.fromkeys(used.warnings())),
            formulas=tuple(answers.formulas),
            formula_constants=constants.values,
            where=setup.where,
            sheet_extracts=tuple(used.extracts()),
            written=setup.written,
            derived=derived,
            finds=finds,
            expectations=expectations,
            policy=bool(plain["policy"]),
            samples=plain["samples"] or 0,
        )
        if study.recipe.joints:
            _refuse_axes_named_like(JOINT_COLUMNS, JOINT, study, entries[JOINT], problems)
        if study.samples and not model.sections:
            problem = "`samples` shows games of your own rules. Leave it out of a built-in game."
            problems.add(problem, entries["samples"])
        if study.policy:
            _check_policy_table(study, entries["policy"], problems)
        plots = read_plots(entries["plots"], study, problems) if "plots" in entries else None
        if len(problems) == before:
            return replace(study, plots=plots)
    return None


def _check_policy_table(study: Study, typed: Typed, problems: Problems) -> None:
    if not study.recipe.model.choice_names:
        fix = "Add one under `let`, as in `hold: choose(no, yes)`, or leave `policy` out."
        problems.add(f"`policy` lists the best options of a choice, and this study has none. {fix}", typed)
    elif not len(problems):
        cells = study.grid.blocks[0].cells(study.recipe.model, study.grid.blocks[0].kept_positions()[:1])
        for cell in cells:
            with problems.at(typed), cells.blaming(cell):
                study.recipe.model.check_policy(cell)
    _refuse_axes_named_like(POLICY_COLUMNS, "policy", study, typed, problems)


def _refuse_axes_named_like(columns: Sequence[str], table: str, study: Study, typed: Typed, problems: Problems) -> None:
    for name in study.grid.columns:
        if keyword(name) in columns:
            problems.add(f"{quote(name)} is a column of the {table} table, so rename that axis. Try my_{name}.", typed)


def _model_named_in(typed: Typed) -> str:
    return keyword(str(typed.get("model"))) if isinstance(typed, dict) else ""


def _keys_to_match(typed: Typed) -> list[str]:
    """To list every model's keys is to load them all, so that waits for a key that the study's own model lacks."""
    if (model := _model_named_in(typed)) in MODEL_NAMES:
        own = [*keys.STUDY, *model_class(model).sections]
        if all(key in own for key in typed):
            return own
    return study_keys()


def _without_stray_parameters(typed: Typed, problems: Problems) -> Typed:
    model = _model_named_in(typed)
    if not isinstance(typed, dict) or model not in MODEL_NAMES:
        return typed
    strays = [key for key in typed if model_class(model).parameter(keyword(key))]
    for key in strays:
        problems.add(f"{quote(key)} is a parameter, so it goes under `grid`, as in `grid: {{{key}: ...}}`.", key)
    return {key: value for key, value in typed.items() if key not in strays}


def _check_without_grid(entries: Mapping[str, Typed], model: type[Model], problems: Problems) -> None:
    """What can be told of a study whose rules are faulty, so that its other errors need not wait for the next run."""
    if model.is_built_in() and "outputs" in entries and "derive" not in entries:
        problems.names(entries["outputs"], "output", [output.name for output in model.outputs])


def _refuse_twin_outputs(model: Model, problems: Problems) -> None:
    names: dict[str, Output] = {}
    for output in model.outputs:
        if names.setdefault(keyword(output.name), output) is not output:
            entries = (entry for section in model.written.by_key.values() for entry in section)
            lines = [rule.line for name, rule in entries if keyword(name) == keyword(output.name)]
            problem = f"two outputs are named {quote(output.name)}. Rename one."
            problems.add(problem, Scalar.at("", lines[-1] if lines else None))


def _wanted_outputs(typed: Typed | None, known: Sequence[str], problems: Problems) -> Sequence[str]:
    if typed == []:
        problems.add("`outputs` is empty. Name some, or leave it out to get all.", typed)
    return known if typed is None else problems.names(typed, "output", known)
