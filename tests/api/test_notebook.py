"""The docs' notebook runs in a real kernel, and shows what it says that it does."""

import nbformat
from nbclient import NotebookClient

from support import ROOT


def test_the_notebook_shows_a_study_the_diff_and_a_plot(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "docs" / "lanternfall.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT / "docs"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    studies, damage, changes, duels, plot = (output["data"] for output in outputs if "data" in output)
    assert "'duel'" in studies["text/plain"]
    assert "<img" in damage["text/html"]
    assert "<td>Warden</td>" in damage["text/html"]
    assert "class=Warden, level=1" in changes["text/html"]
    assert "<td>win</td>" in duels["text/html"]
    assert "image/png" in plot
