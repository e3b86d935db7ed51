"""A study's rules, one to a line, with the comments that its config has beside them."""

from typing import NamedTuple

from dicesweep.config.study.comments import rule_key
from dicesweep.config.study.study import Study
from dicesweep.language.rules.listing import spelled_out


class RuleLine(NamedTuple):
    text: str
    comment: str


class Paragraph(NamedTuple):
    text: str
    lines: list[RuleLine]


def rules(study: Study) -> list[Paragraph]:
    paragraphs = []
    derived = spelled_out("Worked out from the results:", study.derived_entries)
    for rule in [*study.recipe.model.rules(), *derived]:
        if isinstance(rule, str):
            paragraphs.append(Paragraph(rule, []))
            continue
        lines = [
            RuleLine(rule.line(name, expression), study.comments.get(rule_key(name, str(expression)), ""))
            for name, expression in rule.entries
        ]
        paragraphs.append(Paragraph(rule.intro.rstrip(":,") + ":", lines))
    return paragraphs + [Paragraph(remark.replace("`", ""), []) for remark in study.recipe.model.remarks]
