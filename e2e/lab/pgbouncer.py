"""A real PgBouncer on loopback, in transaction mode, which can be pointed at another database under its clients."""

import re
import secrets
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote, urlsplit

from lab.postgresql import PASSWORD, PostgreSQL
from lab.process import ROOT, Process, Service, as_nobody, find_program, free_address

_UNPACKED = ROOT / ".tools/pgbouncer"


class PgBouncer(Service):
    """Serves the ledger at `target` as `url`. It refuses to be root, so root runs it as nobody."""

    def __init__(self, postgresql: PostgreSQL, target: str, log_file: Path) -> None:
        super().__init__()
        self._address = free_address()
        self.url = f"postgresql://slark:{quote(PASSWORD, safe='')}@{self._address}/ledger"
        self.target = target
        self._postgresql = postgresql
        self._log_file = log_file
        self._password = secrets.token_hex(16)

    def point_at(self, target: str) -> None:
        """A failover: every transaction from now on goes to `target`, and no client is disconnected."""
        self.target = target
        self._configure()
        self._console("RELOAD")
        self._console("WAIT_CLOSE ledger")

    def clients(self) -> set[str]:
        """HOST:PORT of each connection to `url`."""
        found = re.findall(r"^C\|slark\|ledger\|.*?\|([\d.]+)\|(\d+)\|", self._console("SHOW CLIENTS"), re.MULTILINE)
        return {f"{host}:{port}" for host, port in found}

    def why_closed(self, client: str) -> str:
        """In the words of the log; empty while the connection is open."""
        return self._server.log().partition(f"@{client} closing because: ")[2].partition(" (age=")[0]

    def _console(self, command: str) -> str:
        return self._postgresql.execute(f"postgresql://admin:{self._password}@{self._address}/pgbouncer", command)

    def _configure(self) -> None:
        target = urlsplit(self.target)
        host, _, port = self._address.partition(":")
        settings = {
            "listen_addr": host,
            "listen_port": port,
            "unix_socket_dir": "",
            "pool_mode": "transaction",
            "auth_type": "scram-sha-256",
            "auth_file": self._folder / "users",
            "admin_users": "admin",
            # Each transaction meets a session that has forgotten the last, as it may in a busy pool.
            "server_reset_query_always": 1,
        }
        database = f"ledger = host={target.hostname} port={target.port} dbname={target.path[1:]}"
        lines = ["[databases]", database, "[pgbouncer]", *(f"{name} = {value}" for name, value in settings.items())]
        self._write("pgbouncer.ini", lines)

    def _write(self, name: str, lines: list[str]) -> None:
        (self._folder / name).write_text("\n".join([*lines, ""]))
        (self._folder / name).chmod(0o644)

    def _start(self) -> None:
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pgbouncer-")))
        # Copies, because the checkout may be closed to other users.
        program = shutil.copy(find_program("pgbouncer"), self._folder)
        for library in _UNPACKED.glob("**/*-linux-gnu/*.so*"):
            shutil.copy(library, self._folder)
        self._write("users", [f'"slark" "{PASSWORD}"', f'"admin" "{self._password}"'])
        self._configure()
        arguments = [*as_nobody(self._folder), program, self._folder / "pgbouncer.ini"]
        self._server = Process(arguments, self._log_file, {"LD_LIBRARY_PATH": str(self._folder)})
        self.callback(self._server.kill)
        self._server.wait_until("to listen", lambda: "process up" in self._server.log())
