"""In the report, a heatmap with thousands of tiles is one image, which must lie the same way as its axes."""

import io

import pytest
from PIL import Image

from present.test_report import open_alone, report_of

# Only the tiles with a high x and a high y are 1.
CONFIG = """
trials: 0
model: single_roll
grid: {{x: 1..400, y: {rows}}}
measure: {{corner: x > 200 and y > 5}}
plots: {{map: {{kind: heatmap, x: x, y: y, fill: corner}}}}
"""
NAMED = "{" + ", ".join(f"row{number}: {number}" for number in range(1, 11)) + "}"


@pytest.mark.parametrize(("rows", "low", "high"), [("1..10", "2", "8"), (NAMED, "row2", "row8")], ids=["up", "down"])
def test_each_tile_is_beside_its_own_label(browser, tmp_path, rows, low, high):
    """Numbers run up the side, and names run down it."""
    picture = open_alone(browser, report_of(CONFIG.format(rows=rows), tmp_path), tmp_path).locator(".picture").first
    tiles = picture.locator("image")
    pixels, box = Image.open(io.BytesIO(tiles.screenshot())).convert("RGB"), tiles.bounding_box()

    def colour(across, label):
        tick = picture.get_by_text(label, exact=True).bounding_box()
        return pixels.getpixel((int(across * box["width"]), int(tick["y"] + tick["height"] / 2 - box["y"])))

    assert colour(0.25, low) == colour(0.75, low) == colour(0.25, high) != colour(0.75, high)
