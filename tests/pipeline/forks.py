"""Steps of a run in processes of their own, which can be killed at a chosen point."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from io import StringIO
from itertools import count
from math import inf
from resource import RLIM_INFINITY, RLIMIT_FSIZE, setrlimit
from unittest import mock

from serpmart import pipeline, publish
from serpmart.base.errors import is_full_disk
from serpmart.cli import main
from serpmart.pipeline.tables import lake_tables
from serpmart.workspace import Workspace
from tests.support import REPOSITORY

_CHANGES = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir", "sqlite3.connect"}


@dataclass(frozen=True)
class Point:
    """How far a process has come: by its CPU time, and by the changes to files that it began."""

    seconds: float = inf
    changes: float = inf


class Fork:
    def __init__(self, step, *arguments, killed_at=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "tests.pipeline.preloaded"])
        self._answers, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(step, arguments, killed_at or Point(), sender))
        with (
            mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(map(str, [REPOSITORY, REPOSITORY / "include"]))),
            sender,
        ):
            self._process.start()
        self.result = self.end = None

    def wait(self):
        """A step that finished has a `result` and an `end`."""
        if not self._answers.poll(600):
            self._process.kill()
            raise TimeoutError
        with self._answers, suppress(EOFError):
            self.result, self.end = self._answers.recv()
        self._process.join()
        assert self._process.exitcode == (0 if self.end else -signal.SIGKILL)
        return self


def command(*arguments, largest_file=RLIM_INFINITY):
    """The exit code and output of `serpmart`."""
    sys.argv, printed = ["serpmart", *map(str, arguments)], StringIO()
    setrlimit(RLIMIT_FSIZE, (largest_file, RLIM_INFINITY))
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            main()
    except SystemExit as ending:
        return ending.code, printed.getvalue()


def ingest(root):
    pipeline.ingest_logs(Workspace.open(root))


def publish_chunk(root, chunk, largest_file=RLIM_INFINITY):
    """False where the disk refused."""
    workspace = Workspace.open(root)
    setrlimit(RLIMIT_FSIZE, (largest_file, RLIM_INFINITY))
    try:
        pipeline.publish_chunk(workspace, chunk)
        publish.refresh(workspace, lake_tables(workspace.settings))
    except Exception as error:
        if not is_full_disk(error):
            raise
        return False
    return True


def _work(step, arguments, killed_at, sender):
    # Whichever takes it first, the kill or the step's end, rules out the other.
    changes, fate = count(), threading.Lock()

    def die():
        if fate.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGKILL)

    def watch_the_clock():
        while time.process_time() < killed_at.seconds:
            time.sleep(0.005)
        die()

    sys.addaudithook(lambda name, _: name in _CHANGES and next(changes) >= killed_at.changes and die())
    if killed_at.seconds < inf:
        threading.Thread(target=watch_the_clock, daemon=True).start()
    result = step(*arguments)
    fate.acquire()
    sender.send((result, Point(time.process_time(), next(changes))))
