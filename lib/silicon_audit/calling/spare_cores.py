"""Other processes read a large study's blocks from its end, and keep them in the store, where the run finds them.

The run takes nothing else from them and never waits for them, so one that fails or is killed costs only time.
They are not started by `multiprocessing`, which would run a user's script again in each.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

ReadShare = Callable[[slice], object]  # reads these blocks of the first stage; it must survive pickling
_MOST_CORES = 4  # each process holds the whole sample
_PROGRAM = "import pickle, sys; sys.path[:] = sys.argv[1:]; pickle.load(sys.stdin.buffer)()"


@contextmanager
def on_spare_cores(read: ReadShare) -> Iterator[None]:
    spare = min(os.process_cpu_count() or 1, _MOST_CORES) - 1
    command, quiet = [sys.executable, "-P", "-c", _PROGRAM, *sys.path], subprocess.DEVNULL
    with ExitStack() as processes:
        for number in range(spare):
            with suppress(OSError, pickle.PicklingError, TypeError), tempfile.TemporaryFile() as task:
                pickle.dump(partial(read, slice(-1 - number, None, -spare)), task)
                task.seek(0)
                process = processes.enter_context(subprocess.Popen(command, stdin=task, stdout=quiet, stderr=quiet))
                processes.callback(process.kill)
        yield
