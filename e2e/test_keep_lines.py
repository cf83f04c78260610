"""--keep-lines: old lines go, and no total with them."""

import hashlib
import re
import signal
from decimal import Decimal

import pytest

from lab import focus, invoices, ledger, objects, tenants
from lab.api import Ref
from lab.budgets import budget, budget_ref, wait_spent
from lab.clock import DAY, HOUR, MINUTE, rfc3339
from lab.history import correction, rows, start_at, wait_correction
from lab.invoices import contract, first_hour, held, item, month, wait_open, wait_shown
from lab.objects import cost_model, price
from lab.operator import command
from lab.web import fetch

JANUARY = month(1)
END = first_hour(2)
FIRST, NOW = END - 20 * DAY, END + 2 * DAY
HOURS = (NOW - FIRST) // HOUR
DROPPED = "__dropped__"


def model(value=1, **spec):
    return cost_model(FIRST, price("cards", value), invoicing={"closeThrough": JANUARY}, **spec)


def cards_held_for_ever():
    cards = item()
    [method] = cards["spec"]["methods"]
    method["usage"]["query"] = "last_over_time(cards[30d])"
    method["meter"]["step"] = "1h"
    del method["labels"]
    return cards


def dropped_hours(lab):
    return {row["hour"] for row in rows(lab, "--by", "hour", "--where", f"name={DROPPED}")}


def hours(start, end):
    return {rfc3339(hour) for hour in range(start, end, HOUR)}


@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger")
def test_dropping_lines_changes_no_total_bill_budget_or_invoice_whenever_it_is_killed(lab):
    lab.api.apply(objects.namespace("team"))
    lab.prometheus.load(*(held("vision", resource=f"pod-{n}").between(FIRST, FIRST + MINUTE, n) for n in (1, 2)))
    cards = cards_held_for_ever()
    reservation = {"name": "r", "item": "cards", "method": "Use", "quantity": 2, "price": "0.5"}
    whole, of_pod = budget_ref("whole"), budget_ref("of-pod")
    grant = {"from": rfc3339(NOW - 2 * DAY), "to": rfc3339(NOW + DAY), "where": {"name": ["pod-2"]}}
    lab.api.apply(cards, model(), contract("deal", reservations=[reservation], **{"from": JANUARY}))
    lab.api.apply(budget(whole, 9999, period="Year"), budget(of_pod, 9999, **grant))
    clock, operator = start_at(lab, NOW + MINUTE)
    lab.wait_billed_through(NOW)
    wait_open(lab, month(2))
    wait_spent(lab, whole, 3 * HOURS, incompleteHours=0)
    wait_spent(lab, of_pod, 2 * 48, incompleteHours=0)
    bill = Ref("Bill", f"gpu-{JANUARY}", "team")
    lab.wait_for("a Final Bill", lambda: lab.status(bill).get("phase") == "Final")
    wait_shown(lab)
    operator.stop()

    def figures():
        exported = focus.parse(command("report", "--ledger", lab.ledger, "--month", JANUARY, "-o", "focus").stdout)
        shown = [lab.status(ref) for ref in (bill, whole, of_pod)]
        totals = rows(lab, "--by", "day,project,namespace,item,method,price"), rows(lab, "--revisions")
        costs = [sum(Decimal(row[column]) for row in exported) for column in ("BilledCost", "EffectiveCost")]
        return shown, totals, invoices.issued(lab.ledger), costs

    before = figures()
    operator = lab.start_operator(clock.environment, keep_lines="24h")
    lab.wait_for("the first lines to go", lambda: dropped_hours(lab))
    operator.stop(signal.SIGKILL)
    ledger.verify(lab.ledger)
    operator = lab.start_operator(clock.environment, keep_lines="24h")
    spared_from = NOW - (2 + 14 + 1) * DAY
    lab.wait_equal("the hours without lines", lambda: dropped_hours(lab), hours(FIRST, spared_from))
    assert f"those of {of_pod.namespace}/of-pod, from {rfc3339(spared_from)}" in operator.log()
    lab.stays_equal("the figures", figures, before, 1)

    lab.api.delete(of_pod)
    clock.set(NOW + HOUR + MINUTE)
    lab.wait_equal("the hours without lines", lambda: dropped_hours(lab), hours(FIRST, NOW - 23 * HOUR))
    assert figures()[2:] == before[2:]
    assert f" {2 * 24} lines, 1 invoices; {HOURS - 23} revisions have lost their lines" in ledger.verify(lab.ledger)
    names = {row["name"]: Decimal(row["amount"]) for row in rows(lab, "--by", "name")}
    assert names == {DROPPED: 3 * (HOURS - 23), "pod-1": 24, "pod-2": 48}
    report = "report", "--ledger", lab.ledger
    for words in (["--lines"], ["--by", "pod"], ["--search", "pod"], ["-o", "focus"]):
        assert f"the lines of {HOURS - 23} hours before {rfc3339(NOW - 23 * HOUR)}" in command(*report, *words).stderr
    assert "lines of" not in command(*report).stderr
    headers = {"Authorization": f"Bearer {tenants.finance(lab)}"}
    page = fetch(f"{operator.url}/api/v1/report?lines&limit=1&offset={HOURS - 24}", headers=headers)
    assert [page.headers[name] for name in ("X-Dropped-Hours", "X-Total-Rows")] == [f"{HOURS - 23}", f"{HOURS + 25}"]
    assert [(row["name"], row["mean"], row["amount"]) for row in page.json()] == [(DROPPED, "", "3")]
    proposal = objects.dump(lab.folder / "proposal.yaml", cards, model(2))
    previewed = command("preview", "--ledger", lab.ledger, "-f", proposal, "--month", JANUARY)
    assert "--keep-lines" in previewed.stdout + previewed.stderr

    lab.api.apply(budget(of_pod, 9999, **grant))
    wait_spent(lab, of_pod, 48, incompleteHours=25)
    lab.api.apply(model(2, corrections=[correction("dearer", NOW - 25 * HOUR, 3, remeasure=True)]))
    assert "the lines of 2 hours" in wait_correction(lab, "dearer", "Failed")["message"]
    wait_spent(lab, whole, 3 * (HOURS + 1) + 3)
    if not str(lab.ledger).startswith("postgres"):
        assert re.search(r"^slark_operator_ledger_until_full_seconds \d", fetch(f"{operator.url}/metrics").text, re.M)


def test_new_hours_take_the_space_of_dropped_lines(lab):
    names = (hashlib.sha256(bytes(n)).hexdigest() for n in range(500))
    lab.prometheus.load(*(held("vision", resource=name).between(FIRST, FIRST + MINUTE, 1) for name in names))
    lab.api.apply(cards_held_for_ever(), cost_model(FIRST, price("cards", 1)))
    clock, _ = start_at(lab, FIRST + MINUTE, keep_lines="24h")

    def pages_after(days):
        clock.set(FIRST + days * DAY + MINUTE)
        lab.wait_billed_through(FIRST + days * DAY)
        gone = hours(FIRST, FIRST + (days - 1) * DAY)
        lab.wait_equal("the hours without lines", lambda: dropped_hours(lab), gone)
        return ledger.select(lab.ledger, "PRAGMA page_count")[0][0]

    first, second, third, fourth = (pages_after(days) for days in (1, 2, 3, 4))
    assert fourth - second < (second - first) / 4, (first, second, third, fourth)


@pytest.mark.parametrize("slip", ["3m", "90m", "180m", "30s"])
def test_minutes_are_not_taken_for_months(slip):
    assert "for months give days" in command("run", "--keep-lines", slip, status=2).stderr
