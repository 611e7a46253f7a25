"""A real MariaDB server on loopback, for one test session."""

import secrets
import subprocess
from contextlib import suppress
from itertools import count

import pytest

from tests.ports import reserved_port
from tests.servers import account, running, server_folder
from tests.support import program

_SMALL = ("--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=0")


class MariaDB:
    def __init__(self):
        self.port, self.password = reserved_port(), secrets.token_hex(12)
        self._names = (f"test_{number}" for number in count())

    def connect(self, database=None):
        import pymysql

        login = {"user": "tester", "password": self.password, "database": database}
        return pymysql.connect(host="127.0.0.1", port=self.port, autocommit=True, **login)

    def is_ready(self):
        import pymysql

        with suppress(pymysql.OperationalError), self.connect():
            return True

    def new_database(self):
        """The URL of an empty database."""
        with self.connect() as db:
            db.cursor().execute(f"create database {(name := next(self._names))} character set utf8mb4")
        return f"mysql://tester:{self.password}@127.0.0.1:{self.port}/{name}"


@pytest.fixture(scope="session")
def mariadb():
    server = MariaDB()
    with server_folder("mariadb") as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", *_SMALL, "--skip-name-resolve"]
        install = [program("mariadb-install-db"), *options, "--skip-test-db"]
        subprocess.run(install, cwd=folder, check=True, capture_output=True, **account())
        (folder / "start.sql").write_text(f"grant all on *.* to tester@'127.0.0.1' identified by '{server.password}';")
        options += ["--bind-address=127.0.0.1", f"--port={server.port}", f"--socket={folder}/socket"]
        options += [f"--init-file={folder}/start.sql", "--character-set-server=utf8mb4"]
        with running([program("mariadbd"), *options], folder, server.is_ready):
            yield server
