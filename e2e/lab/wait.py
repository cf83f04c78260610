"""Waiting on conditions. A failure says what was awaited and the last value seen."""

import os
import time
from collections.abc import Callable
from pprint import pformat
from typing import TypeVar

T = TypeVar("T")

PATIENCE = float(os.environ.get("PATIENCE", "45"))
"""Seconds. Only a failing test waits this long, so it is generous enough for a loaded machine."""

_POLL_INTERVAL = 0.1


def wait_for(what: str, probe: Callable[[], T], accept: Callable[[T], object] = bool, patience: float = PATIENCE) -> T:
    """Returns the first value of `probe` that `accept` finds true."""
    deadline = time.monotonic() + patience
    while not accept(value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {patience:g} s for {what}; last seen:\n{pformat(value, width=120)}")
        time.sleep(_POLL_INTERVAL)
    return value


def wait_equal(what: str, probe: Callable[[], T], expected: T, patience: float = PATIENCE) -> None:
    wait_for(f"{what} to be {expected!r}", probe, lambda value: value == expected, patience)


def stays_equal(what: str, probe: Callable[[], T], expected: T, seconds: float) -> None:
    """Shows that something does not happen. A slow machine can hide a fault from this, but cannot make it fail."""
    deadline = time.monotonic() + seconds
    while (value := probe()) == expected:
        if time.monotonic() > deadline:
            return
        time.sleep(_POLL_INTERVAL)
    raise AssertionError(f"{what} should have stayed {expected!r}, but became:\n{pformat(value, width=120)}")
