"""What a benchmark finds, and the instruments that it uses."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lab.api import Object
from lab.clock import HOUR, MINUTE, hours_ago, now
from lab.operator import BINARY, TUNING, Operator
from lab.scenario import Lab

RUNS = 5
PAIRS = 15
"""Of a run and its baseline. Prometheus's own time for one query varies by a factor of two."""


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    target: float | None = None

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value > self.target

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"at most {self.target:<6.4g} {'MISSED' if self.missed else 'ok'}"
        return f"{self.what:<62}{self.value:9.2f} {self.unit:<6}{verdict}".rstrip()


def stay_within_the_hour(minutes: int) -> None:
    """An hour that ends in mid-run would be billed too, so this waits for the next if too little is left."""
    if (left := hours_ago(-1) - now()) < minutes * MINUTE:
        print(f"waiting {left:.0f} s for the next hour", file=sys.stderr)
        time.sleep(left + 1)


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def median_seconds(action: Callable[[], object]) -> float:
    return statistics.median(seconds(action) for _ in range(RUNS))


def median_ratio(action: Callable[[], object], base: Callable[[], object]) -> float:
    """By turns, as a virtual machine's speed changes from one minute to the next."""
    return statistics.median(seconds(action) / seconds(base) for _ in range(PAIRS))


def moments(event: Object) -> tuple[float, float]:
    """When the API server received a request of its audit log, and when it had answered."""
    received, answered = (datetime.fromisoformat(event[key]) for key in ("requestReceivedTimestamp", "stageTimestamp"))
    return received.timestamp(), answered.timestamp()


def megabytes(operator: Operator, field: str) -> float:
    """VmRSS is now, and VmHWM the peak."""
    found = re.search(rf"{field}:\s+(\d+) kB", Path(f"/proc/{operator.pid}/status").read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def cpu_seconds(operator: Operator) -> float:
    tasks = Path(f"/proc/{operator.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def thread_seconds(operator: Operator, name: str) -> float:
    """The processor time of the threads of this name."""
    tasks = (
        task for task in Path(f"/proc/{operator.pid}/task").iterdir() if (task / "comm").read_text().strip() == name
    )
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def baseline(lab: Lab, query: str, hour: int) -> float:
    """One plain range query for the hour's points, fetched with curl."""
    form = {"query": query, "start": hour + MINUTE, "end": hour + HOUR, "step": MINUTE}
    fields = [word for name, value in form.items() for word in ("--data-urlencode", f"{name}={value}")]
    url = f"{lab.prometheus.url}/api/v1/query_range"
    curl = ["curl", "--fail", "--silent", "--noproxy", "*", "--output", "/dev/null", *fields, url]
    return seconds(lambda: subprocess.run(curl, check=True))


def export(*arguments: str | Path) -> tuple[int, float]:
    """Runs a command, and returns the lines that it printed and its peak memory."""
    lines, peak = 0, 0
    with subprocess.Popen([BINARY, *arguments], env=TUNING, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        while text := child.stdout.read(2**20):
            lines += text.count(b"\n")
            if found := re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{child.pid}/status").read_text()):
                peak = int(found[1])
    assert child.returncode == 0
    return lines, peak * 1024 / 1e6
