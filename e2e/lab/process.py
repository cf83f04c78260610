"""Child processes that log to a file, see none of the user's credentials, and die with their parent."""

import os
import random
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from lab.wait import PATIENCE, wait_for

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = "127.0.0.1"

Arguments = Sequence[str | Path]
Environment = Mapping[str, str]

_NOBODY = 65534
_SEARCH_PATH = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{ROOT / '.tools/bin'}"
_INHERITED = ("ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "LD_LIBRARY_PATH", "TMPDIR")

# Below the kernel's ephemeral range, where no outgoing connection can take a port between our choice and its use.
# Each of pytest's parallel workers has a share of its own.
_worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_own_ports = range(20000 + _worker, 32000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
_ports = iter(random.sample(_own_ports, len(_own_ports)))


def free_address() -> str:
    """HOST:PORT on loopback, never the same twice."""
    for port in _ports:
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
        return f"{LOOPBACK}:{port}"
    raise RuntimeError("no free port is left")


def find_program(name: str | Path) -> str:
    found = shutil.which(name, path=_SEARCH_PATH)
    if not found:
        raise FileNotFoundError(f"{name} is missing; `make demo` and `make test` build or fetch what they need")
    return str(found)


def _command(arguments: Arguments, environment: Environment | None) -> list[str]:
    """Each wrapper execs the next, so the child's process id is the program's.

    The environment starts empty, so no KUBECONFIG, home folder or proxy can lead a child out of the lab.
    """
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    variables = {"PATH": _SEARCH_PATH, "HOME": "/nonexistent", "LANG": "C.UTF-8", **inherited, **(environment or {})}
    return [
        *("setpriv", "--pdeathsig", "KILL"),
        *("env", "--ignore-environment", *(f"{name}={value}" for name, value in variables.items())),
        *(find_program(arguments[0]), *map(str, arguments[1:])),
    ]


def as_nobody(folder: Path) -> list[str]:
    """For a server that refuses to be root: gives it the folder, and returns the words to put before its command."""
    if os.geteuid() != 0:
        return []
    os.chown(folder, _NOBODY, _NOBODY)
    # A change of user clears the signal that a parent's death sends.
    return ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", "--pdeathsig=KILL"]


def run(
    arguments: Arguments, *, stdin: str = "", environment: Environment | None = None, status: int | None = 0
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, which must come with `status` unless that is None."""
    done = subprocess.run(
        _command(arguments, environment), input=stdin, capture_output=True, encoding="utf-8", timeout=4 * PATIENCE
    )
    if status is not None and done.returncode != status:
        words = " ".join(map(str, arguments))
        raise AssertionError(f"`{words}` exited {done.returncode}, not {status}:\n{done.stdout}{done.stderr}")
    return done


class Process:
    """A server. Start it from the main thread: the kernel kills it when the thread that started it ends."""

    def __init__(self, arguments: Arguments, log_file: Path, environment: Environment | None = None) -> None:
        self.name = Path(arguments[0]).name
        self.log_file = log_file
        self._command = _command(arguments, environment)
        self.start()

    def start(self) -> None:
        """Also starts it again, with the same arguments, after `stop` or `kill`."""
        with self.log_file.open("ab") as log:
            # In its own session it misses the terminal's Ctrl-C, and is ended in good order by its owner.
            self._child = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def exit_status(self) -> int | None:
        """None while it runs; the negated number of a signal that ended it."""
        return self._child.poll()

    def wait_until(self, what: str, probe: Callable[[], object], patience: float = PATIENCE) -> None:
        """Waits for something that this process brings about, and gives up at once if it exits."""
        try:
            wait_for(f"{self.name} {what}", lambda: self.exit_status is not None or probe(), patience=patience)
            if self.exit_status is not None:
                raise AssertionError(f"waited for {self.name} {what}, but it exited {self.exit_status}")
        except AssertionError as failure:
            raise AssertionError(f"{failure}\nits log ends:\n{self.log_tail()}") from None

    def stop(self, number: signal.Signals = signal.SIGTERM) -> int:
        """Sends the signal and returns the exit status."""
        self._child.send_signal(number)
        try:
            return self._child.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"{self.name} outlived {number.name} by {PATIENCE:g} s:\n{self.log_tail()}") from None

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    def log_tail(self, lines: int = 40) -> str:
        return "\n".join(self.log().splitlines()[-lines:])


class Service(ExitStack):
    """Runs from `with` to its end. If `_start` fails halfway, what it had started is ended."""

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self) -> None:
        raise NotImplementedError
