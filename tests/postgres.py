"""A real PostgreSQL server on loopback, for one test session. It asks for passwords, as a production one does."""

import secrets
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from tests.ports import reserved_port
from tests.servers import account, server_folder
from tests.support import program


class Postgres:
    def __init__(self, folder):
        self.password = secrets.token_hex(12)
        self.log = folder / "log"
        self._folder = folder
        self._programs = Path(program("initdb")).resolve().parent
        self._names = (f"test_{number}" for number in count())
        self.port = reserved_port()
        self._account = account()
        (folder / "password").write_text(self.password)
        (folder / "password").chmod(0o644)
        login = ("--username=postgres", "--auth=scram-sha-256", "--pwfile=password")
        self._call("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        options += " -c wal_level=logical"
        self._call("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self):
        self._call("pg_ctl", "stop", "--wait", "--mode=fast")

    def url(self, database, user="postgres", password=None):
        return f"postgresql://{user}:{password or self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The superuser's URL of an empty database."""
        import psycopg

        name = next(self._names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as db:
            db.execute(f"create database {name}")
        return self.url(name)

    @contextmanager
    def pooled(self, url):
        """The URL of the same database through PgBouncer in transaction mode. All its clients share one session."""
        import psycopg

        port, database = reserved_port(), url.rpartition("/")[2]
        (self._folder / "users").write_text(f'"postgres" "{self.password}"\n')
        (self._folder / "pgbouncer.ini").write_text(
            f"[databases]\n{database} = host=127.0.0.1 port={self.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        pooled = url.replace(f":{self.port}/", f":{port}/")
        command = [program("pgbouncer"), "--quiet", "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=self._folder, **self._account) as pooler:
            try:
                for _ in range(200):
                    with suppress(psycopg.OperationalError), psycopg.connect(pooled):
                        break
                    time.sleep(0.05)
                yield pooled
            finally:
                pooler.kill()

    def _call(self, name, *arguments):
        command = [self._programs / name, *arguments, f"--pgdata={self._folder / 'data'}"]
        subprocess.run(command, cwd=self._folder, check=True, stdout=subprocess.DEVNULL, **self._account)


@pytest.fixture(scope="session")
def postgres():
    with server_folder("postgres") as folder:
        server = Postgres(folder)
        server.start()
        yield server
        server.stop()
