"""A process that executes one task after another, so that the libraries load once. `parent.py` is its other end."""

import os
import pickle
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import BinaryIO

from dicesweep.run.snakemake.script import prepare_process


def _own_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Takes over the standard input and output, so that nothing that a library prints can pass for an answer."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, answers


def _listen(requests: BinaryIO, waiting: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent dies, however it dies. This process then ends too, even part way through."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            waiting.put(pickle.load(requests))
    os._exit(0)


def _problem_with(request: bytes) -> str | None:
    from dicesweep.run.store.stage import JobError
    from dicesweep.run.workers.execute import execute

    working_folder, task, folder = pickle.loads(request)
    os.chdir(working_folder)
    try:
        execute(task, folder)
    except JobError as error:
        return str(error)
    return None


def serve(load_ahead: Sequence[str]) -> None:
    """The modules of `load_ahead` are loaded while there is no task."""
    requests, answers = _own_pipes()
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    prepare_process()
    import_module("dicesweep.run.workers.execute")
    to_load = list(load_ahead)
    answer: int | str | None = os.getpid()  # the first says that this process is ready, and which it is
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            while to_load and waiting.empty():
                import_module(to_load.pop(0))
            answer = _problem_with(waiting.get())
    os._exit(0)


if __name__ == "__main__":
    serve(load_ahead=sys.argv[1:])
