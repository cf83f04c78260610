"""A real PostgreSQL on loopback, which asks for passwords."""

import os
import secrets
import shutil
import signal
import tempfile
from pathlib import Path
from urllib.parse import quote

from lab.process import ROOT, Process, Service, as_nobody, free_address, run

PASSWORD = "Hush@4/Now?"
"""Of every ledger's owner. It has the characters that a URL must encode."""

_UNPACKED = ROOT / ".tools/postgresql"


def has_password(text: str) -> bool:
    """In any spelling, or a part of it."""
    return "Hush" in text or "Now?" in text or "Now%3F" in text


def _programs(root: Path) -> Path | None:
    return max((program.parent for program in root.glob("usr/lib/postgresql/*/bin/initdb")), default=None)


class PostgreSQL(Service):
    """The server refuses to be root, so root runs it as nobody."""

    def __init__(self, log_file: Path) -> None:
        super().__init__()
        self.address = free_address()
        self._log_file = log_file
        self._password = secrets.token_hex(16)
        self._administrator = f"postgresql://postgres:{self._password}@{self.address}/postgres"

    def new_ledger(self) -> str:
        """The URL of an empty database, for an owner who has no other rights."""
        name = f"ledger_{secrets.token_hex(4)}"
        self.execute(self._administrator, f"CREATE DATABASE {name} OWNER slark")
        return f"postgresql://slark:{quote(PASSWORD, safe='')}@{self.address}/{name}"

    def execute(self, url: str, sql: str) -> str:
        psql = [str(self._bin / "psql"), "--no-psqlrc", "--tuples-only", "--no-align", f"--command={sql}", url]
        return run(psql, environment=self._environment).stdout.strip()

    def crash(self) -> None:
        """Ends it without a checkpoint, so that it must recover."""
        self._server.stop(signal.SIGQUIT)

    def ensure_running(self) -> None:
        if self._server.exit_status is not None:
            self._server.start()
        ready = [str(self._bin / "pg_isready"), f"--dbname={self._administrator}"]
        self._server.wait_until(
            "to be ready", lambda: run(ready, environment=self._environment, status=None).returncode == 0
        )

    def _find_programs(self, folder: Path) -> None:
        root = Path("/")
        if not _programs(root) and _programs(_UNPACKED):
            # The checkout may be closed to other users.
            root = shutil.copytree(_UNPACKED, folder / "programs", symlinks=True) if os.geteuid() == 0 else _UNPACKED
        found = _programs(root)
        if not found:
            raise FileNotFoundError("PostgreSQL is missing; run scripts/install-tools.sh postgres")
        self._bin = found
        self._environment = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, root.glob("usr/lib/*-linux-gnu")))}

    def _start(self) -> None:
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="postgresql-")))
        self._find_programs(folder)
        launch, data = [*as_nobody(folder), "env", f"--chdir={folder}"], folder / "data"
        (folder / "password").write_text(self._password)
        (folder / "password").chmod(0o644)
        options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
        run([*launch, self._bin / "initdb", *options, data], environment=self._environment)

        host, _, port = self.address.partition(":")
        settings = [f"--listen_addresses={host}", f"--port={port}", "--unix_socket_directories=", "--fsync=off"]
        arguments = [*launch, str(self._bin / "postgres"), "-D", str(data), *settings]
        self._server = Process(arguments, self._log_file, self._environment)
        self.callback(self.crash)
        self.ensure_running()
        self.execute(self._administrator, f"CREATE ROLE slark LOGIN PASSWORD '{PASSWORD}'")
