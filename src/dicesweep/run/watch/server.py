"""Serves the results to this machine's browser, with a script that keeps the report up to date."""

import json
import mimetypes
import shutil
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote

from dicesweep.common.errors import ConfigError
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.tasks import Task
from dicesweep.run.store.layout import REPORT
from dicesweep.run.watch import notices
from dicesweep.run.watch.status import Board

_LOOPBACK = "127.0.0.1"
_STATUS = "status"
_PORTS = range(20_000, 30_000)  # below those that systems lend to outgoing connections
_PORTS_TRIED = 10


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64  # every open tab asks several times a second
    # Without it, a port stays taken for a minute after a stop. On Windows it would let two servers share one.
    allow_reuse_address = sys.platform != "win32"


@contextmanager
def serving(board: Board) -> Iterator[str]:
    """Gives the page's address."""
    with _listening(board) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://{_LOOPBACK}:{server.server_address[1]}/"
        finally:
            server.shutdown()


def _listening(board: Board) -> _Server:
    """The port follows from the config's path, so that an open tab finds `watch` again after a restart."""
    first = zlib.crc32(bytes(board.status.config.resolve()))
    for attempt in range(_PORTS_TRIED):
        with suppress(OSError):
            return _Server((_LOOPBACK, _PORTS[(first + attempt) % len(_PORTS)]), partial(_Request, board))
    try:
        return _Server((_LOOPBACK, 0), partial(_Request, board))  # any free port
    except OSError as error:
        raise ConfigError(f"cannot serve the page: {error.strerror}. Use `dicesweep run` instead.") from None


def _maker_of(name: str, plan: Plan) -> Task | None:
    """Gives the task that writes this table, workbook or plot."""
    if name not in plan.public_files:
        return None
    return next((task for task in plan.results if name in task.possible_files), None)


class _Request(BaseHTTPRequestHandler):
    def __init__(self, board: Board, *arguments: Any) -> None:
        self.board = board
        with suppress(ConnectionError):  # the page was closed
            super().__init__(*arguments)

    def log_message(self, *_: Any) -> None:
        """The terminal is for answers."""

    def do_GET(self) -> None:
        """A path is only ever looked up among the names of the results, never on the disk."""
        port = self.connection.getsockname()[1]
        name = unquote(self.path.partition("?")[0]).removeprefix("/")
        # Another site can point a name of its own at this machine, and would then be allowed to read the answers.
        if self.headers["Host"] not in (f"{_LOOPBACK}:{port}", f"localhost:{port}"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif name in ("", REPORT):
            self._send_text("text/html", notices.page_with_notices(self.board.status))
        elif name == _STATUS:
            self._send_text("application/json", json.dumps(notices.for_open_page(self.board.status)))
        else:
            self._send_file(name)

    def _begin(self, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()

    def _send_text(self, content_type: str, text: str) -> None:
        self._begin(f"{content_type}; charset=utf-8")
        self.wfile.write(text.encode(errors="replace"))

    def _send_file(self, name: str) -> None:
        """A file of an earlier save, or of another config's run, is refused: a download cannot be marked as old."""
        status = self.board.status
        plan = status.plan
        task = _maker_of(name, plan) if plan else None
        if not (plan and task):
            self.send_error(HTTPStatus.NOT_FOUND, explain=f"There is no such result of {status.config}")
        elif status.mistake or not plan.is_current(task):
            explanation = f"This file is not up to date with {status.config}. The report says why"
            self.send_error(HTTPStatus.CONFLICT, "Not up to date", explanation)
        else:
            self._copy(plan.folder.root / name)

    def _copy(self, path: Path) -> None:
        try:
            file = path.open("rb")
        except OSError:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        with file:
            self._begin(mimetypes.guess_type(path.name)[0] or "application/octet-stream")
            shutil.copyfileobj(file, self.wfile)
