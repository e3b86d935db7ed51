"""`dicesweep watch`: what it says in the terminal."""

import signal
import threading
import time
import webbrowser
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rich.live import Live

from dicesweep.cli.configs import own_config
from dicesweep.cli.terminal import console, print_headlines
from dicesweep.run.messages import message
from dicesweep.run.workers.parent import Workers, usable_cores

if TYPE_CHECKING:
    from dicesweep.run.watch.status import Progress

_QUIET_SECONDS = 10  # between lines of progress, where one cannot be rewritten


class _Terminal:
    def __init__(self, live: Live) -> None:
        self.live = live
        self._remarks: Sequence[str] = ()
        self._last_said = 0.0

    def _say(self, text: str) -> None:
        self.live.update("", refresh=True)
        self.live.console.print(text, soft_wrap=True)

    def answered(self, heading: str, headlines: list[str]) -> None:
        print_headlines(heading, headlines, self.live.console)

    def remarked(self, lines: Sequence[str]) -> None:
        for line in lines:
            if line not in self._remarks:
                self._say(message(line))
        self._remarks = lines

    def progressed(self, progress: "Progress") -> None:
        if not progress.seconds:
            return
        text = str(progress)
        if self.live.console.is_terminal:
            self.live.update(text, refresh=True)
        elif time.monotonic() - self._last_said >= _QUIET_SECONDS:
            self._last_said = time.monotonic()
            self._say(text)

    def failed(self, problem: str) -> None:
        self._say(f"{message(problem)}\n{time.strftime('%X')} Not up to date. Any earlier report stays as it was.\n")

    def finished(self, seconds: float) -> None:
        self._say(f"{time.strftime('%X')} Up to date, in {seconds:.1f} s.\n")


def watch_config(named: Path | None, open_browser: bool, overrides: Sequence[str] = ()) -> None:
    """Until Ctrl-C."""
    config = own_config(named, "watch")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(Workers(usable_cores() + 1)) as workers:  # the schedule keeps one spare
        workers.start_ahead(1)
        _watch_with(workers, config, open_browser, overrides)


def _watch_with(workers: Workers, config: Path, open_browser: bool, overrides: Sequence[str]) -> None:
    """The libraries are loaded only now, so that the first worker loads its own at the same time."""
    from dicesweep.run.watch.server import serving
    from dicesweep.run.watch.session import Session, first_status
    from dicesweep.run.watch.status import Board

    board = Board(first_status(config, overrides))
    live = Live("", console=console(), auto_refresh=False, transient=True)
    with serving(board) as address, live:
        live.console.print(f"Watching {config}. The report is at {address}\nCtrl-C stops.\n", soft_wrap=True)
        if open_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        Session(workers, board, _Terminal(live), overrides).follow_saves()
