"""From applying a CostModel to the hour's bill in its status."""

import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from benchmarks import fleet
from benchmarks.figures import PAIRS, Figure, baseline, megabytes, moments, stay_within_the_hour
from lab import objects
from lab.api import Object, Ref
from lab.clock import DAY, HOUR, hours_ago, rfc3339
from lab.objects import MODEL, cost_model
from lab.scenario import Lab

ALLOCATIONS = 10_000


@dataclass(frozen=True)
class Run:
    seconds: float
    baseline: float
    peak: float


def wait_billed(lab: Lab, end: int) -> None:
    """Seldom asks, because asking takes a processor from what is being timed. It has no deadline."""
    while lab.status(MODEL).get("billedThrough", "") < rfc3339(end):
        lab.operators[-1].check_alive()
        time.sleep(1)


def _writes_model_status(event: Object) -> bool:
    return event["verb"] == "patch" and "/costmodels/" in event["requestURI"]


def time_billing(
    lab: Lab, item: Object, price: Object, start: int, end: int, dimensions: Sequence[Object] = ()
) -> tuple[float, float]:
    """The time and the peak memory of a new operator with a new ledger."""
    lab.ledger = lab.folder / f"ledger-{len(lab.operators)}.db"
    operator = lab.start_operator()
    lab.apply_ready(item)
    lab.wait_status(Ref.of(item), "its probes", lambda status: "MetricsFound" in str(status["conditions"]))
    lab.cluster.audit.wait_quiet(1)

    lab.api.apply(cost_model(start, price, dimensions=list(dimensions)))
    applied = time.time()
    wait_billed(lab, end)
    written = max(moments(event)[1] for event in lab.cluster.audit.events() if _writes_model_status(event))
    taken, peak = written - applied, megabytes(operator, "VmHWM")
    operator.stop()
    lab.api.delete(MODEL)
    lab.api.delete(Ref.of(item))  # or its conditions would pass for those of the next run
    return taken, peak


