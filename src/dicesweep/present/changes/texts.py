"""A review as Markdown, and as a part of a page."""

from markupsafe import Markup

from dicesweep.present.changes.review import Review
from dicesweep.present.markdown.text import escaped
from dicesweep.present.page.templates import template


def as_markdown(title: str, review: Review) -> str:
    """Gives `diff.md`, which is also fit for the summary of a job on GitHub."""
    blocks = [f"## {escaped(title)}"]
    for part in review.parts:
        lines = []
        for point in part.points:
            lines += [f"- {escaped(point.text)}", *(f"  - {escaped(detail)}" for detail in point.details)]
        blocks += [f"### {part.heading}", "\n".join(lines)]
    return "\n\n".join(filter(None, [*blocks, escaped(review.closing)])) + "\n"


def as_html(review: Review) -> Markup:
    return Markup(template("review").render(review=review, linked={}))
