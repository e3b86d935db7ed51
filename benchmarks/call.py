"""The process that is timed: it imports one side's module, and calls its functions.

The file named on the command line holds the module's name and the calls. It is overwritten with the last call's answer
and CPU time. Nothing large may be imported here, as every side would be charged for it.
"""

import pickle
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

MOST_CPU_SECONDS = 120  # another checkout may never finish a rule that today's solves


def main(exchange: Path) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
    module_name, calls = pickle.loads(exchange.read_bytes())
    module = import_module(module_name)
    for function, arguments in calls:
        start = time.process_time()
        answer = getattr(module, function)(**arguments)
        cpu_seconds = time.process_time() - start
    exchange.write_bytes(pickle.dumps((answer, cpu_seconds)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
