"""What is kept in the user's cache folder only saves time."""

import pytest

from dicesweep.common import caches
from support import DICESWEEP, call, write_config


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(caches, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "dicesweep"


def test_it_is_made_once_for_each_version(folder):
    assert caches.kept("thing", "1", lambda: b"first\nmaking") == b"first\nmaking"
    assert caches.kept("thing", "1", lambda: b"second") == b"first\nmaking"
    assert caches.kept("thing", "2", lambda: b"third") == b"third"
    assert [path.name for path in folder.iterdir()] == ["thing"]


@pytest.mark.parametrize("damage", [lambda old: old[:-1], lambda old: b"", lambda old: old.replace(b"first", b"worst")])
def test_a_damaged_one_is_made_again(folder, damage):
    caches.kept("thing", "1", lambda: b"first")
    (folder / "thing").write_bytes(damage((folder / "thing").read_bytes()))
    assert caches.kept("thing", "1", lambda: b"second") == b"second"


def test_a_folder_that_cannot_be_written_does_no_harm(folder):
    folder.write_text("in the way")
    assert [caches.kept("thing", "1", lambda: b"made") for _ in range(2)] == [b"made"] * 2


def test_a_run_needs_no_cache_folder(tmp_path):
    """A file is in the folder's way, since root could write to one that is read-only."""
    (cache := tmp_path / "cache").write_text("in the way")
    config = write_config(tmp_path, "{trials: 0, model: death_saves, grid: {dc: [9, 10]}}")
    table = "results/tables/config/summary.csv"
    call([*DICESWEEP, "run", config, "--", table], tmp_path, env={"XDG_CACHE_HOME": str(cache)})
    assert "0.595125" in (tmp_path / table).read_text()
