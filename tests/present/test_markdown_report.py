"""report.md, as a Markdown parser reads it."""

import json
import re
import shutil
from html import unescape

import pytest
from markdown_it import MarkdownIt

from dicesweep import ConfigError
from dicesweep.config.load import load_config
from dicesweep.run.plan.plan import Plan
from support import carry_out, write_config

AWKWARD = "1. *a* | <b>_x_</b> [y](z) `c` \\ &amp; # ~~d~~"


def report_of(tmp_path, config):
    """The report as HTML, and the plan."""
    plan = Plan(load_config(write_config(tmp_path, config), [f"output={tmp_path / 'out'}", "formats=md,svg"]))
    carry_out(plan, skipped=("plot", "report", "finish"))
    text = (tmp_path / "out" / "report.md").read_text(encoding="utf-8")
    return MarkdownIt().enable(["table", "strikethrough"]).render(text), plan


def tables_in(html):
    return [
        [list(map(unescape, re.findall(r"<t[hd]\b[^>]*>(.*?)</t", row))) for row in table.split("<tr>")[1:]]
        for table in html.split("<table>")[1:]
    ]


def test_verdicts_lead_and_small_studies_are_tables(tmp_path):
    html, plan = report_of(
        tmp_path,
        """
        trials: 0
        studies:
          check:
            model: single_roll
            grid: {DC: 1..20, bonus: [0, 5]}
            measure: {success: d20 + bonus >= DC}
            find: {even_at: {vary: DC, closest: {success: 50%}}}
            expect: {possible: success > 0, likely: success >= 10%}
          one: {model: single_roll, measure: {total: 2d2}}
          large: {model: single_roll, grid: {n: 1..201}, measure: {x: d2 + n}}
        """,
    )
    order = ["“Likely” is broken in 1 of 40", "5.0 points under 10%", "“Possible” holds", "<h2>", "even at DC 16"]
    assert sorted(order, key=html.index) == order
    check, mean, values = tables_in(html)
    assert check == [
        ["DC \\ Bonus", "0", "5"],
        *([str(dc), *(f"{n}.0%" if n < 100 else "100%" for n in (105 - 5 * dc, 130 - 5 * dc))] for dc in range(1, 21)),
    ]
    assert (mean[1], values[1:]) == (
        ["3.00"],
        [["2", "25.0%", "100%"], ["3", "50.0%", "75.0%"], ["4", "25.0%", "25.0%"]],
    )
    links = set(re.findall(r'href="(.*?)"', html))
    assert links == {name for name in plan.public_files if name.endswith((".svg", "large/summary.csv"))}


def test_a_long_table_of_three_axes_has_one_across(tmp_path):
    html, _ = report_of(tmp_path, "{model: single_roll, grid: {a: 1..2, b: 1..3, c: 1..3}, measure: {x: a * b + c}}")
    (table,) = tables_in(html)
    assert (len(table), table[0], table[-1]) == (7, ["a", "b \\ c", "1", "2", "3"], ["2", "3", "7.00", "8.00", "9.00"])


def test_a_users_text_stays_text(tmp_path):
    study = {
        "model": "single_roll",
        "title": AWKWARD,
        "notes": AWKWARD,
        "grid": {"die": {AWKWARD: "d4", "- plain": "d6"}},
        "measure": {"x": "die"},
        "find": {AWKWARD: {"vary": "die", "lowest": "x"}},
        "expect": {AWKWARD: "x * 2 * 1 > 9"},
        "plots": {"p": {"kind": "bar", "x": "die", "y": "x", "title": AWKWARD}},
    }
    html, _ = report_of(
        tmp_path, json.dumps({"title": AWKWARD, "notes": AWKWARD, "trials": 0, "studies": {"s": study}})
    )
    ours = {"h1", "h2", "h3", "p", "ul", "li", "strong", "a", "table", "thead", "tbody", "tr", "th", "td"}
    assert (set(re.findall(r"<(\w+)", html)), html.count("<a "), html.count("<ul>")) == (ours, 1, 4)
    assert f"<h1>{AWKWARD}</h1>" in unescape(html)
    assert tables_in(html)[0][1:] == [[AWKWARD, "2.50"], ["- plain", "3.50"]]


def test_our_files_are_known_without_receipts_and_the_users_own_is_never_replaced(tmp_path):
    config = "{model: single_roll, trials: 0, measure: {x: d4}, expect: {some: x > 0}}"
    report_of(tmp_path, config)
    shutil.rmtree(tmp_path / "out" / ".dicesweep")
    report_of(tmp_path, config)
    shutil.rmtree(tmp_path / "out" / ".dicesweep")
    (tmp_path / "out" / "report.md").write_text("# My notes")
    with pytest.raises(ConfigError, match=r"report\.md is in the way"):
        report_of(tmp_path, config)
