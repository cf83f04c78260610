"""Bills: each namespace's month as an object, which follows the ledger and nothing else."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from lab import audit, ledger, objects, tenants
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import LAST_YEAR, correction, start_at, wait_correction
from lab.invoices import first_hour
from lab.objects import MODEL, OPERATOR_NAMESPACE, billing_item, cost_model, price
from lab.samples import Series, card

pytestmark = pytest.mark.usefixtures("each_ledger")

APRIL = first_hour(4)
FIRST = APRIL - 2 * HOUR
NAME = f"gpu-{LAST_YEAR}-03"
VISION, SEARCH, OWN = (Ref("Bill", NAME, namespace) for namespace in ("vision", "search", OPERATOR_NAMESPACE))
FIRST_HOUR = {VISION: 10, SEARCH: 20, OWN: 280}


def shown(lab, field="amount", convert=Decimal):
    bills = lab.api.find("Bill")
    return {Ref.of(bill): convert(bill["status"][field]) if "status" in bill else None for bill in bills}


def wait_amounts(lab, expected):
    lab.wait_equal("the Bills", lambda: shown(lab), expected)


def bill_writes(lab):
    return [write for write in lab.cluster.audit.writes() if write.resource.startswith("bills")]


def troubles(lab):
    return [c for c in lab.status(MODEL)["conditions"] if c["type"] == "BillsWritten"]


@pytest.fixture
def clock(lab):
    """One hour is billed, and March has one to go. A quota, a card of nobody's and a former tenant owe 280."""
    lab.api.apply(objects.namespace("vision"), objects.namespace("search"))
    held = {card("a", "vision"): 1, card("b", "search"): 2, card("c", "gone"): 4, Series("cards", resource="d"): 8}
    held[Series("quotas", project="research")] = 16
    lab.prometheus.load(*(series.between(FIRST, APRIL + HOUR, value) for series, value in held.items()))
    clock, _ = start_at(lab, FIRST + HOUR + MINUTE)
    quota = objects.method("quotas", mappers={"name": "project", "project": "project"}, kind="Project")
    lab.api.apply(billing_item("cards"), billing_item("quotas", quota), model())
    wait_amounts(lab, FIRST_HOUR)
    lab.wait_equal("incomplete hours", lambda: shown(lab, "incompleteHours"), dict.fromkeys(FIRST_HOUR, 0))
    return clock


def model(*overrides, **spec):
    return cost_model(FIRST, price("cards", 10, overrides=list(overrides)), price("quotas", 10), **spec)


def test_bills_add_up_exactly_and_follow_their_namespaces(lab, clock):
    lab.api.apply(model({"namespaces": ["vision"], "price": "0.333333"}, corrections=[correction("thirds", FIRST)]))
    wait_correction(lab, "thirds")
    third = Decimal("0.333333")
    wait_amounts(lab, {**FIRST_HOUR, VISION: third})
    (month,) = lab.status(MODEL)["months"]
    assert sum(shown(lab).values()) == Decimal(month["amount"]) == lab.amounts("month")[month["month"]]
    line = {"method": "Use", "unit": "card-hours", "price": "10"}
    assert lab.status(OWN)["lines"] == [
        {**line, "item": "cards", "quantity": "12", "amount": "120"},
        {**line, "item": "quotas", "quantity": "16", "amount": "160"},
    ]
    assert lab.status(OWN)["days"] == [{"day": f"{LAST_YEAR}-03-31", "amount": "280"}]

    lab.api.purge(Ref("Namespace", "search"))
    wait_amounts(lab, {VISION: third, OWN: 300})
    lab.api.apply(objects.namespace("gone"))
    wait_amounts(lab, {VISION: third, OWN: 260, Ref("Bill", NAME, "gone"): 40})


def test_a_tenant_reads_its_own_bill_and_no_more(lab, clock):
    tenant = lab.cluster.api_as(tenants.viewer(lab, "ada", "vision"))

    assert [bill["status"]["amount"] for bill in tenant.find("Bill", "vision")] == ["10"]
    for path in (SEARCH.path, OWN.path, MODEL.path, "/apis/cost.slark.io/v1alpha1/bills"):
        assert tenant.request("GET", path).status == 403
    assert tenant.try_patch(VISION, {"status": {"amount": "0"}}, "status").status == 403
    row = lab.cluster.kubectl("get", "bills", "-n", "vision", "--no-headers").split()
    assert row[:6] == [NAME, f"{LAST_YEAR}-03", "10", "USD", "Open", "0"]


def test_deleted_edited_and_forged_bills_are_mended(lab, clock):
    def contents():
        return {Ref.of(bill): (bill["metadata"].get("labels"), bill.get("status")) for bill in lab.api.find("Bill")}

    before = contents()
    lab.api.delete(VISION)
    lab.api.try_patch(SEARCH, {"status": {"amount": "0", "lines": [{"item": "gift"}]}}, "status").check()
    lab.api.patch(OWN, {"metadata": {"labels": {"cost.slark.io/month": "1999-01"}}})
    lab.api.apply(Ref("Bill", NAME, "default").new(), Ref("Bill", "refund", "vision").new())

    lab.wait_equal("the Bills", contents, before)


