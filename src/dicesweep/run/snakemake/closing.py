"""What a finished run tells `dicesweep run`, which loads no config and no table itself."""

import json
from collections.abc import Iterator

from dicesweep.run.messages import News
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store import layout


def closing_news(plan: Plan) -> Iterator[News]:
    """Gives the headlines of the studies that were out of date, or else of them all, and then where the report is."""
    if not plan.is_current(plan.report):
        return
    stored = json.loads((plan.folder.root / layout.HEADLINES).read_bytes())
    changed = {task.place.study for task in plan.outdated} - {""}
    for study in plan.config.studies:
        if study.name in changed or not changed:
            yield News(heading=study.heading, headlines=stored["studies"][study.name])
    yield News(report=str((plan.folder.root / layout.REPORT).resolve()), verdicts=stored["verdicts"])