def bill(
    lab: Lab, item: Object, price: Object, start: int, end: int, amount: Decimal, dimensions: Sequence[Object] = ()
) -> tuple[float, float]:
    """The same, where each hour must cost `amount`."""
    figures = time_billing(lab, item, price, start, end, dimensions)
    assert sum(lab.amounts("model").values()) == amount * ((end - start) // HOUR)
    return figures


def measure(
    lab: Lab,
    item: Object,
    price: Object,
    queries: Sequence[str],
    hour: int,
    count: int,
    runs: int = PAIRS,
    dimensions: Sequence[Object] = (),
) -> Run:
    """The medians of runs that alternate with the baseline, so that both see the same machine."""
    amount = fleet.hourly_amount(count)
    pairs = []
    for _ in range(runs):
        lab.cluster.audit.wait_quiet(1)
        floor = sum(baseline(lab, query, hour) for query in queries)
        pairs.append((floor, *bill(lab, item, price, hour, hour + HOUR, amount, dimensions)))
    floors, times, peaks = zip(*pairs, strict=True)
    return Run(statistics.median(times), statistics.median(floors), max(peaks))


def hour(lab: Lab) -> Iterator[Figure]:
    def run(count: int, runs: int, swing: int = 0) -> Run:
        stay_within_the_hour(3)
        start, metric = hours_ago(1), f"slices_{count}_{swing}"
        fleet.load_slices(lab, count, start, start + HOUR, metric, swing=swing)
        return measure(lab, fleet.slices_item(metric), fleet.fleet_price(), [metric], start, count, runs)

    small = run(ALLOCATIONS, PAIRS)
    yield Figure("10,000 allocations: baseline", small.baseline, "s")
    yield Figure("10,000 allocations: one hour, over the baseline", small.seconds / small.baseline, "x", 1.3)
    yield Figure("10,000 allocations: peak memory", small.peak, "MB", 40)
    restless = run(ALLOCATIONS, PAIRS // 2, swing=12345)
    yield Figure(
        "10,000 gauges that change at every point: over the baseline", restless.seconds / restless.baseline, "x"
    )
    large = run(10 * ALLOCATIONS, 3)
    yield Figure("100,000 allocations: one hour, over the baseline", large.seconds / large.baseline, "x")
    yield Figure("100,000 allocations: one hour, over that of 10,000", large.seconds / small.seconds, "x", 12)
    yield Figure("100,000 allocations: peak memory", large.peak, "MB", 128)


def million(lab: Lab) -> Iterator[Figure]:
    """It has no baseline, as Prometheus refuses one query for 60 million points. Prometheus needs several GB for it."""

    def run(count: int) -> tuple[float, float]:
        metric, amount = f"slices_{count}", fleet.hourly_amount(count)
        fleet.load_slices(lab, count, start, start + HOUR, metric)
        item, price = fleet.slices_item(metric), fleet.fleet_price()
        times, peaks = zip(*(bill(lab, item, price, start, start + HOUR, amount) for _ in range(3)), strict=True)
        return statistics.median(times), max(peaks)

    stay_within_the_hour(10)
    start = hours_ago(1)
    (tenth, _), (taken, peak) = run(10 * ALLOCATIONS), run(100 * ALLOCATIONS)
    yield Figure("100,000 allocations: one hour", tenth, "s")
    yield Figure("1,000,000 allocations: one hour, over that of 100,000", taken / tenth, "x", 12)
    yield Figure("1,000,000 allocations: peak memory", peak, "MB", 512)


def _recorded(lab: Lab, item: Object, start: int, scale: int) -> Run:
    """Times the item's first method on what its rules would have recorded. `scale` is the usage of one GiB."""
    method = item["spec"]["methods"][0]
    usage, meter = method["usage"], method["meter"]
    series = [
        (each.labels(usage["query"], usage["mappers"]["name"]), each.bytes * scale / fleet.GIB)
        for each in fleet.fleet(ALLOCATIONS)
    ]
    series += [({"__name__": meter["coverage"]}, 1), ({"__name__": meter["gaps"].removesuffix(" > 0")}, 0)]
    fleet.load(lab, series, start, start + HOUR)
    price = fleet.fleet_price(item["metadata"]["name"], method["name"])
    return measure(lab, item, price, [usage["query"]], start, ALLOCATIONS)


def hami(lab: Lab) -> Iterator[Figure]:
    (item,) = objects.load(objects.HAMI_CATALOG)
    stay_within_the_hour(3)
    run = _recorded(lab, item, hours_ago(1), fleet.GIB)
    yield Figure("hami with its gaps, from recorded series: over the baseline", run.seconds / run.baseline, "x", 2.5)


def gpu(lab: Lab) -> Iterator[Figure]:
    item, _ = objects.load(objects.HAMI_CATALOG.with_name("gpu.yaml"))
    stay_within_the_hour(3)
    run = _recorded(lab, item, hours_ago(1), 1)
    yield Figure("gpu with its gaps, from recorded series: over the baseline", run.seconds / run.baseline, "x", 2.5)


def catch_up(lab: Lab) -> Iterator[Figure]:
    stay_within_the_hour(3)
    count, end = 1000, hours_ago(0)
    for day in range(7, 0, -1):
        fleet.load_slices(lab, count, end - day * DAY, end - (day - 1) * DAY)
    item, price, amount = fleet.slices_item(), fleet.fleet_price(), fleet.hourly_amount(count)
    _, one = bill(lab, item, price, end - HOUR, end, amount)
    taken, week = bill(lab, item, price, end - 7 * DAY, end, amount)
    yield Figure("7 days of 1,000 allocations: time", taken, "s")
    yield Figure("7 days of 1,000 allocations: peak memory", week, "MB")
    yield Figure("7 days of 1,000 allocations: peak, over that of one hour", week / one, "x", 1.2)
