"""An hour belongs to the namespace and project of its own time, and a Final Bill never changes unnoticed."""

from decimal import Decimal

import pytest

from lab import ledger, objects, tenants
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.gateway import Gateway, hang
from lab.history import LAST_YEAR, correction, start_at, wait_correction
from lab.invoices import first_hour
from lab.objects import OPERATOR_NAMESPACE, billing_item, cost_model, price
from lab.samples import Series, card
from lab.web import fetch

pytestmark = pytest.mark.usefixtures("each_ledger")

APRIL = first_hour(4)
FIRST = APRIL - 3 * HOUR
MARCH = f"gpu-{LAST_YEAR}-03"


def begin(lab, project=None, **flags):
    """The namespace `team` holds 1, 2 and 4 cards in March's last hours. It is 10 minutes into the second."""
    lab.api.apply(objects.namespace("team", project))
    lab.prometheus.load(*(card("a").during(FIRST + n * HOUR, 2**n) for n in range(3)))
    clock, operator = start_at(lab, FIRST + HOUR + 10 * MINUTE, **flags)
    lab.api.apply(billing_item("cards"), cost_model(FIRST, price("cards", 1)))
    lab.wait_hour(FIRST)
    return clock, operator


def bills(lab, *fields):
    found = (bill for bill in lab.api.find("Bill") if bill["metadata"]["name"] == MARCH and "status" in bill)
    return {bill["metadata"]["namespace"]: tuple(bill["status"][field] for field in fields) for bill in found}


def make_again(lab, project=None):
    lab.api.purge(Ref("Namespace", "team"))
    lab.api.apply(objects.namespace("team", project))


def test_hours_keep_their_project_however_late_or_often_they_are_measured(lab):
    clock, _ = begin(lab, "before", settle_delay="5m")
    lab.api.apply(objects.namespace("team", "between"))
    lab.api.purge(Ref("Namespace", "team"))
    lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {OPERATOR_NAMESPACE: ("1",)})
    clock.set(FIRST + 2 * HOUR + MINUTE)
    for project, home in (("between", "team"), ("after", OPERATOR_NAMESPACE)):
        lab.api.apply(objects.namespace("team", project))
        lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {home: ("1",)})
    clock.set(APRIL + 10 * MINUTE)
    lab.wait_billed_through(APRIL)
    assert lab.amounts("project") == {"before": 1, "between": 2, "after": 4}

    lab.api.apply(cost_model(FIRST, price("cards", 10), corrections=[correction("again", FIRST, 3, remeasure=True)]))
    wait_correction(lab, "again")
    assert lab.amounts("project") == {"before": 10, "between": 20, "after": 40}


@pytest.mark.on_sanitizers
def test_a_namespace_made_again_sees_its_predecessor_only_in_the_same_project(lab):
    def seen():
        reply = fetch(f"{operator.url}/api/v1/report?lines=true", headers={"Authorization": f"Bearer {token}"})
        return sum(Decimal(line["amount"]) for line in reply.json())

    clock, operator = begin(lab, "research")
    make_again(lab)
    token = tenants.viewer(lab, "successor", "team")
    lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {OPERATOR_NAMESPACE: ("1",)})
    assert seen() == 0

    # Both had a part in the second hour.
    clock.set(APRIL + MINUTE)
    lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {OPERATOR_NAMESPACE: ("3",), "team": ("4",)})
    assert seen() == 4

    lab.api.apply(objects.namespace("team", "research"))
    lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {"team": ("7",)})
    lab.wait_equal("what the tenant sees", seen, 7)


def test_the_namespaces_of_a_rebuilt_cluster_go_on_with_their_bills(lab, request):
    _, operator = begin(lab)
    operator.stop()
    lab.api.purge(Ref("Namespace", "team"))
    lab.api.purge(Ref("Bill", MARCH, "team"))
    execute = request.getfixturevalue("postgresql").execute if isinstance(lab.ledger, str) else ledger.execute
    execute(lab.ledger, "UPDATE meters SET cluster_uid = 'of-the-former-cluster'")
    start_at(lab, FIRST + HOUR + 20 * MINUTE)
    ledger.accept(lab, ledger.wait_token(lab, "LedgerMismatch"))
    lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {OPERATOR_NAMESPACE: ("1",)})

    lab.api.apply(objects.namespace("team"))

    lab.wait_equal("the Bills", lambda: bills(lab, "amount"), {"team": ("1",)})


def test_each_change_to_a_final_bill_is_one_new_revision(lab):
    def shown():
        return bills(lab, "amount", "phase", "revision")

    disk = Series("disks", resource="d", namespace="team")
    lab.prometheus.load(disk.between(FIRST, APRIL), card("b", "nowhere").during(FIRST, 100))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    clock, operator = begin(lab, prometheus_url=gateway.url)
    clock.set(APRIL + MINUTE)
    own = {OPERATOR_NAMESPACE: ("100", "Final", 1)}
    lab.wait_equal("the Bills", shown, {"team": ("7", "Final", 1), **own})

    # A back-dated price opens three hours, of which the second hangs.
    fault = gateway.inject(hang, lambda request: request.is_measurement and b"disks" in request.body, nth=2)
    prices = price("cards", 1), price("disks", 10, **{"from": rfc3339(FIRST)})
    lab.api.apply(billing_item("disks"), cost_model(FIRST, *prices))
    lab.wait_for("a query to hang", lambda: fault.struck)
    lab.stays_equal("the Bills", shown, {"team": ("7", "Final", 1), **own})
    operator.stop()
    start_at(lab, APRIL + 2 * MINUTE)
    lab.wait_equal("the Bills", shown, {"team": ("37", "Final", 2), **own})

    lab.api.delete(Ref("Bill", MARCH, "team"))
    lab.wait_equal("the Bills", shown, {"team": ("37", "Final", 2), **own})

    lab.api.purge(Ref("Namespace", "team"))
    lab.wait_equal("the Bills", shown, {OPERATOR_NAMESPACE: ("137", "Final", 2)})
