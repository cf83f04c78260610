"""What Prometheus is asked for hours that have no data, or not all of it."""

from collections.abc import Iterator

from benchmarks import fleet
from benchmarks.figures import Figure, baseline, seconds
from lab import hami, ledger, objects, wait
from lab.clock import DAY, HOUR, MINUTE, Clock, hours_ago
from lab.gateway import Gateway
from lab.history import start_at
from lab.objects import MODEL, cost_model, price
from lab.scenario import Lab
from lab.web import fetch

ALLOCATIONS = 2000


def _wait_tried(lab: Lab, moment: int) -> None:
    due = "SELECT COUNT(*) FROM hours WHERE next_try BETWEEN 1 AND ? AND start + 3600 <= ?"
    wait.wait_equal(
        "the hours that are due", lambda: int(ledger.select(lab.ledger, due, moment, moment)[0][0]), 0, 1800
    )


def _next_try(lab: Lab, clock: Clock, hour: int) -> int:
    """Moves the clock to just after the hour's next try and returns that time, or 0 if the hour is final."""
    ((due,),) = ledger.select(lab.ledger, "SELECT next_try FROM hours WHERE start = ?", hour)
    if due:
        clock.set(due + MINUTE)
        _wait_tried(lab, due + MINUTE)
    return int(due)


def first_day(lab: Lab) -> Iterator[Figure]:
    (item,) = objects.load(objects.HAMI_CATALOG)
    end = hours_ago(-2)
    begins, installed = end - 3 * DAY, end - 25 * HOUR
    jobs = hami.daily_jobs(begins, end)
    lab.prometheus.load(*hami.exported(jobs, begins, end), after=begins, until=hours_ago(0))

    def catch_up(bill_from: int) -> tuple[Gateway, Clock, float]:
        lab.ledger = lab.folder / f"ledger-{len(lab.operators)}.db"
        gateway = lab.enter_context(Gateway(lab.prometheus.url))
        clock, _ = start_at(lab, installed + MINUTE, prometheus_url=gateway.url, retry_interval="5m")
        lab.apply_ready(item)
        lab.api.apply(cost_model(bill_from, price("hami", 1, "MemoryAllocation")))
        return gateway, clock, seconds(lambda: lab.wait_billed_through(installed))

    gateway, _, _ = catch_up(begins)
    amounts = lab.amounts("hour")
    yield Figure("billFrom where the data begins: queries until caught up", len(gateway.requests), "")
    lab.operators[-1].stop()
    lab.api.purge(MODEL)

    first = installed - 365 * DAY
    gateway, clock, taken = catch_up(first)
    assert lab.amounts("hour") == amounts
    yield Figure("billFrom a year back: queries until caught up", len(gateway.requests), "")
    yield Figure("billFrom a year back: time until caught up", taken, "s")
    while _next_try(lab, clock, first):
        pass
    yield Figure("billFrom a year back: queries until its empty hours are final", len(gateway.requests), "", 2000)


def _query_seconds(lab: Lab) -> float:
    """What Prometheus has spent on range queries, by its own count."""
    name = 'prometheus_http_request_duration_seconds_sum{handler="/api/v1/query_range"} '
    lines = fetch(f"{lab.prometheus.url}/metrics").text.splitlines()
    return sum(float(line.removeprefix(name)) for line in lines if line.startswith(name))


def partial(lab: Lab) -> Iterator[Figure]:
    (item,) = objects.load(objects.HAMI_CATALOG)
    hour, allocations, held = hours_ago(2), fleet.fleet(ALLOCATIONS), "hami_vgpu_memory_allocated_bytes"
    pods = [
        ({"__name__": held, "device_uuid": a.card, "namespace": a.namespace, "pod": f"train-{a.number}"}, a.bytes)
        for a in allocations
    ]
    cards = [
        ({"__name__": "hami_gpu_memory_limit_bytes", "device_uuid": a.card, "device_type": a.model}, 2**36)
        for a in allocations[::4]
    ]
    fleet.load(lab, [*pods, *cards], hour, hour + 50 * MINUTE)
    clock, _ = start_at(lab, hour + HOUR + MINUTE, retry_interval="5m")
    lab.apply_ready(item)
    lab.cluster.audit.wait_quiet(1)

    began = _query_seconds(lab)
    lab.api.apply(cost_model(hour, fleet.fleet_price("hami", "MemoryAllocation")))
    lab.wait_hour(hour, "Partial")
    full = _query_seconds(lab) - began
    _next_try(lab, clock, hour)
    began, tries = _query_seconds(lab), 7
    for _ in range(tries):
        _next_try(lab, clock, hour)
    probe = (_query_seconds(lab) - began) / tries
    floor = min(baseline(lab, held, hour) for _ in range(3))
    yield Figure("a Partial hour: a full try, over the baseline", full / floor, "x")
    yield Figure("a Partial hour: a try that finds no change, over the baseline", probe / floor, "x", 1.5)
