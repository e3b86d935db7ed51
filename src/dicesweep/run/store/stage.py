"""What a task's work is given to write with."""

from pathlib import Path

from dicesweep.run.store.folder import Folder


class Stage:
    """Where a job writes its files until they are all complete."""

    def __init__(self, folder: Folder, staging: Path) -> None:
        self.folder, self.staging = folder, staging
        self.files: dict[str, Path] = {}
        self.warnings: list[str] = []

    def file(self, name: str) -> Path:
        """A temporary path for the result file of this name."""
        return self.files.setdefault(name, self.staging / str(len(self.files)))
