"""The binary under test, as a command and as a daemon. $OPERATOR names another, such as a sanitizer build."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from lab import process
from lab.clock import remove_clock_leftovers
from lab.process import ROOT, Environment, Process
from lab.web import fetch

BINARY = Path(os.environ.get("OPERATOR") or ROOT / "build/slark-operator").absolute()

SANITIZED = BINARY.exists() and bool(re.search(rb"__[at]san_init", BINARY.read_bytes()))
"""Such a build reserves terabytes and holds on to freed memory, so its memory can be neither capped nor judged."""

TUNING = {"GLIBC_TUNABLES": "glibc.malloc.tcache_max=128"}
"""As the image sets it."""

Flags = Mapping[str, str | Path | None]
"""Flags by their names with underscores, as in {"settle_delay": "5m"}. None leaves one out."""

_SANITIZER_REPORT = re.compile(r"^.*(\w+Sanitizer:|: runtime error: )", re.MULTILINE)


def flag_words(flags: Flags) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None]


def _refuse_sanitizer_report(log: str) -> None:
    if found := _SANITIZER_REPORT.search(log):
        raise AssertionError(f"a sanitizer found a fault in the operator:\n{log[found.start() :][:8000]}")


def command(
    *arguments: str | Path, status: int = 0, stdin: str = "", environment: Environment | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command that ends by itself, which it must do with `status`."""
    done = process.run([BINARY, *arguments], stdin=stdin, environment={**TUNING, **(environment or {})}, status=status)
    _refuse_sanitizer_report(done.stderr)
    return done


def report_rows(ledger: Path | str, *arguments: str) -> list[dict[str, str]]:
    return list(json.loads(command("report", "--ledger", ledger, *arguments, "-o", "json").stdout))


class Operator(Process):
    """`slark-operator run`."""

    def __init__(self, flags: Flags, log_file: Path, environment: Environment) -> None:
        address = process.free_address()
        self.url = f"http://{address}"
        super().__init__(
            [BINARY, "run", f"--listen={address}", *flag_words(flags)], log_file, {**TUNING, **environment}
        )

    def start(self) -> None:
        self._ended_on_purpose = False
        super().start()

    def probe(self, path: str) -> int:
        """The HTTP status, or 0 when nothing answers."""
        return fetch(self.url + path).status

    def wait_ready(self) -> None:
        self.wait_until("to be ready", lambda: self.probe("/readyz") == 200)

    def wait_log(self, pattern: str) -> None:
        self.wait_until(f"to log /{pattern}/", lambda: re.search(pattern, self.log()))

    def stop(self, number: signal.Signals = signal.SIGTERM) -> int:
        self._ended_on_purpose = True
        return super().stop(number)

    def kill(self) -> None:
        self._ended_on_purpose = True
        super().kill()

    def check_alive(self) -> None:
        """Fails if it has ended without being told to."""
        if self.exit_status is not None and not self._ended_on_purpose:
            _refuse_sanitizer_report(self.log())
            raise AssertionError(f"the operator ended with status {self.exit_status}:\n{self.log_tail()}")

    def finish(self) -> None:
        """Ends it, and fails unless its whole life was clean. A leak shows only in an orderly exit."""
        try:
            self.check_alive()
            status = self.stop() if self.exit_status is None else 0
            _refuse_sanitizer_report(self.log())
            if status != 0:
                raise AssertionError(f"the operator answered SIGTERM with status {status}:\n{self.log_tail()}")
        finally:
            self.kill()
            remove_clock_leftovers(self.pid)
