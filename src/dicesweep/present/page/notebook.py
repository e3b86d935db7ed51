"""A study as a notebook shows it. The notebook's own style applies, so this brings none."""

import base64
from pathlib import Path

from markupsafe import Markup

from dicesweep.config.study.study import Study
from dicesweep.present.page.templates import template
from dicesweep.present.wording.findings import answer_findings
from dicesweep.results.answers.verdicts import verdicts_of


def study_html(study: Study, folder: Path, picture: bytes, table: str) -> str:
    """`folder` holds the study's tables. `picture` is a PNG, or is empty, and `table` is HTML."""
    return template("notebook").render(
        study=study,
        verdicts=verdicts_of(study, folder),
        answers=list(answer_findings(study, folder)),
        picture=base64.b64encode(picture).decode(),
        table=Markup(table),
    )
