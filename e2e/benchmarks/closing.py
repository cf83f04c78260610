"""Drafting and closing a month of 7.2 million lines for 500 payers, half of them with a reservation and tiers."""

import time
from collections.abc import Iterator

from benchmarks import fleet
from benchmarks.figures import Figure, median_seconds, megabytes, thread_seconds
from benchmarks.metering import wait_billed
from benchmarks.month import ALLOCATIONS
from lab.api import Object, Ref
from lab.clock import DAY, HOUR, MINUTE, rfc3339
from lab.objects import MODEL, cost_model
from lab.operator import Operator, command
from lab.sample_month import month_start
from lab.scenario import Lab

DAYS = 30


def contract(number: int) -> Object:
    use: Object = {"name": "deal", "item": "slices", "method": "Use"}
    bands = [{"upTo": 1000, "percentOff": 100}, {"upTo": 20_000, "percentOff": 0}, {"percentOff": 20}]
    clauses = {"reservations": [{**use, "quantity": 70, "price": "0.04"}], "tiers": [{**use, "bands": bands}]}
    return Ref("Contract", f"team-{number}").new(spec={"model": MODEL.name, "payers": [f"team-{number}"], **clauses})


def wait_shown(lab: Lab, phase: str) -> None:
    """It has no deadline, and seldom asks."""
    while sum(each.get("status", {}).get("phase") == phase for each in lab.api.find("Invoice")) < fleet.NAMESPACES:
        lab.operators[-1].check_alive()
        time.sleep(2)


def until_logged(operator: Operator, words: str) -> float:
    while words not in operator.log():
        operator.check_alive()
        time.sleep(0.01)
    return time.monotonic()


def closing(lab: Lab) -> Iterator[Figure]:
    """The operator's clock stands in the month's last hours. The month is billed as month.fill() does."""
    end = month_start(0)
    start, month = end - DAYS * DAY, rfc3339(end - HOUR)[:7]
    fleet.load_slices(lab, ALLOCATIONS, start - MINUTE, start, scale=60)
    clock = lab.clock_at(end - 2 * HOUR + MINUTE)
    operator = lab.start_operator(clock.environment)
    item = fleet.slices_item(f"last_over_time(slices[{DAYS + 1}d])", "1h", 60 * fleet.GIB)
    invoicing = {"by": "namespace", "from": month}
    lab.apply_ready(item, cost_model(start, fleet.fleet_price()))
    wait_billed(lab, end - 2 * HOUR)
    lab.api.apply(*map(contract, range(0, fleet.NAMESPACES, 2)))
    lab.api.apply(cost_model(start, fleet.fleet_price(), invoicing=invoicing))
    wait_shown(lab, "Draft")
    lab.cluster.audit.wait_quiet(3)
    report = median_seconds(lambda: command("report", "--ledger", lab.ledger, "--by", "namespace"))

    before = thread_seconds(operator, "invoices")
    clock.set(end - HOUR + MINUTE)
    wait_billed(lab, end - HOUR)
    lab.cluster.audit.wait_quiet(3)
    drafting = thread_seconds(operator, "invoices") - before

    clock.set(end + MINUTE)
    wait_billed(lab, end)
    operator.stop()
    lab.api.apply(cost_model(start, fleet.fleet_price(), invoicing={**invoicing, "closeThrough": month}))
    began = time.monotonic()
    operator = lab.start_operator(clock.environment)
    closed = until_logged(operator, f"{month} is closed, with {fleet.NAMESPACES} invoices")
    working = thread_seconds(operator, "invoices")
    wait_shown(lab, "Issued")

    yield Figure("closing: the month by namespace", report, "s")
    yield Figure("closing: drafts after a new hour, processor time over that", drafting / report, "x", 1)
    yield Figure("closing: from a new process, processor time over that", working / report, "x", 5)
    yield Figure("closing: from its start until closed", closed - began, "s")
    yield Figure("closing: peak memory", megabytes(operator, "VmHWM"), "MB", 128)
