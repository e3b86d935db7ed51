"""A worker: a process that executes one task after another, so that libraries load once. `parent.py` starts it."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

from dicesweep.common.garbage import collect_garbage_seldom
from dicesweep.run.failure import JobError

LOAD_ALL = "--load-all"  # the argument for a worker that is started before it is needed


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


def serve() -> None:
    """Answers first with this process's id, to say that it is ready, and then with each task's JobError or None."""
    requests, answers = _own_pipes()
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    collect_garbage_seldom()
    from dicesweep.run.workers.execute import execute

    if LOAD_ALL in sys.argv:
        from dicesweep.present.page import page  # noqa: F401
        from dicesweep.present.paper import save  # noqa: F401

    answer: int | JobError | None = os.getpid()
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            working_folder, task, folder = pickle.loads(waiting.get())
            os.chdir(working_folder)
            try:
                execute(task, folder)
                answer = None
            except JobError as error:
                answer = JobError(str(error), error.status)  # the first one's traceback holds the task's arrays
    os._exit(0)


if __name__ == "__main__":
    serve()
