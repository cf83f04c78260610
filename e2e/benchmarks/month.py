"""A ledger that holds a month of 10,000 allocations."""

import time
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlencode

from benchmarks import fleet
from benchmarks.figures import Figure, export, median_ratio, median_seconds, seconds, stay_within_the_hour
from benchmarks.metering import wait_billed
from lab import objects
from lab.clock import DAY, HOUR, MINUTE, hours_ago, rfc3339
from lab.objects import cost_model
from lab.operator import command
from lab.scenario import Lab
from lab.web import fetch

ALLOCATIONS, DAYS, PAGE = 10_000, 30, 100
LINES = ALLOCATIONS * DAYS * 24


def fill(lab: Lab, start: int, end: int) -> None:
    """The operator bills every hour from one point, which is 60 times too large so that the stored sums are those of
    a step of one minute."""
    fleet.load_slices(lab, ALLOCATIONS, start - MINUTE, start, scale=60)
    operator = lab.start_operator()
    item = fleet.slices_item(f"last_over_time(slices[{DAYS + 1}d])", "1h", 60 * fleet.GIB)
    lab.apply_ready(item, cost_model(start, fleet.fleet_price()))
    wait_billed(lab, end)
    operator.stop()


def month(lab: Lab) -> Iterator[Figure]:
    stay_within_the_hour(5)
    end = hours_ago(0)
    start = end - DAYS * DAY
    yield Figure("a month of 10,000 allocations: billing it", seconds(lambda: fill(lab, start, end)), "s")
    assert sum(lab.amounts("model", start, DAYS * 24).values()) == fleet.hourly_amount(ALLOCATIONS) * DAYS * 24
    yield Figure("a month: ledger, for each line", lab.ledger.stat().st_size / LINES, "bytes", 80)
    report = ("report", "--ledger", str(lab.ledger))
    by_namespace = partial(command, *report, "--by", "namespace")
    yield Figure("a month: by namespace", median_seconds(by_namespace), "s", 1)

    operator = lab.start_operator(roles="agent")
    (administrator,) = objects.load(lab.cluster.kubeconfig)[0]["users"]
    headers = {"Authorization": f"Bearer {administrator['user']['token']}"}

    def page(offset: int, where: str, rows: int) -> None:
        query = urlencode({"lines": "true", "limit": PAGE, "offset": offset, "where": where})
        assert len(fetch(f"{operator.url}/api/v1/report?{query}", headers=headers).json()) == rows

    name = fleet.Allocation(7777).labels("slices")["resource"]
    pages = [
        (0, "", PAGE),
        (LINES - PAGE, "", PAGE),
        (LINES // fleet.NAMESPACES - PAGE, "namespace=team-499", PAGE),
        (LINES // 2 - PAGE, f"label:modelName={next(iter(fleet.MODELS))}", PAGE),
        (DAYS * 24 - PAGE, f"name={name}", PAGE),
        (0, "label:modelName=none", 0),
    ]
    yield Figure("a month: the slowest page of details", max(median_seconds(partial(page, *p)) for p in pages), "s", 1)

    def over_report(*queries: str) -> float:
        def ask() -> None:
            for query in queries:
                assert fetch(f"{operator.url}/api/v1/{query}", headers=headers).json()

        return median_ratio(ask, by_namespace)

    view = over_report("values", "report?by=day,project")
    yield Figure("a month: a view's filters and totals, over by namespace", view, "x", 1.5)
    for what, search in (("sorted by amount", ""), ("of a rare search", "N-7777"), ("of a search for all", "train")):
        first_page = over_report(f"report?lines&limit={PAGE}&sort=-amount&search={search}")
        yield Figure(f"a month: the first page {what}, likewise", first_page, "x", 3)

    _, day = export(*report, "-o", "focus", "--to", rfc3339(start + DAY + HOUR))
    began = time.perf_counter()
    rows, whole = export(*report, "-o", "focus")
    assert rows == 1 + LINES
    yield Figure("a month: full export, time", time.perf_counter() - began, "s")
    yield Figure("a month: full export, peak memory", whole, "MB")
    yield Figure("a month: full export, peak over that of one day", whole / day, "x", 1.1)
