"""An old ledger against a young one, and pods that never live to see a second hour."""

import hashlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import aging, fleet
from benchmarks.figures import Figure, cpu_seconds, median_seconds
from benchmarks.metering import wait_billed
from lab import ledger
from lab.api import Object
from lab.budgets import budget, budget_ref
from lab.clock import DAY, HOUR, MINUTE, Clock, rfc3339
from lab.cluster import Cluster
from lab.objects import MODEL, billing_item, cost_model, method, price
from lab.operator import Operator, command
from lab.sample_month import month_start
from lab.scenario import Lab

METHODS = [f"M{n}" for n in range(6)]
RUNS = 5
"""Of runs that cannot be paired in time, the fastest counts: a virtual machine has slow spells."""


@dataclass
class Timeline:
    """An operator whose clock moves on an hour at a time."""

    lab: Lab
    clock: Clock
    present: int

    def start(self) -> Operator:
        return self.lab.spawn_operator(self.clock.environment)

    def rest(self) -> None:
        """Until it has neither written nor worked for a while."""
        operator, log = self.lab.operators[-1], self.lab.cluster.audit.file
        used, logged = -1.0, 0
        while cpu_seconds(operator) - used > 0.03 or log.stat().st_size != logged:
            operator.check_alive()
            used, logged = cpu_seconds(operator), log.stat().st_size
            time.sleep(2)

    def move(self, hours: int = 1) -> None:
        self.present += hours * HOUR
        self.clock.set(self.present + MINUTE)

    def next_hour(self) -> float:
        """The processor time of all that follows from it."""
        before = cpu_seconds(self.lab.operators[-1])
        self.move()
        wait_billed(self.lab, self.present)
        self.rest()
        return cpu_seconds(self.lab.operators[-1]) - before

    def restart(self) -> tuple[float, float]:
        """The time until the hour that ended meanwhile shows, and the processor time until all is done."""
        self.lab.operators[-1].stop()
        self.move()
        began, operator = time.monotonic(), self.start()
        while self.lab.status(MODEL)["billedThrough"] < rfc3339(self.present):
            operator.check_alive()
            time.sleep(0.01)
        until_shown = time.monotonic() - began
        self.rest()
        return until_shown, cpu_seconds(operator)


def _model(start: int) -> Object:
    prices = (price("slices", "0.05", name) for name in METHODS)
    invoicing = {"by": "namespace", "closeThrough": rfc3339(month_start(2))[:7]}
    return cost_model(start, *prices, dimensions=fleet.DIMENSIONS[1:2], invoicing=invoicing)


def _aged(lab: Lab, months: int) -> Timeline:
    """500 namespaces and 6 methods, with a dimension, Invoices and Budgets. The clock stands late in last month. One
    hour is billed, and copied back over that many months."""
    first = month_start(1) + 26 * DAY
    fleet.label_namespaces(lab)
    fleet.load_slices(lab, fleet.NAMESPACES, first - MINUTE, first)
    methods = [
        method("last_over_time(slices[2d])", name, item=name, divisor=fleet.GIB, meter={"step": "1h"})
        for name in METHODS
    ]
    timeline = Timeline(lab, lab.clock_at(first + HOUR + MINUTE), first + HOUR)
    timeline.start()
    lab.apply_ready(billing_item("slices", *methods), _model(first))
    wait_billed(lab, timeline.present)
    lab.api.apply(*(budget(budget_ref("own", f"team-{n}"), 1e9) for n in range(50)))
    lab.api.apply(budget(budget_ref("unit"), 1e9, period="Year", where={"dim:unit": ["unit-1"]}))

    lab.operators[-1].stop()
    start = month_start(months)
    ledger.execute(lab.ledger, aging.copies(f"start = {first}", aging.hourly_shifts(first, start, first)))
    lab.api.apply(_model(start))
    timeline.start()
    timeline.rest()
    assert [len(lab.api.metadata(kind)) for kind in ("Bill", "Invoice")] == [months * fleet.NAMESPACES] * 2
    return timeline


@contextmanager
def _second_lab(lab: Lab) -> Iterator[Lab]:
    """For a young ledger, as each needs a cluster of its own."""
    folder = lab.folder / "young"
    folder.mkdir()
    with Cluster(folder) as cluster, Lab(cluster, folder) as other:
        yield other


