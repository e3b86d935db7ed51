"""Rewrites the editors' schema, and the reference tables in the docs, from the declarations in the source."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dicesweep import sweep
from dicesweep.common.writing import amount, listed, percent
from dicesweep.config import keys
from dicesweep.config.plots.plot_keys import PLOT
from dicesweep.config.schema import json_schema
from dicesweep.language.functions import GENERATORS, SIGNATURES
from dicesweep.language.resolve import shape_of
from dicesweep.language.syntax.parser import parse
from dicesweep.models import MODEL_NAMES, model_class

ROOT = Path(__file__).parents[1]
GIVES = {"chance": "chance", "number": "mean and variable", "mean": "mean", "round": "variable"}


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    escaped = ([cell.replace("|", r"\|") for cell in row] for row in [headings, ["---"] * len(headings), *rows])
    return "".join(f"| {' | '.join(row)} |\n" for row in escaped)


def key_table(declared: Mapping[str, keys.Key]) -> str:
    def default(key: keys.Key) -> str:
        return "" if key.default in (None, "") else f"`{json.dumps(key.default).replace(chr(34), '')}`"

    rows = [
        [f"`{name}`", key.kind.describe() if key.kind else "", default(key), key.help] for name, key in declared.items()
    ]
    if any(key.kind for key in declared.values()):
        return table(["key", "takes", "default", "meaning"], rows)
    return table(["key", "meaning"], ([row[0], row[-1]] for row in rows))


def built_in_section(name: str) -> str:
    model = model_class(name)
    parameters = ([f"`{p.name}`", p.kind.describe(), p.default_words, p.help] for p in model.parameters)
    outputs = ([f"`{output.name}`", GIVES[output.kind], output.help] for output in model.outputs)
    tables = (
        table(["parameter", "takes", "default", "meaning"], parameters),
        table(["output", "gives", "meaning"], outputs),
    )
    return "\n".join([f"### `{name}`\n", f"{model.summary}\n", *tables])


def rules_section(name: str, above: Mapping[str, str]) -> str:
    """Gives a model's keys, without repeating what the section `above` says of them."""
    model, rows = model_class(name), []
    for key, text in model.sections.items():
        sentences, said = re.split(r"(?<=\.) ", text), above.get(key, "")
        if not said.startswith(sentences[0]):
            rows.append([f"`{key}`", text])
        elif text != said:
            rows.append([f"`{key}`", " ".join(["As above.", *(part for part in sentences if part not in said)])])
    same = [f"`{key}`" for key, text in model.sections.items() if text == above.get(key)]
    summary = f"{model.summary} It takes {listed(same)} as above." if same else model.summary
    return "\n".join([f"### `{name}`\n", f"{summary}\n", table(["study key", "meaning"], rows)])


def function_table() -> str:
    def worked_out(example: str) -> list[str]:
        if not example:
            return ["", ""]
        (mean,) = sweep({"model": "single_roll", "measure": {"result": example}}).summary["exact"]
        return [f"`{example}`", percent(mean) if shape_of(parse(example)).yes_no else amount(mean)]

    rows = (
        [f"`{re.sub(r'[)](?: or|,) (?=[a-z_]+[(])', ')`, `', s.usage)}`", s.meaning, *worked_out(s.example)]
        for s in (*SIGNATURES.values(), *GENERATORS.values())
    )
    return table(["write", "for", "example", "gives"], rows)


def generated_files() -> dict[Path, str]:
    parts = {
        "top": key_table(keys.TOP),
        "study": key_table(keys.STUDY),
        "find": key_table(keys.FIND),
        "functions": function_table(),
        "plot": key_table(PLOT),
        "sheet": key_table(keys.SHEET),
        "rules": f"{rules_section('single_roll', {})}\n{rules_section('chain', model_class('single_roll').sections)}",
        "models": "\n".join(built_in_section(name) for name in MODEL_NAMES if model_class(name).is_built_in()),
    }
    pages = [ROOT / "config" / "README.md", ROOT / "docs" / "language.md"]
    marked = re.compile(r"(<!-- make reference: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return {
        **{page: marked.sub(lambda m: f"{m[1]}\n{parts[m[2]]}\n{m[3]}", page.read_text("utf-8")) for page in pages},
        ROOT / "workflow" / "schemas" / "config.schema.json": json.dumps(json_schema(), indent=1, ensure_ascii=False)
        + "\n",
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
