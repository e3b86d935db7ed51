"""One `dicesweep diff`, from the command's arguments to its files."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import listed
from dicesweep.config.load import load_config
from dicesweep.config.sharing.assemble import name_of_lone_study
from dicesweep.config.sharing.overrides import as_assignments
from dicesweep.config.study.study import Config, Study
from dicesweep.present.changes.review import Review, review_of
from dicesweep.present.changes.texts import as_markdown
from dicesweep.results.changes.compare import Changes, Versions, compare
from dicesweep.results.changes.stored import StudyTables
from dicesweep.results.changes.table import SCHEMA, TEXT_COLUMNS, changes_rows
from dicesweep.results.tables.export import write_table
from dicesweep.run.diff.tables import TableMaker, is_unchanged
from dicesweep.run.diff.versions import OldVersion, old_version


class Diff(NamedTuple):
    changes: Changes
    title: str

    @property
    def review(self) -> Review:
        return review_of(self.changes)


@contextmanager
def diff_of(
    path: Path, against: str | None, overrides: Sequence[str], on_progress: Callable[[int, int], None]
) -> Iterator[Diff]:
    """Compares a config with an old version. The tables behind the diff last until the end of the `with`."""
    config = load_config(path, overrides)
    with tempfile.TemporaryDirectory(prefix="dicesweep-", ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary).resolve()
        old = old_version(path, against, bool(overrides), mirror=scratch / "git")
        old_names = old_names_of(old, config)
        maker = TableMaker([config.output, *([old.config.output] if old.config else [])], scratch)
        wanted = [(study, _folders(study, old, old_names.get(study.name), maker)) for study in config.studies]
        maker.make(on_progress)
        versions = (
            Versions(study, *(StudyTables.in_folder(folder) if folder else None for folder in folders))
            for study, folders in wanted
        )
        setting = f" with {listed(as_assignments(overrides))}" if overrides else ""
        yield Diff(compare(versions, list(old_names)), f"{config.title or path}{setting}, compared with {old.name}")


def old_names_of(old: OldVersion, config: Config) -> dict[str, str]:
    """Gives the name of each old study, by the name that it would have now.

    A file that is just one study names it after itself. So a copy of that file has the same study, by another name.
    """
    if old.config and len(old.studies) == len(config.studies) == 1:
        (was,), (now,) = old.config.studies, config.studies
        if all(study.name == name_of_lone_study(Path(study.place.file)) for study in (was, now)):
            return {now.name: was.name}
    return {name: name for name in old.studies}


def _folders(study: Study, old: OldVersion, old_name: str | None, maker: TableMaker) -> tuple[Path | None, Path | None]:
    """Gives the folders of a study's tables before and after, or None for those that are not needed."""
    if old_name is None:
        return None, maker.want(study, "after", ConfigError) if study.expectations else None
    if not old.config:
        return old.folders[old_name], maker.want(study, "after", ConfigError)
    was = next(one for one in old.config.studies if one.name == old_name)
    if is_unchanged(was, study):
        return None, None
    after = maker.want(study, "after", ConfigError)  # first, so that a mistake in both is not blamed on the old one
    return maker.want(was, "before", old.mistake), after


def write_files(diff: Diff, folder: Path) -> None:
    """Writes `changes.parquet`, `changes.csv`, `diff.md` and `diff.html`."""
    from dicesweep.present.changes.page import diff_page  # slow to load

    page = diff_page(diff.title, diff.changes)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "changes.csv").unlink(missing_ok=True)  # a very long table gets none, and an old one would mislead
        write_table(changes_rows(diff.changes), SCHEMA, TEXT_COLUMNS, lambda ending: folder / f"changes.{ending}")
        (folder / "diff.md").write_text(as_markdown(diff.title, diff.review), encoding="utf-8")
        (folder / "diff.html").write_text(page, encoding="utf-8")
    except OSError as error:
        raise ConfigError(f"cannot write to {folder}: {error.strerror or error}. Give --out another folder.") from None
