"""An installed dicesweep does the main job: in an empty folder, from an environment that is not activated."""

import sys

import pytest

from dicesweep.config.load import load_config
from support import ROOT, call

pytestmark = pytest.mark.install


def install_and_run(tmp_path, source):
    environment, folder = tmp_path / "my env", tmp_path / "empty folder"
    folder.mkdir()
    call([sys.executable, "-m", "venv", environment], tmp_path)
    pip = [environment / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-compile"]
    call([*pip, "--constraint", ROOT / "constraints.txt", source], tmp_path)
    dicesweep = environment / "bin" / "dicesweep"
    bare = {"PATH": "/usr/bin:/bin", "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    assert "The report is at" in call([dicesweep, "run"], folder, env=bare)
    plots = sum(len(study.plots) for study in load_config(ROOT / "config" / "config.yaml").studies)
    assert len(list((folder / "results" / "plots").glob("*.png"))) == plots
    call([dicesweep, "init"], folder, env=bare)
    assert "The config is valid: 3 studies" in call([dicesweep, "check"], folder, env=bare)
    call([dicesweep, "init", "--game", "game"], folder, env=bare)
    assert "“Heroes are favoured” holds" in call([dicesweep, "run"], folder / "game", env=bare)
    assert (folder / "game" / "results" / "plots" / "party_fight.png").exists()


def test_from_wheel(tmp_path):
    call([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT], tmp_path)
    install_and_run(tmp_path, next(tmp_path.glob("*.whl")))


def test_from_git(tmp_path):
    install_and_run(tmp_path, f"git+{ROOT.as_uri()}")
