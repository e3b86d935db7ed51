"""Draws again the pictures that the docs show, by running the configs that they come from."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "config" / "examples"
SLOW = sorted(EXAMPLES.glob("slow/*.yaml"))  # the tests read these, but do not run them
PICTURES = ROOT / "docs" / "gallery"


def shown_stems() -> set[str]:
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    return {stem for page in pages for stem in re.findall(r"gallery/(\w+)\.png", page.read_text(encoding="utf-8"))}


def write_examples(folder: Path) -> Path:
    """One config with the studies of every example, and the tutorial's, so that one run serves for them all."""
    studies = [
        path.read_text(encoding="utf-8").partition("\nstudies:\n")[2] for path in sorted(EXAMPLES.glob("*.yaml"))
    ]
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    (plotted,) = (block for block in blocks if "plots:" in block)
    studies.append("  tutorial:\n" + re.sub(r"(?m)^(?=.)", "    ", plotted))
    for sheet in EXAMPLES.glob("*.csv"):
        shutil.copy(sheet, folder)
    config = folder / "examples.yaml"
    config.write_text("studies:\n" + "".join(studies), encoding="utf-8")
    return config


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for config in (write_examples(Path(name)), ROOT / "config" / "config.yaml", *SLOW):
            command = [sys.executable, "-m", "dicesweep", "run", str(config), "--", "--config", f"output={config.stem}"]
            subprocess.run(command, cwd=name, check=True)
        shutil.rmtree(PICTURES, ignore_errors=True)
        PICTURES.mkdir()
        for stem in shown_stems():
            (picture,) = Path(name).glob(f"*/plots/{stem}.png")
            shutil.copy(picture, PICTURES)


if __name__ == "__main__":
    main()
