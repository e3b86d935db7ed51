"""What `watch` adds to the report: lines at the top, a mark on each old section, and a banner at the bottom.

Each notice is the markup of one element, known by its id. The page is served with them filled in, so that they are
there from the first paint, and `follow.js` then asks for them again and again.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup

from dicesweep.common.writing import listed
from dicesweep.config.study.study import Study
from dicesweep.present.changes.texts import as_html
from dicesweep.present.page.page import warning_html
from dicesweep.run.watch.shown import SECTION_START
from dicesweep.run.watch.status import Status

_MOST_NAMED = 3
_BANNER = Markup("""<aside class="watch" id="watch">
<p id="watch-stopped" hidden><b>dicesweep watch has stopped,</b> so this page does not follow {config}.
Start it again, and the page will rejoin.</p>
<div id="watch-state" role="status">{state}</div><div id="watch-progress">{progress}</div>
</aside>""")


def page_with_notices(status: Status) -> str:
    """Gives the page to serve. The report's own file stays as a run writes it."""
    style, script = (Path(__file__).with_name(f"follow.{end}").read_text(encoding="utf-8") for end in ("css", "js"))
    banner = _BANNER.format(config=status.config, state=_state(status), progress=_progress(status))

    def marked(start: re.Match[str]) -> str:
        return f'{start[0]}<p class="watch watch-mark" id="{_mark_id(start[1])}">{_mark(status, start[1])}</p>'

    html = SECTION_START.sub(marked, status.report.html)
    html = html.replace("</head>", f"<style>{style}</style></head>", 1)
    html = html.replace("<body>", f'<body><div class="watch" id="watch-top">{_top(status)}</div>', 1)
    ending = f'{banner}<script data-edition="{status.report.edition}">{script}</script>'
    # The report's scripts follow its footer. The banner goes before them, as they are slow to load.
    return re.sub("(?<=</footer>)|(?=</body>)", lambda _: ending, html, count=1)


def for_open_page(status: Status) -> dict[str, Any]:
    """Gives all that `follow.js` asks for."""
    notices = {"watch-top": _top(status), "watch-state": _state(status), "watch-progress": _progress(status)}
    marks = {_mark_id(study): _mark(status, study) for study in status.report.studies}
    return {"edition": status.report.edition, "isReading": status.is_reading, "notices": notices | marks}


def _top(status: Status) -> Markup:
    return Markup("").join(_top_lines(status))


def _top_lines(status: Status) -> Iterator[Markup]:
    yield Markup('<p class="following">This page follows <b>{}</b>.</p>').format(status.config)
    if status.plan and status.is_displaced:
        yield Markup(
            '<p class="warning">Another run has replaced the files in {folder}, but not the numbers on this page. '
            "Save {config} to make its own files again.</p>"
        ).format(folder=status.plan.folder.root, config=status.config)
    if status.saved_plan and status.review:
        yield Markup("<p><b>What the last change did</b></p>") + as_html(status.review)
    for study in _awaited(status):  # the others have their warnings in their sections
        yield from map(warning_html, study.located_warnings)


def _awaited(status: Status) -> list[Study]:
    """Gives the studies of the saved file whose results the page does not have."""
    if not (plan := status.saved_plan):
        return []
    return [study for study in plan.config.studies if not status.report.is_current(study.name, plan)]


def _mark_id(study: str) -> str:
    return f"watch-mark-{study}"


def _mark(status: Status, study: str) -> Markup:
    """Gives nothing only if the study's section is known to be that of the saved file."""
    plan = status.saved_plan
    if plan and status.report.is_current(study, plan):
        return Markup("")
    if study not in status.report.fingerprints:
        words = "No results yet."
    elif status.is_reading:
        words = "May be out of date."
    elif not plan:
        words = "Out of date: the file has a mistake."
    elif study not in plan.report.sections:
        words = "Out of date: not in the saved file."
    else:
        words = "Out of date: these are old results."
    return Markup("<span>{}</span>").format(words)


def _state(status: Status) -> Markup:
    """Says why the page's numbers are not those of the saved file, or nothing if they are and all is well."""
    plan, report = status.saved_plan, status.report
    problem = "" if status.is_reading else status.mistake or status.failure
    if status.is_reading:
        heading, rest = f"Reading {status.config}.", "The results on this page may be old." if report.studies else ""
    elif not report.fingerprints:
        heading, rest = "No results yet.", ""
    elif not plan:
        heading, rest = "Not up to date.", "The page still shows the last good results."
    elif awaited := _awaited(status):
        heading, rest = "Not up to date.", f"There are no new results for {_named(awaited)}."
    elif report.fingerprints.keys() - plan.report.sections.keys():
        heading, rest = "Not up to date.", "The page shows studies that are not in the saved file."
    elif problem:
        heading, rest = "The work did not finish.", ""
    else:
        return Markup("")
    details = Markup("<pre>{}</pre>").format(problem) if problem else ""
    return Markup("<p><b>{}</b> {}</p>{}").format(heading, rest, details)


def _named(studies: list[Study]) -> str:
    headings = [f"“{study.heading}”" for study in studies[:_MOST_NAMED]]
    others = len(studies) - len(headings)
    return listed([*headings, f"{others:,} more"] if others else headings)


def _progress(status: Status) -> Markup:
    progress = status.progress
    if not (progress and progress.seconds) or status.mistake:  # quick work needs no announcing
        return Markup("")
    assurance = "" if _state(status) else "The numbers on this page are already up to date."
    markup = Markup('<p>{} {}</p><progress max="{}" value="{}"></progress>')
    return markup.format(progress, assurance, progress.jobs, progress.done)
