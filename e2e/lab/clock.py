"""Times, which the lab keeps as whole seconds since the epoch, and a wall clock that a test can move."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from lab.process import Environment

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def now() -> int:
    return int(time.time())


def hours_ago(count: int) -> int:
    """The start of an hour; 0 is the present one."""
    return now() // HOUR * HOUR - count * HOUR


def rfc3339(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Clock:
    """The wall clock of the processes that are given `environment`. It ticks on from wherever it is set.

    Their monotonic clocks are left alone, so to them a move looks like a machine that woke from sleep. Set it
    within the past day: the lab's certificates are not valid much earlier, and Prometheus refuses future samples.
    """

    def __init__(self, file: Path, moment: int) -> None:
        self._file = file
        self.set(moment)

    def set(self, moment: int) -> None:
        # The file is read at every look at the clock, so it must never be seen half written.
        draft = self._file.with_suffix(".draft")
        draft.write_text(f"{moment - now():+d}\n")
        draft.replace(self._file)

    @property
    def environment(self) -> Environment:
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if not library:
            raise FileNotFoundError("libfaketime is missing; run scripts/install-packages.sh test")
        return {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
            # AddressSanitizer would otherwise refuse to start behind a preloaded library.
            "ASAN_OPTIONS": f"verify_asan_link_order=0:{os.environ.get('ASAN_OPTIONS', '')}",
        }


def remove_clock_leftovers(pid: int) -> None:
    """libfaketime leaves shared memory behind a killed process, and trips over it when the id is used again."""
    for name in (f"faketime_shm_{pid}", f"sem.faketime_sem_{pid}"):
        Path("/dev/shm", name).unlink(missing_ok=True)
