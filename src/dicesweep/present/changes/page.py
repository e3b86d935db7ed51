"""`diff.html`: the review, and then charts of each study's largest moves."""

from typing import NamedTuple

from markupsafe import Markup

from dicesweep.present.changes.charts import chart_of
from dicesweep.present.changes.review import MOVES, Point, ranked_moves, review_of
from dicesweep.present.page.figures import figure_html
from dicesweep.present.page.templates import template
from dicesweep.results.changes.compare import Changes
from dicesweep.version import __version__

_MOST_CHARTS = 24  # on the page, though every study that moved gets one
_MOST_OF_A_STUDY = 3


class _Section(NamedTuple):
    point: Point  # the study's heading, and the largest move of each of its metrics
    others: list[Point]  # all else that the review says of it
    figures: list[Markup]


def diff_page(title: str, changes: Changes) -> str:
    """Gives one file that works offline. It opens with the brief review, and each study's section has the rest."""
    full = review_of(changes, in_full=True)
    moves = [point for part in full.parts if part.heading == MOVES for point in part.points]
    others = [point for part in full.parts if part.heading != MOVES for point in part.points]
    brief = review_of(changes)
    unsaid = [point for point in others if not any(point in part.points for part in brief.parts)]
    most = min(_MOST_OF_A_STUDY, max(1, _MOST_CHARTS // max(1, len(moves))))
    by_name = {one.study.name: one for one in changes.studies}
    sections = []
    for point in moves:
        one = by_name[point.study]
        assert one.match is not None
        figures = [
            figure_html(chart_of(one.study, one.match, change), f"{point.study}-{number}")
            for number, change in enumerate(ranked_moves(one)[:most], 1)
        ]
        sections.append(_Section(point, [other for other in unsaid if other.study == point.study], figures))
    linked = {point.study: point.text for point in moves}
    rest = [point for point in unsaid if point.study not in linked]
    return template("diff").render(
        title=title, review=brief, linked=linked, sections=sections, rest=rest, version=__version__
    )
