"""Statuses, Bills and Budgets keep sums and follow the ledger's changes. A report keeps nothing, and they equal it."""

import random
import signal
from decimal import Decimal

import pytest

from lab import objects
from lab.budgets import budget, budget_ref
from lab.clock import HOUR, MINUTE
from lab.history import correction, rows, start_at, wait_correction
from lab.invoices import first_hour, held, item, month
from lab.objects import MODEL, OPERATOR_NAMESPACE, cost_model, price

ZONE = "Asia/Kolkata"
TURN = first_hour(2, ZONE)
FIRST = TURN - 12 * HOUR
# The month turns, and a day later its hours are no longer listed. A correction follows each stop.
STOPS = [TURN + hours * HOUR for hours in (-6, -1, 1, 9, 26, 30)]
YEAR, MONTH, OF_POD = budget_ref("year"), budget_ref("month", "team"), budget_ref("of-pod")


def reported(lab, now):
    def amounts(*columns, where=()):
        found = rows(lab, "--by", ",".join(columns), *(f"--where={condition}" for condition in where))
        return {tuple(row[column] for column in columns): Decimal(row["amount"]) for row in found}

    days = amounts("namespace", "day")
    return {
        "months": amounts("month"),
        "days": {(OPERATOR_NAMESPACE if name == "gone" else name, day): value for (name, day), value in days.items()},
        "spent": [
            sum(days.values()),
            sum(amounts("month", where=["namespace=team", f"month={month(2 if now >= TURN else 1)}"]).values()),
            sum(amounts("month", where=["name=speech"]).values()),
        ],
    }


def shown(lab):
    bills = [bill for name in ("team", OPERATOR_NAMESPACE) for bill in lab.api.find("Bill", name)]
    return {
        "months": {(one["month"],): Decimal(one["amount"]) for one in lab.status(MODEL)["months"] if "amount" in one},
        "days": {
            (bill["metadata"]["namespace"], day["day"]): Decimal(day["amount"])
            for bill in bills
            for day in bill.get("status", {}).get("days", [])
        },
        "spent": [Decimal(lab.status(ref).get("spent", -1)) for ref in (YEAR, MONTH, OF_POD)],
    }


@pytest.mark.usefixtures("each_ledger")
def test_they_equal_a_report_through_hours_corrections_kills_and_the_turn_of_a_month(lab):
    chance = random.Random(1)
    series = held("vision"), held("speech"), held("audio", "gone")
    lab.prometheus.load(
        *(one.during(hour, chance.randint(1, 9)) for one in series for hour in range(FIRST, STOPS[-1], HOUR))
    )
    corrections = []

    def apply_model():
        lab.api.apply(cost_model(FIRST, price("cards", 1 + len(corrections)), timeZone=ZONE, corrections=corrections))

    def compare(now):
        lab.wait_billed_through(now)
        lab.wait_equal("the sums", lambda: shown(lab), reported(lab, now))

    lab.api.apply(objects.namespace("team"), item())
    apply_model()
    lab.api.apply(
        budget(YEAR, 10**6, period="Year"),
        budget(MONTH, 10**6, period="Month"),
        budget(OF_POD, 10**6, period="Year", where={"name": ["speech"]}),
    )
    clock, operator = start_at(lab, FIRST + MINUTE)
    for now in STOPS:
        clock.set(now + MINUTE)
        compare(now)
        start = chance.randrange(FIRST, min(now, TURN), HOUR)
        corrections.append(correction(f"at-{now}", start, chance.randint(1, (now - start) // HOUR)))
        apply_model()
        if len(corrections) % 3 == 1:
            operator.stop(signal.SIGKILL)
            operator = lab.start_operator(clock.environment)
        wait_correction(lab, f"at-{now}")
        compare(now)