@pytest.mark.on_sanitizers
def test_a_month_ends_final_and_a_correction_revises_only_the_bills_that_it_changes(lab, clock):
    assert set(shown(lab, "phase", str).values()) == {"Open"}
    clock.set(APRIL + HOUR + MINUTE)
    march = {ref: 2 * amount for ref, amount in FIRST_HOUR.items()}
    april = {Ref("Bill", f"gpu-{LAST_YEAR}-04", ref.namespace): amount for ref, amount in FIRST_HOUR.items()}
    phases = dict.fromkeys(march, "Final") | dict.fromkeys(april, "Open")
    wait_amounts(lab, march | april)
    lab.wait_equal("the phases", lambda: shown(lab, "phase", str), phases)

    lab.api.apply(model({"namespaces": ["vision"], "price": 1}, corrections=[correction("discount", FIRST, 2)]))

    wait_amounts(lab, march | april | {VISION: 2})
    assert shown(lab, "revision") == dict.fromkeys(phases, 1) | {VISION: 2}
    assert shown(lab, "phase", str) == phases


def test_a_back_dated_price_reaches_billed_hours_only_through_a_correction(lab, clock):
    prices = price("cards", 10), price("quotas", 10), price("quotas", 20, **{"from": rfc3339(FIRST)})
    lab.apply_ready(cost_model(FIRST, *prices))
    clock.set(APRIL + MINUTE)
    march = {ref: 2 * amount for ref, amount in FIRST_HOUR.items()}
    wait_amounts(lab, march)

    lab.api.apply(cost_model(FIRST, *prices, corrections=[correction("dearer", FIRST, 2)]))

    wait_amounts(lab, march | {OWN: march[OWN] + 2 * 160})


def test_bills_outlive_their_model_follow_a_rename_and_go_after_13_months(lab, clock):
    lab.api.delete(MODEL)
    lab.stays_equal("the Bills", lambda: shown(lab), FIRST_HOUR, seconds=1.5)

    lab.api.apply(model(name="fleet"))
    wait_amounts(lab, {Ref("Bill", f"fleet-{LAST_YEAR}-03", r.namespace): due for r, due in FIRST_HOUR.items()})

    lab.api.delete(Ref("CostModel", "fleet"))
    wait_amounts(lab, FIRST_HOUR)
    next_april = int(datetime(LAST_YEAR + 1, 4, 1, tzinfo=UTC).timestamp())
    clock.set(next_april - MINUTE)
    lab.wait_equal("the phases", lambda: shown(lab, "phase", str), dict.fromkeys(FIRST_HOUR, "Final"))
    clock.set(next_april + MINUTE)
    wait_amounts(lab, {})
    assert lab.amounts("month")[f"{LAST_YEAR}-03"] == 620


def test_nothing_is_written_at_rest_at_a_restart_or_from_a_lost_ledger(lab, clock, request):
    lab.cluster.audit.clear()
    lab.api.apply(objects.namespace("idle"))
    lab.operators[0].stop()
    _, operator = start_at(lab, FIRST + HOUR + 2 * MINUTE)
    lab.stays_equal("the writes", lambda: bill_writes(lab), [])

    if isinstance(lab.ledger, Path):
        for file in lab.folder.glob("ledger.db*"):
            file.unlink()
    else:
        request.getfixturevalue("postgresql").execute(lab.ledger, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    ledger.wait_token(lab, "LedgerBehind")
    operator.stop()
    start_at(lab, FIRST + HOUR + 3 * MINUTE)
    ledger.wait_token(lab, "LedgerBehind")
    lab.stays_equal("the writes", lambda: bill_writes(lab), [])
    assert shown(lab) == FIRST_HOUR


def test_a_bill_that_cannot_be_written_shows_on_the_model_and_holds_up_no_other(lab, clock):
    lab.api.purge(Ref("Namespace", OPERATOR_NAMESPACE))
    lab.api.purge(OWN)
    lab.api.delete(VISION)

    assert str(OWN) in lab.wait_condition(MODEL, "BillsWritten", False, "WriteFailed")["message"]
    wait_amounts(lab, {VISION: 10, SEARCH: 20})

    lab.api.apply(objects.namespace(OPERATOR_NAMESPACE))
    wait_amounts(lab, FIRST_HOUR)
    lab.wait_equal("the condition", lambda: troubles(lab), [])


def test_many_namespaces_are_written_at_a_bounded_rate(lab):
    names = [f"team-{n}" for n in range(60)]
    lab.api.apply(*map(objects.namespace, names))
    lab.prometheus.load(*(card("a", name).during(FIRST) for name in names))
    start_at(lab, FIRST + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(FIRST, price("cards", 1)))
    wait_amounts(lab, {Ref("Bill", NAME, name): 1 for name in names})

    # One request makes the object, and one gives it its status.
    lab.wait_equal("the writes", lambda: len(bill_writes(lab)), 2 * len(names))
    lab.stays_equal("the writes", lambda: len(bill_writes(lab)), 2 * len(names), seconds=1)
    # A slow machine only stretches this.
    events = (event for event in lab.cluster.audit.events() if "/bills/" in event["requestURI"])
    moments = [audit.received(event).timestamp() for event in events]
    burst, per_second = 50, 25
    assert 2 * len(names) <= burst + per_second * (max(moments) - min(moments) + 1)
