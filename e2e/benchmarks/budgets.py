"""1,000 Budgets on a month of 10,000 allocations: one in each namespace, and 500 in the operator's."""

import time
from collections.abc import Iterator

from benchmarks import fleet
from benchmarks.figures import Figure, median_seconds, megabytes
from benchmarks.lifetime import Timeline
from benchmarks.metering import wait_billed
from benchmarks.month import ALLOCATIONS
from lab.api import Object
from lab.budgets import budget, budget_ref
from lab.clock import DAY, HOUR, MINUTE
from lab.objects import cost_model, namespace
from lab.operator import command
from lab.sample_month import month_start
from lab.scenario import Lab

DAYS = 30


def thousand(**spec: object) -> list[Object]:
    names = [f"team-{n}" for n in range(fleet.NAMESPACES)]
    pairs = zip(names, [*names[1:], names[0]], strict=True)
    return [
        *(budget(budget_ref("own", name), 1e9, **spec) for name in names),
        *(budget(budget_ref(pair[0]), 1e9, where={"namespace": list(pair)}, **spec) for pair in pairs),
    ]


def budgets(lab: Lab) -> Iterator[Figure]:
    """The operator's clock stands in the month's last hours. A new hour is timed without Budgets and then with them."""
    end = month_start(0)
    start, present = end - DAYS * DAY, end - 4 * HOUR
    fleet.load_slices(lab, ALLOCATIONS, start - MINUTE, start, scale=60)
    timeline = Timeline(lab, lab.clock_at(present + MINUTE), present)
    operator = lab.start_operator(timeline.clock.environment)
    item = fleet.slices_item(f"last_over_time(slices[{DAYS + 1}d])", "1h", 60 * fleet.GIB)
    lab.apply_ready(item, cost_model(start, fleet.fleet_price()))
    wait_billed(lab, present)
    lab.api.apply(*(namespace(f"team-{n}") for n in range(fleet.NAMESPACES)))
    timeline.rest()
    report = median_seconds(lambda: command("report", "--ledger", lab.ledger, "--by", "namespace"))

    without = timeline.next_hour()
    lab.api.apply(*thousand())
    timeline.rest()
    added = timeline.next_hour() - without
    hourly = fleet.hourly_amount(ALLOCATIONS)
    assert all(each["status"]["incompleteHours"] == 0 for each in lab.api.find("Budget"))
    spent = sum(float(each["status"]["spent"]) for each in lab.api.find("Budget"))
    assert round(spent / float(3 * hourly)) == (timeline.present - max(start, month_start(1))) // HOUR

    lab.cluster.audit.clear()
    lab.api.apply(namespace("unrelated"))
    time.sleep(5)
    writes = [write for write in lab.cluster.audit.writes() if write.resource.startswith("budgets")]

    yield Figure("1,000 Budgets: the month by namespace", report, "s")
    yield Figure("1,000 Budgets: what they add to a new hour, processor time over that", added / report, "x", 2)
    yield Figure("1,000 Budgets: writes in a pass that finds no change", len(writes), "", 0)
    yield Figure("1,000 Budgets: peak memory", megabytes(operator, "VmHWM"), "MB")
