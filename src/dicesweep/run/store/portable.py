"""What a system will not take as a file's name. It is found before any job starts."""

import errno
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dicesweep.common.errors import ConfigError, quote
from dicesweep.config.study.study import Study

ON_WINDOWS = sys.platform == "win32"
_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9])(\..*)?", re.IGNORECASE)
_LONGEST_NAME = 255


def device_names(study: Study) -> list[ConfigError]:
    """Names that are fine elsewhere, but that Windows keeps for devices."""
    names = [("study", study.name), *(("plot", plot.stem) for plot in study.plots or ())]
    return [
        ConfigError(f"Windows allows no file named {quote(name)}. Rename the {what}, as in {name}_1.")
        for what, name in names
        if _DEVICE.fullmatch(name)
    ]


def check_paths(root: Path, names: Iterable[str]) -> None:
    """Raise OSError if files with these names could not be made in `root`."""
    if ON_WINDOWS and "%" in str(root):  # no quoting keeps it from cmd.exe
        raise OSError(errno.EINVAL, "Windows would take the % in its name for a variable")
    root = root.absolute()
    for part in root.parts[1:]:
        if (len(part) if ON_WINDOWS else len(os.fsencode(part))) > _LONGEST_NAME:
            raise OSError(errno.ENAMETOOLONG, f"a folder's name may have at most {_LONGEST_NAME} characters")
        if ON_WINDOWS and (_DEVICE.fullmatch(part) or re.search(r'[<>:"|?*]', part)):
            raise OSError(errno.EINVAL, f"Windows allows no folder named {quote(part)}")
    if (excess := len(str(root / max(names, key=len))) - _longest_path()) > 0:
        raise OSError(errno.ENAMETOOLONG, f"paths in it would be {excess:,} characters too long for this system")


def _longest_path() -> int:
    if sys.platform == "win32":
        import winreg

        settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
            if winreg.QueryValueEx(key, "LongPathsEnabled")[0]:
                return 32_000
        return 259
    return os.pathconf("/", "PC_PATH_MAX") - 1


def refuse_open_files(paths: Iterable[Path]) -> None:
    """Windows cannot replace a file that is open, as a workbook so often is."""
    for path in paths if ON_WINDOWS else ():
        try:
            path.open("r+b").close()
        except FileNotFoundError:
            continue
        except PermissionError:
            raise ConfigError(f"{path} is open in another program, or read-only. Close it, and run again.") from None
