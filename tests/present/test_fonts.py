"""Plots are drawn whatever fonts the machine has."""

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib import font_manager

from support import run_in_process, write_config

CONFIG = """
trials: 0
formats: [png, svg, pdf]
studies:
  s: {model: death_saves, grid: {dc: [9, 10]}, plots: {p: {kind: bar, x: dc, y: dead, title: Attack 🎲 \U00013000}}}
"""


def write_font(path, has_os2_table):
    """Writes a CFF font that draws a square for 🎲 and for a hieroglyph."""
    pen = T2CharStringPen(600, None)
    pen.moveTo((100, 0))
    for corner in [(100, 400), (500, 400), (500, 0)]:
        pen.lineTo(corner)
    pen.closePath()
    glyphs = [".notdef", "square"]
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap({ord("🎲"): "square", 0x13000: "square"})
    font.setupCFF("Squares", {"FullName": "Squares"}, dict.fromkeys(glyphs, pen.getCharString()), {})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (600, 100)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
    if has_os2_table:
        font.setupOS2()
    font.setupPost()
    font.save(path)


@pytest.fixture
def warnings_with(tmp_path, monkeypatch):
    """Draws the plot on a machine that has only matplotlib's own font and this one. Gives the plot's warnings."""

    def draw(font):
        own = [entry for entry in font_manager.fontManager.ttflist if entry.name == "DejaVu Sans"]
        monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
        monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(font)])
        plan = run_in_process(write_config(tmp_path, CONFIG), tmp_path / "out")
        assert {path.name for path in (tmp_path / "out/plots").iterdir()} == {"p.png", "p.svg", "p.pdf"}
        return " ".join(plan.folder.receipt("plot/p").warnings)

    return draw


def test_a_font_that_was_installed_after_matplotlib_is_used(tmp_path, warnings_with):
    write_font(tmp_path / "font.otf", has_os2_table=True)
    assert warnings_with(tmp_path / "font.otf") == ""


def test_a_font_that_matplotlib_cannot_list_is_passed_over(tmp_path, warnings_with):
    write_font(tmp_path / "font.otf", has_os2_table=False)
    assert "shows boxes for" in warnings_with(tmp_path / "font.otf")


def test_a_font_that_is_cut_short_is_passed_over(tmp_path, warnings_with):
    write_font(font := tmp_path / "font.otf", has_os2_table=True)
    font.write_bytes(font.read_bytes()[:200])
    assert "shows boxes for" in warnings_with(font)
