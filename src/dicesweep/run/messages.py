"""What a run tells its user.

Under `dicesweep run`, all that Snakemake prints goes to a log, which nothing parses. What the user should see is also
appended to a file of news, one JSON object a line, which the command reads as it grows.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

NEWS_VARIABLE = "DICESWEEP_NEWS"  # names that file


class News(NamedTuple):
    """A message, how far the run has come, or what it found."""

    message: str = ""
    status: int = 0  # the exit status, if the message says why the run fails
    done: int = 0
    jobs: int = 0
    share_done: float | None = None  # of the solving and simulating
    outlook: str = ""  # that share and the time left, in words
    is_worth_a_line: bool = False  # where lines cannot be rewritten, so that only a few are printed
    heading: str = ""  # of a study, with its `headlines`
    headlines: Sequence[str] = ()
    report: str = ""  # its path, once every result is current
    verdicts: str = ""  # a sentence that counts the expectations, beside the `report`


def message(text: str) -> str:
    """Marks a text as ours, among all that Snakemake prints."""
    return "dicesweep: " + text.replace("\n", "\n  ")


def say(text: str, status: int = 0) -> None:
    """Shows the user a note or a warning or, with a status, why the run fails."""
    print(message(text), file=sys.stderr)
    post(News(message(text), status))


def post(news: News) -> None:
    """Tells `dicesweep run`, if that started this process. A full disk or another machine may have no place for it."""
    if path := os.environ.get(NEWS_VARIABLE):
        with suppress(OSError), Path(path).open("ab", buffering=0) as file:
            file.write(json.dumps(news).encode() + b"\n")


class NewsReader:
    """Reads a file of news while other processes write it."""

    def __init__(self, path: Path) -> None:
        self._path, self._bytes_read = path, 0

    def unread(self) -> Iterator[News]:
        """Gives each whole line that has come since the last call."""
        with self._path.open("rb") as file:
            file.seek(self._bytes_read)
            *lines, _unfinished = file.read().split(b"\n")
        for line in lines:
            self._bytes_read += len(line) + 1
            with suppress(ValueError):  # a full disk cut it short
                yield News(*json.loads(line))
