"""Timing a whole process."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak, of the process and its children together
    printed: str | None  # None where it was stopped


def measure(command: Sequence[str | Path], patience: float = float("inf")) -> Usage:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start, peak, sampled, is_stopped = time.perf_counter(), 0, 0.0, False
        with psutil.Popen(command, stdout=out, stderr=errors) as process:
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                time.sleep(0.005)
                if (elapsed := time.perf_counter() - start) > sampled + 0.5:
                    sampled = elapsed
                    with suppress(psutil.Error):
                        peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
                if is_stopped := elapsed > patience:
                    process.kill()
            seconds = time.perf_counter() - start
        _, status, usage = ended
        out.seek(0)
        errors.seek(0)
        if status and not is_stopped:
            raise subprocess.SubprocessError(f"{command} failed:\n{out.read()}{errors.read()}")
        megabytes = max(peak, usage.ru_maxrss * 1024) / 1e6
        return Usage(seconds, usage.ru_utime + usage.ru_stime, megabytes, None if is_stopped else out.read())
