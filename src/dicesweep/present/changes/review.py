"""Says what changed as a colleague would: what broke first, then new answers, then the largest moves."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dicesweep.common.writing import counted, listed, under_heading
from dicesweep.config.study.answers import Expectation
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, as_heading, name_in_words
from dicesweep.language import tree
from dicesweep.language.formulas.terms import is_constant
from dicesweep.present.changes.phrases import cell_words, from_to, largest_move, share_words, value_words
from dicesweep.results.answers.formula_words import formula_in_words, is_in_percent
from dicesweep.results.changes.cells import CellMatch
from dicesweep.results.changes.compare import Changes, StudyChanges
from dicesweep.results.changes.distributions import DistributionChange
from dicesweep.results.changes.expectations import ExpectationChange
from dicesweep.results.changes.finds import FindChange
from dicesweep.results.changes.metrics import MetricChange

MOVES = "Largest moves"
_MOST_POINTS = 6  # under one heading, in a brief review
_MOST_DETAILS = 8  # likewise, shared among its points
_MOST_NAMED = 8
_PLURALS = {"axis": "axes", "study": "studies"}
_TURNS = ("broke", "new", "mended", "doubted", "still broken")  # in the order in which they are told


class Point(NamedTuple):
    text: str
    details: Sequence[str] = ()
    study: str = ""  # the name of the one that it is about


class ReviewPart(NamedTuple):
    heading: str
    points: list[Point]
    mood: str = ""  # "bad" if an expectation broke


class Review(NamedTuple):
    parts: list[ReviewPart]
    closing: str  # names the studies in which nothing moved


def review_of(changes: Changes, in_full: bool = False) -> Review:
    """Unless it is wanted `in_full`, it is cut down to a screen, however much changed."""
    turns = [(one.study, turn) for one in changes.studies for turn in one.expectations]
    turns.sort(key=lambda pair: _TURNS.index(pair[1].turn))
    has_broken = any(change.turn in ("broke", "new") for _, change in turns)
    moved = [(one, one.match, ranked_moves(one)) for one in changes.studies if one.match is not None and one.has_moves]
    moved.sort(key=lambda found: (not found[0].expectations, -found[2][0].weight))
    parts = [
        ReviewPart("Expectations", [_expectation(*pair) for pair in turns], "bad" if has_broken else ""),
        ReviewPart("Answers", [_answers(one.study, find) for one in changes.studies for find in one.finds]),
        ReviewPart(MOVES, [_moves(one.study, match, moves) for one, match, moves in moved]),
        ReviewPart("Added, removed or set", list(_comings_and_goings(changes))),
    ]
    return Review([part if in_full else _brief(part) for part in parts if part.points], _closing(changes))


def ranked_moves(changes: StudyChanges) -> list[MetricChange | DistributionChange]:
    """Lists what moved in a study, the largest move first."""
    moves: list[MetricChange | DistributionChange] = [*changes.metrics, *changes.distributions]
    return sorted(moves, key=lambda change: -round(change.weight, 12))


def _brief(part: ReviewPart) -> ReviewPart:
    points, rest = part.points[:_MOST_POINTS], len(part.points) - _MOST_POINTS
    most = min(4, max(1, _MOST_DETAILS // len(points)))
    points = [point._replace(details=_first(point.details, most)) for point in points]
    return part._replace(points=[*points, *([Point(f"And {rest:,} more.")] if rest > 0 else [])])


def _first(details: Sequence[str], most: int) -> Sequence[str]:
    if len(details) <= most:
        return details
    return [*details[: most - 1], f"{details[most - 1].removesuffix('.')} (and {len(details) - most:,} more)"]


def _expectation(study: Study, change: ExpectationChange) -> Point:
    title, verdict = f"“{as_heading(name_in_words(change.expectation.name))}”", change.verdict
    share = f" in {change.turned:,} of {change.cases:,} cases" if change.cases > 1 else ""
    others = f", and is still broken in {change.already_broken:,}" if change.already_broken else ""
    said = {
        "broke": f"{title} broke{share}{others}.",
        "new": f"{title} is new. {verdict.sentence.replace(title, 'It', 1)}",
        "mended": f"{title} is mended.",
        "doubted": verdict.sentence.replace(" is unsure", " is now unsure", 1),
        "still broken": verdict.sentence.replace(" is broken", " is still broken", 1),
    }[change.turn]
    if change.turn == "still broken":
        mended = f" It is mended in {counted(change.turned, 'other')}." if change.turned else ""
        return Point(under_heading(study.heading, f"{said}{mended}"), verdict.cases[:1], study.name)
    # Where the limit moves too, one value before and after would not say by how much the test fails.
    is_told_by_verdict = (
        change.turn == "broke" and not change.already_broken and _has_a_moving_limit(change.expectation)
    )
    details = verdict.cases if is_told_by_verdict else list(_turned_cases(study, change)) or verdict.cases
    return Point(under_heading(study.heading, f"{said} It expects {verdict.test}"), details, study.name)


def _has_a_moving_limit(expectation: Expectation) -> bool:
    tests = (node for node in expectation.test.root.walk() if isinstance(node, tree.Comparison))
    return any(sum(not is_constant(operand) for operand in test.operands) > 1 for test in tests)


def _turned_cases(study: Study, change: ExpectationChange) -> Iterator[str]:
    """A simulated case is left to its verdict, which knows how many digits the trials support."""
    if (quantity := change.expectation.quantity) is None or not study.recipe.solve:
        return
    for case in change.largest:
        subject = ", ".join(filter(None, [formula_in_words(quantity), cell_words(study, case.cell)]))
        yield f"{subject}: {from_to(case.before, case.after, is_in_percent(quantity))}"


def _answers(study: Study, change: FindChange) -> Point:
    details = []
    for answer in change.answers:
        move = " → ".join(cell_words(study, winner) or "none" for winner in (answer.before, answer.after))
        details.append(": ".join(filter(None, [cell_words(study, answer.case), move])))
    subject = under_heading(study.heading, name_in_words(change.find.name))
    if change.compared == 1:
        return Point(f"{subject}: {details[0]}", study=study.name)
    return Point(subject + share_words(change.changed, change.compared, "changed"), details, study.name)


def _moves(study: Study, match: CellMatch, moves: Sequence[MetricChange | DistributionChange]) -> Point:
    return Point(study.heading, [largest_move(study, match, change) for change in moves], study.name)


def _comings_and_goings(changes: Changes) -> Iterator[Point]:
    for verb, names in (("Added", changes.added), ("Removed", changes.removed)):
        if names:
            yield Point(f"{verb} {_named('study', names)}.")
    for one in changes.studies:
        if one.match is not None and (notes := list(_notes_on(one, one.match))):
            yield Point(under_heading(one.study.heading, f"{'; '.join(notes)}."), study=one.study.name)


def _notes_on(changes: StudyChanges, match: CellMatch) -> Iterator[str]:
    study = changes.study
    for axis, before, after in match.new_settings:
        values = " → ".join(value_words(study, axis, value) for value in (before, after))
        yield f"{Words(study).title(axis) or axis} {values}"
    comings = ("added", changes.added, match.after, match.added)
    goings = ("removed", changes.removed, match.before, match.removed)
    for verb, names, side, rows in (comings, goings):
        things = [_named(kind, own) for kind, own in names.items() if own]
        if len(rows) and len(match):  # with no cell in common, they all came or went
            some = [cell_words(study, match.values_at(side.cells, row)) for row in rows[:2].tolist()]
            examples = "; ".join(filter(None, [*some, "…" if len(rows) > len(some) else ""]))
            things.append(counted(len(rows), "cell") + (f" ({examples})" if examples else ""))
        if things:
            yield f"{verb} {listed(things)}"
    if not len(match):
        yield "no cell is in both versions, so none was compared"
    if changes.untested:
        yield f"rewrote {_some_of(changes.untested)}, which cannot be compared in full"


def _named(kind: str, names: Sequence[str]) -> str:
    return f"the {kind if len(names) == 1 else _PLURALS.get(kind, kind + 's')} {_some_of(names)}"


def _some_of(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], *([f"{more:,} more"] if more > 0 else [])])


def _closing(changes: Changes) -> str:
    still = [
        one
        for one in changes.studies
        if not one.has_moves and one.study.name not in changes.added and (one.match is None or len(one.match))
    ]
    if not still:
        return ""
    has_luck = any(one.match is not None and not one.match.is_exact for one in still)
    names = _some_of([one.study.name for one in still])
    return f"Nothing moved in {names}{', beyond the luck of a simulation' if has_luck else ''}."
