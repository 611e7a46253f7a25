"""A workspace's own Airflow: its folder, its secrets and the settings that its processes get."""

import json
import os
import secrets
import subprocess
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

from serpmart.base.errors import SerpmartError
from serpmart.base.resources import shipped
from serpmart.workspace import Workspace

LOOPBACK = "127.0.0.1"
USER = "admin"
_CONFIG = """\
# This workspace's secrets. Further Airflow settings, such as [smtp], can be added here.
[core]
fernet_key = {fernet_key}
parallelism = 4

[api]
secret_key = {secret_key}

[api_auth]
jwt_secret = {jwt_secret}
"""


@dataclass(frozen=True)
class AirflowHome:
    workspace: Workspace
    database: str | None = None  # a SQLAlchemy URL; without one, SQLite in the folder
    host: str = LOOPBACK
    port: int = 8080

    @property
    def folder(self) -> Path:
        return self.workspace.state / "airflow"

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK if self.host == '0.0.0.0' else self.host}:{self.port}"

    @property
    def password_file(self) -> Path:
        return self.folder / "password.json"

    @property
    def password(self) -> str:
        return json.loads(self.password_file.read_text())[USER]

    @contextmanager
    def api(self) -> Iterator[httpx.Client]:
        """A client of the REST API, logged in."""
        with httpx.Client(base_url=f"{self.url}/api/v2", trust_env=False, timeout=60) as client:
            login = client.post(f"{self.url}/auth/token", json={"username": USER, "password": self.password})
            client.headers["Authorization"] = f"Bearer {login.raise_for_status().json()['access_token']}"
            yield client

    def log_file(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def prepare(self) -> None:
        """Generate the secrets on first use, and bring Airflow's database up to date."""
        self.folder.mkdir(exist_ok=True)
        self.folder.chmod(0o700)
        config = _CONFIG.format(
            fernet_key=urlsafe_b64encode(secrets.token_bytes(32)).decode(),
            secret_key=secrets.token_hex(32),
            jwt_secret=secrets.token_hex(64),
        )
        _keep_secret(self.folder / "airflow.cfg", config)
        _keep_secret(self.password_file, json.dumps({USER: secrets.token_urlsafe(16)}))
        self.run("migrate", "db", "migrate")

    def run(self, name: str, *arguments: str) -> None:
        """Run an Airflow command to its end."""
        if self.start(name, *arguments).wait():
            raise self.failure(name)

    def start(self, name: str, *arguments: str, detached: bool = False) -> subprocess.Popen[bytes]:
        """Start an Airflow command that writes to the log of that name. Ctrl-C doesn't reach a detached one."""
        self.log_file(name).write_bytes(b"")
        with self.log_file(name).open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "airflow", *arguments],
                env=self.environment(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=detached,
            )

    def failure(self, name: str) -> SerpmartError:
        last_lines = self.log_file(name).read_text(errors="replace").splitlines()[-5:]
        return SerpmartError("\n".join([f"Airflow's {name} failed. The end of {self.log_file(name)}:", *last_lines]))

    def environment(self) -> dict[str, str]:
        # Settings meant for another Airflow, above all its database, must not reach this one.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW__")}
        # On a busy machine, one process can hold the write lock for longer than SQLite's 5 seconds.
        own_database = f"sqlite:///{quote(str(self.folder))}/airflow.db?timeout=60"
        return inherited | {
            "SERPMART_WORKSPACE": str(self.workspace.root),
            # Tasks talk to the API server, and no proxy should see that.
            "no_proxy": f"{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')},{LOOPBACK}".lstrip(","),
            "AIRFLOW_HOME": str(self.folder),
            "AIRFLOW_CONFIG": str(self.folder / "airflow.cfg"),
            "AIRFLOW__API__ENABLE_SWAGGER_UI": "False",  # it loads scripts from the internet
            "AIRFLOW__API__HOST": self.host,
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "AIRFLOW__CORE__DAGS_FOLDER": str(shipped("dags")),
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",  # the default asks a name server
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.password_file),
            "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "120",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": self.database or own_database,
            # Airflow's own defaults for these two break on a folder with "%" in its name.
            "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(self.folder / "logs"),
            "AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": str(self.folder / "logs" / "dag_processor"),
            "AIRFLOW__LOGGING__COLORED_CONSOLE_LOG": "False",
            "AIRFLOW__LOGGING__NAMESPACE_LEVELS": "great_expectations=WARNING http.access=WARNING",
            "AIRFLOW__SCHEDULER__MP_START_METHOD": "forkserver",
            "AIRFLOW__SCHEDULER__MP_FORKSERVER_PRELOAD": "serpmart.orchestration.preload",
            "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.5",  # waited between any two tasks
        }


def _keep_secret(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    if not path.stat().st_size:
        path.write_text(text)
