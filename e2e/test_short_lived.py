"""Pods that each have a price label of their own and live for one hour, so that the ledger bundles their accounts."""

import json
from decimal import Decimal

import pytest

from lab import ledger, objects
from lab.clock import HOUR, MINUTE, hours_ago
from lab.history import correction, rows, start_at, wait_correction
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import Series

HOURS, PODS, NAMESPACES = 3, 1500, 50
"""More than fit in a bundle, and enough for a report to learn which accounts it wants."""
BY_HOUR = 'last_over_time(cards[1d]) * on () group_left (hour) count_values("hour", floor(vector(time() / 3600)))'


def lines(lab, *arguments):
    found = rows(lab, "--lines", *arguments)
    return sorted((json.loads(row["labels"])["job"], row["namespace"], Decimal(row["amount"])) for row in found)


@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger")
def test_they_are_reported_corrected_and_backed_up_like_any_other(lab):
    first = hours_ago(HOURS)
    series = (Series("cards", resource=f"GPU-{n}", namespace=f"n{n % NAMESPACES}") for n in range(PODS))
    lab.prometheus.load(*(one.between(first, first + MINUTE, n + 1) for n, one in enumerate(series)))
    clock, _ = start_at(lab, first + HOUR + MINUTE)
    query = f'label_join({BY_HOUR}, "label_job", "/", "resource", "hour")'
    lab.api.apply(
        billing_item("cards", objects.method(query, item="cards", meter={"step": "1h"})),
        cost_model(first, price("cards", 1)),
    )
    for end in range(first + HOUR, first + (HOURS + 1) * HOUR, HOUR):
        clock.set(end + MINUTE)
        lab.wait_billed_through(end)

    def expected(each, namespace=None):
        ends = range(first // HOUR + 1, first // HOUR + 1 + HOURS)
        made = ((f"GPU-{n}/{end}", f"n{n % NAMESPACES}", each * (n + 1)) for n in range(PODS) for end in ends)
        return sorted(line for line in made if namespace in (None, line[1]))

    assert lines(lab) == expected(1)

    lab.api.apply(cost_model(first, price("cards", 2), corrections=[correction("dearer", first, HOURS)]))
    wait_correction(lab, "dearer")

    assert lines(lab) == expected(2)
    assert lines(lab, "--revisions", "--where", "namespace=n7") == sorted(expected(1, "n7") + expected(2, "n7"))
    backup = lab.folder / "backup.db"
    command("ledger", "backup", "--ledger", lab.ledger, backup)
    assert ledger.select(backup, "SELECT SUM(bundled) FROM accounts") == [(2 * (HOURS - 1) * PODS,)]
    assert ledger.history(backup) == ledger.history(lab.ledger)
    assert ledger.verify(backup) == ledger.verify(lab.ledger)
