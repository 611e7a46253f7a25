"""A running `serpmart airflow`, and its REST API."""

import json
import signal
import subprocess
import time

import httpx
import psutil

# Only a hang should run into it, however slow and busy the machine is.
PATIENCE_SECONDS = 600


def eventually(look):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, f"nothing came in {PATIENCE_SECONDS} s"
        time.sleep(2)
    return found


class Server:
    """Entering starts the command and waits for it to say that it is ready. `client` is logged in, `stranger` not."""

    def __init__(self, root, port, command, **options):
        self.home = root / ".serpmart" / "airflow"
        self.url = f"http://127.0.0.1:{port}"
        self.port = port
        self._command, self._options = command, options

    def __enter__(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True, **self._options)
        try:
            self.greeting = ""
            while "Ctrl-C" not in self.greeting:
                line = self.process.stdout.readline()
                assert line, f"Airflow didn't start: {self.greeting}"
                self.greeting += line
            self.password = json.loads((self.home / "password.json").read_text())["admin"]
            self.client, self.stranger = (
                httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE_SECONDS) for _ in range(2)
            )
            token = self.call("POST", "/auth/token", username="admin", password=self.password)["access_token"]
            self.client.headers["Authorization"] = f"Bearer {token}"
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stranger.close()
        self.stop()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(PATIENCE_SECONDS)
        self.process.stdout.close()
        return self.process.returncode

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def call(self, method, path, **body):
        response = self.client.request(method, path if path.startswith("/") else f"/api/v2/{path}", json=body or None)
        assert response.is_success, response.text
        return response.json()

    def runs(self, dag, kind):
        return [run for run in self.call("GET", f"dags/{dag}/dagRuns")["dag_runs"] if run["run_type"] == kind]

    def ended_runs(self, dag, kind, count):
        """The state of each run of that kind by its id, once `count` of them have ended."""

        def look():
            ended = [run for run in self.runs(dag, kind) if run["state"] in ("success", "failed")]
            return len(ended) >= count and {run["dag_run_id"]: run["state"] for run in ended}

        return eventually(look)

    def tasks(self, dag, run_id):
        found = self.call("GET", f"dags/{dag}/dagRuns/{run_id}/taskInstances")["task_instances"]
        return {task["task_id"]: task for task in found}

    def log(self, run_id, task):
        files = (self.home / "logs").glob(f"dag_id=*/run_id={run_id}/task_id={task}/**/*.log")
        return "".join(file.read_text() for file in files)
