"""What is kept in the user's cache folder only saves time."""

import pytest

from dicesweep import caches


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