def age(lab: Lab) -> Iterator[Figure]:
    """The ledgers bill their new hours at once, so that both see the same machine."""
    with _second_lab(lab) as other, ThreadPoolExecutor(2) as pool:
        young, old = _aged(other, 1), _aged(lab, 13)
        restarts = [(*young.restart(), *old.restart()) for _ in range(RUNS)]
        hours = [tuple(pool.map(Timeline.next_hour, (young, old))) for _ in range(RUNS)]

    young_shown, young_spent, old_shown, old_spent = (min(times) for times in zip(*restarts, strict=True))
    report = "report", "--ledger", str(lab.ledger)
    month = median_seconds(lambda: command(*report, "--by", "namespace", "--month", rfc3339(month_start(2))[:7]))
    year = median_seconds(lambda: command(*report, "--by", "month", "--where", "namespace=team-7"))
    yield Figure("13 months: the ledger", lab.ledger.stat().st_size / 1e9, "GB")
    yield Figure("13 months: a restart on one, until a new hour shows", young_shown, "s")
    yield Figure("13 months: a restart, over that", old_shown / young_shown, "x", 2)
    yield Figure("13 months: its processor time until all is done, over one's", old_spent / young_spent, "x")
    yield Figure("13 months: a new hour on one, processor time", median(one for one, _ in hours), "s")
    yield Figure("13 months: a new hour, over that", median(aged / one for one, aged in hours), "x", 1.2)
    yield Figure("13 months: one of them by namespace", month, "s")
    yield Figure("13 months: all of one namespace's, over that", year / month, "x", 2)


PODS, HOURS, TIMED_HOURS = 5000, 500, 9
STRETCH = 100
"""Hours whose writes are counted together, as SQLite copies its log into the file only every 4 MB."""


def _written(operator: Operator) -> int:
    return int(Path(f"/proc/{operator.pid}/io").read_text().partition("wchar:")[2].split()[0])


def _bytes_for(timeline: Timeline, hours: int) -> int:
    operator = timeline.lab.operators[-1]
    before = _written(operator)
    timeline.move(hours)
    wait_billed(timeline.lab, timeline.present)
    timeline.rest()
    return _written(operator) - before


def _first_day(lab: Lab, first: int, *, labelled: bool) -> Timeline:
    """Names are as random as real ones, and the query ends each in the number of the hour."""
    query = 'last_over_time(pods[30d]) * on () group_left (hour) count_values("hour", floor(vector(time() / 3600)))'
    for target, parts in {
        "pod": '"job", "hour"',
        "resource": '"card", "namespace", "pod"',
        "label_job": '"pod"',
    }.items():
        query = f'label_join({query}, "{target}", "-", {parts})' if labelled or target != "label_job" else query
    meter = {"step": "1h", "mappers": {"pod": "pod", "device": "card"}}
    lab.ledger = lab.folder / f"{labelled}.db"
    timeline = Timeline(lab, lab.clock_at(first + MINUTE), first)
    timeline.start()
    lab.apply_ready(
        billing_item("slices", method(query, item="slices", divisor=fleet.GIB, meter=meter)),
        cost_model(first, fleet.fleet_price()),
    )
    _bytes_for(timeline, 24)
    return timeline


def _short_lived(lab: Lab, other: Lab, first: int, *, labelled: bool) -> Iterator[Figure]:
    """The last hours alternate with a young ledger's, so that both see the same machine."""
    old = _first_day(lab, first, labelled=labelled)
    early_bytes = _bytes_for(old, STRETCH)
    _bytes_for(old, HOURS - 24 - 2 * STRETCH - TIMED_HOURS)
    late_bytes = _bytes_for(old, STRETCH)
    young = _first_day(other, first, labelled=labelled)
    growth = median(old.next_hour() / young.next_hour() for _ in range(TIMED_HOURS))
    for each in lab, other:
        each.operators[-1].stop()
        each.api.delete(MODEL)
    what = "new pods with a label each" if labelled else "new pods"
    yield Figure(f"{what}: ledger, for each line", lab.ledger.stat().st_size / PODS / HOURS, "bytes", 120)
    yield Figure(f"{what}: hour 500 over hour 25, processor time", growth, "x", 1.25)
    yield Figure(f"{what}: bytes written, late over early", late_bytes / early_bytes, "x", 1.25)


def churn(lab: Lab) -> Iterator[Figure]:
    def labels(each: fleet.Allocation) -> dict[str, str]:
        card, pod = (hashlib.md5(str(seed).encode()).hexdigest() for seed in (each.card, each.number))
        names = {"card": f"GPU-{card}", "job": f"train-{pod[:10]}-{pod[10:15]}", "namespace": each.namespace}
        return {"__name__": "pods", "label_modelName": each.model, **names}

    first = month_start(1) + 2 * DAY
    pods = [(labels(each), each.bytes) for each in fleet.fleet(PODS)]
    with _second_lab(lab) as other:
        for each in lab, other:
            fleet.load(each, pods, first - MINUTE, first)
        yield from _short_lived(lab, other, first, labelled=False)
        yield from _short_lived(lab, other, first, labelled=True)
