"""A real PostgreSQL server of the tests' own, on loopback."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil
import psycopg

PASSWORD = "s3cret-of-the-tests"


def find_programs():
    """The folder of initdb and pg_ctl. Debian keeps it off the path."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return next((Path(path).resolve().parent for path in found if path), None)


class Server:
    def __init__(self, programs):
        self._programs, self._numbers = programs, itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="tilmach-postgresql-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(PASSWORD)
        (self._folder / "password").chmod(0o644)
        access = "--username=tilmach", "--pwfile=password", "--auth=scram-sha-256"
        self._run("initdb", "--pgdata=data", "--no-sync", "--encoding=UTF8", "--locale=C", *access)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self._port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\n"
                # A crash of the server alone loses nothing that it has written.
                "fsync = off\n"
                # Defaults that the store must not rely on.
                "synchronous_commit = off\nwal_writer_delay = 10s\n"
                "default_transaction_isolation = serializable\n"
            )
        self.start()
        return self

    def __exit__(self, *error):
        with contextlib.suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self._folder)

    def new_database(self, options=""):
        """Returns its URL."""
        return self._url(self._create("DATABASE", options))

    def new_state(self):
        """The URL of an empty schema, which is much cheaper than a database."""
        return f"{self._url('postgres')}?options=-csearch_path%3D{self._create('SCHEMA')}"

    def start(self):
        self._run("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait")

    def crash(self):
        """Ends it with no checkpoint, as kill -9 would."""
        self._run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")

    @contextlib.contextmanager
    def down(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    @contextlib.contextmanager
    def frozen(self):
        pid = (self._folder / "data" / "postmaster.pid").read_text().split()[0]
        (first := psutil.Process(int(pid))).suspend()
        processes = [first, *first.children()]
        try:
            for process in processes:
                process.suspend()
            yield
        finally:
            for process in processes:
                process.resume()

    def _create(self, kind, options=""):
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE {kind} {name} {options}")
        return name

    def _url(self, database):
        return f"postgresql://tilmach:{PASSWORD}@127.0.0.1:{self._port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True
        )
