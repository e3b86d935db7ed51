"""The gallery shows everything, and all that it shows runs through the command."""

import re
import runpy

from dicesweep.config.load import load_config
from dicesweep.config.plots.plot_keys import PLOT
from dicesweep.models import MODEL_NAMES
from present.drawn import check_figures
from support import ROOT, STANDARD, forked

GALLERY = runpy.run_path(str(ROOT / "scripts" / "gallery.py"))


def test_every_example_model_and_kind_of_plot_is_shown(tmp_path):
    linked = re.findall(
        r"examples/(?:slow/)?([\w-]+\.yaml)\)", (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    )
    assert sorted(linked) == sorted(path.name for path in (*GALLERY["EXAMPLES"].glob("*.yaml"), *GALLERY["SLOW"]))
    configs = GALLERY["write_examples"](tmp_path), STANDARD, *GALLERY["SLOW"]
    studies = [study for path in configs for study in load_config(path).studies]
    stems = GALLERY["shown_stems"]()
    shown = [(study, plot) for study in studies for plot in study.plots if plot.stem in stems]
    assert sorted(plot.stem for _, plot in shown) == sorted(path.stem for path in GALLERY["PICTURES"].iterdir())
    assert {study.recipe.model_name for study, _ in shown} == set(MODEL_NAMES)
    assert {plot.kind for _, plot in shown} == set(PLOT["kind"].kind.choices())


def test_each_example_has_its_own_folder_of_results():
    for path in GALLERY["EXAMPLES"].glob("*.yaml"):
        config = load_config(path)
        assert config.output == f"results/{path.stem}"
        assert any(study.plots for study in config.studies)


def test_the_examples_run_through_the_command_and_draw_clean_plots(tmp_path):
    config = GALLERY["write_examples"](tmp_path)
    output = " ".join(forked("dicesweep", ["run", config, "--", "--config", "trials=200"], tmp_path).split())
    assert "warning" not in output
    assert re.search(r"no talent, reliable from pool size 8\b.*reroll 1s, reliable from pool size 7\b", output)
    drawn = {path.stem for path in (tmp_path / "results" / "plots").iterdir()}
    assert drawn == check_figures(config, tmp_path / "results").keys()
