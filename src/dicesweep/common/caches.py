"""What is slow to make, and the same for every project, is kept between runs in the user's cache folder."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress

from platformdirs import user_cache_path


def kept(name: str, version: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, which must depend on nothing but `version`. With no cache, or a damaged one, it is called."""
    path = user_cache_path("dicesweep") / name
    with suppress(OSError):
        seal, _, content = path.read_bytes().partition(b"\n")
        if seal == _seal(version, content):
            return content
    content = make()
    from dicesweep.common import held_files  # slow to load, and of no use once the cache is filled

    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(_seal(version, content) + b"\n" + content)
        held_files.rename(partial, path)
    return content


def _seal(version: str, content: bytes) -> bytes:
    return hashlib.sha256(version.encode() + b"\n" + content).hexdigest().encode()
