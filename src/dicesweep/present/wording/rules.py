"""A study's rules, one to a line. The config's comments are the author's own, so they are left out."""

from typing import NamedTuple

from dicesweep.config.study.study import Study
from dicesweep.language.rules.listing import spelled_out


class Paragraph(NamedTuple):
    text: str
    lines: list[str]
    is_of_definitions: bool = False  # which many studies may share


def rules(study: Study) -> list[Paragraph]:
    paragraphs = []
    derived = spelled_out("Worked out from the results:", study.derived_entries)
    for rule in [*study.recipe.model.rules(), *derived]:
        if isinstance(rule, str):
            paragraphs.append(Paragraph(rule, []))
        else:
            lines = [rule.line(name, expression) for name, expression in rule.entries]
            paragraphs.append(Paragraph(rule.intro.rstrip(":,") + ":", lines, rule.link == "means"))
    return paragraphs + [Paragraph(remark.replace("`", ""), []) for remark in study.recipe.model.remarks]
