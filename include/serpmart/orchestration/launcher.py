"""Run Airflow's processes until told to stop.

`airflow standalone` is not used: it serves logs on every interface and leaves its password readable to all.
"""

import contextlib
import signal
import socket
import subprocess
import time
from collections.abc import Callable

import httpx
import psutil
from filelock import Timeout

from serpmart.base.errors import UsageError
from serpmart.orchestration import DAG_IDS
from serpmart.orchestration.home import AirflowHome

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 8


def serve(home: AirflowHome, on_ready: Callable[[], None]) -> None:
    lock = home.workspace.lock("airflow")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(f"Airflow is already running for {home.workspace.root}.") from None
    processes: dict[str, subprocess.Popen[bytes]] = {}
    try:
        _refuse_busy_port(home)
        _handle_stop_signals(signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            home.prepare()
            for name in ("api-server", "dag-processor"):
                processes[name] = home.start(name, name, detached=True)
            while not _is_ready(home):
                _pause(home, processes)
            # Last to start and first to stop, because its tasks need the API server.
            processes["scheduler"] = home.start("scheduler", "scheduler", "--skip-serve-logs", detached=True)
            on_ready()
            while True:
                _pause(home, processes)
    finally:
        _handle_stop_signals(signal.SIG_IGN)
        for child in sorted(psutil.Process().children(), key=psutil.Process.create_time, reverse=True):
            _stop(child)
        lock.release()


def _pause(home: AirflowHome, processes: dict[str, subprocess.Popen[bytes]]) -> None:
    time.sleep(1)
    for name, process in processes.items():
        if process.poll() is not None:
            raise home.failure(name)


def _is_ready(home: AirflowHome) -> bool:
    try:
        with home.api() as api:
            # The tasks' API is set up by its first request. On a busy machine, a task would time out meanwhile.
            api.get(f"{home.url}/execution/health")
            dags = api.get("dags").raise_for_status().json()["dags"]
    except httpx.HTTPError:
        return False
    return {dag["dag_id"] for dag in dags} >= DAG_IDS


def _stop(process: psutil.Process) -> None:
    """Ask a process and all that it started to end, and kill those that don't."""
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        for ending in (signal.SIGTERM, signal.SIGKILL):
            for member in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.send_signal(ending)
            _, family = psutil.wait_procs(family, timeout=_GRACE_SECONDS)


def _handle_stop_signals(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handler)


def _refuse_busy_port(home: AirflowHome) -> None:
    try:
        socket.create_server((home.host, home.port)).close()
    except OSError as error:
        raise UsageError(f"Can't listen on {home.host}:{home.port}: {error.strerror}. Try another --port.") from None
