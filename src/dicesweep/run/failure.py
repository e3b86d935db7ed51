"""How a run fails."""

from enum import IntEnum


class ExitStatus(IntEnum):
    """What `dicesweep run` exits with. A command line that makes no sense gives 2, as it does in most programs."""

    DONE = 0
    MISTAKE = 1  # in the config, or anything else that kept the work from being finished
    BROKEN_EXPECTATION = 3
    FAILED_CHECK = 4  # a simulation disagreed with an exact answer


class JobError(Exception):
    """A task failed. The message is complete, and names the place in the config."""

    def __init__(self, message: str, status: ExitStatus = ExitStatus.MISTAKE) -> None:
        super().__init__(message)
        self.status = status
