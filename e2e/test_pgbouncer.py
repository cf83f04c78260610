"""A ledger behind PgBouncer in transaction mode, where a failover breaks no connection."""

import threading
from decimal import Decimal

import pytest

from lab import ledger, objects, tenants
from lab.api import Ref
from lab.budgets import budget, budget_ref, wait_spent
from lab.clock import HOUR, MINUTE, rfc3339
from lab.gateway import Gateway
from lab.history import LAST_YEAR, correction, hourly, load_ramp, revisions, start_at, wait_correction
from lab.invoices import first_hour
from lab.objects import MODEL, billing_item, cost_model, item_ref, price
from lab.operator import command
from lab.pgbouncer import PgBouncer
from lab.samples import card
from lab.wait import PATIENCE
from lab.web import fetch

# xmin changes with any write, even one of the same values.
EVERY_ROW = """SELECT query_to_xml(format('SELECT xmin, * FROM %I ORDER BY ctid', tablename), true, true, '')
               FROM pg_tables WHERE schemaname = 'public' ORDER BY tablename"""


@pytest.fixture
def pgbouncer(lab, postgresql):
    pooler = lab.enter_context(PgBouncer(postgresql, postgresql.new_ledger(), lab.folder / "pgbouncer.log"))
    lab.ledger = pooler.url
    lab.api.apply(objects.namespace("team"))
    return pooler


def bills(lab):
    return {bill["metadata"]["name"]: bill.get("status", {}) for bill in lab.api.find("Bill", "team")}


def wait_bills(lab, total):
    """The hours may lie in two months."""
    lab.wait_equal("the Bills", lambda: sum(Decimal(bill.get("amount", 0)) for bill in bills(lab).values()), total)


def figures(lab):
    model = lab.status(MODEL)
    hours = [method["hours"] for method in lab.status(item_ref("cards"))["methods"]]
    return [model["billedThrough"], model["hours"], model["months"], hours, bills(lab)]


def test_bills_corrections_and_reports_work_through_it(lab, pgbouncer):
    first = load_ramp(lab)
    _, operator = start_at(lab, first + 2 * HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    wait_bills(lab, 30)

    lab.api.apply(cost_model(first, price("cards", 4), corrections=[correction("typo", first)]))

    wait_correction(lab, "typo")
    wait_bills(lab, 24)
    assert hourly(lab, first, 2) == [4, 20]
    assert len(revisions(lab, first)) == 2
    assert ledger.verify(pgbouncer.url) == ledger.verify(pgbouncer.target)
    url = f"{operator.url}/api/v1/report?by=hour&from={rfc3339(first)}&to={rfc3339(first + 2 * HOUR)}"
    answer = fetch(url, headers={"Authorization": f"Bearer {tenants.finance(lab)}"})
    assert [Decimal(row["amount"]) for row in answer.json()] == [4, 20]
    assert "billing has stopped" not in operator.log()


def hold(lab, gateway, when):
    """Keeps requests waiting. Returns the fault, and the event that lets them through."""
    released = threading.Event()
    lab.callback(released.set)

    def wait(exchange):
        released.wait(4 * PATIENCE)
        exchange.relay()

    return gateway.inject(wait, when), released


@pytest.mark.parametrize("moment", ["at rest", "before an hour opens", "before a result", "before a correction"])
def test_a_failover_to_an_older_copy_stops_billing_until_it_is_undone(lab, postgresql, pgbouncer, moment):
    # Within one month, so that there is one Bill.
    first = load_ramp(lab, first=first_hour(6))
    original, copy = pgbouncer.target, postgresql.new_ledger()
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    # An operator at rest looks at its ledger once in this time, so a long one leaves it to the write.
    retry_interval = "1s" if moment == "at rest" else "1m"
    clock, operator = start_at(lab, first + HOUR + MINUTE, prometheus_url=gateway.url, retry_interval=retry_interval)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    command("ledger", "copy", "--ledger", pgbouncer.url, copy)
    copied = postgresql.execute(copy, EVERY_ROW)
    clock.set(first + 2 * HOUR + MINUTE)
    lab.wait_method_hour("cards", "Use", first + HOUR)
    lab.wait_hour(first + HOUR)
    wait_bills(lab, 30)
    held, released = hold(lab, gateway, lambda request: request.is_measurement)
    if moment == "before a result":
        clock.set(first + 3 * HOUR + MINUTE)
        lab.wait_for("the third hour's query", lambda: held.struck)
        lab.wait_hour(first + 2 * HOUR, "Pending")
        lab.wait_method_hour("cards", "Use", first + 2 * HOUR, "Pending")
        lab.wait_equal("incomplete hours", lambda: [bill["incompleteHours"] for bill in bills(lab).values()], [1])
    (connection,) = lab.wait_for("only billing's connection", pgbouncer.clients, lambda found: len(found) == 1)
    shown = figures(lab)

    pgbouncer.point_at(copy)
    released.set()
    if moment == "before an hour opens":
        clock.set(first + 3 * HOUR + MINUTE)
    if moment == "before a correction":
        lab.api.apply(cost_model(first, price("cards", 10), corrections=[correction("again", first, remeasure=True)]))

    ledger.wait_token(lab, "LedgerBehind")
    # The copy was found out over the old connection, which lasted until the operator itself closed it.
    assert "lacks what was committed to it" in operator.log()
    assert "has gone or been replaced" not in operator.log()
    assert pgbouncer.why_closed(connection) == "client close request"
    lab.stays_equal("the figures", lambda: figures(lab), shown)
    assert postgresql.execute(copy, EVERY_ROW) == copied

    pgbouncer.point_at(original)
    clock.set(first + 4 * HOUR + MINUTE)

    lab.wait_billed_through(first + 4 * HOUR)
    lab.wait_condition(MODEL, "Billing")
    if moment == "before a correction":
        wait_correction(lab, "again")
    wait_bills(lab, 100)
    assert hourly(lab, first, 4) == [10, 20, 30, 40]
    assert [len(revisions(lab, first + n * HOUR)) for n in (1, 2, 3)] == [1, 1, 1]
    ledger.verify(original)
    assert postgresql.execute(copy, EVERY_ROW) == copied


def test_a_failover_between_two_months_of_bills_changes_neither(lab, postgresql, pgbouncer):
    april = first_hour(4)
    first, copy = april - 2 * HOUR, postgresql.new_ledger()
    lab.prometheus.load(card("a").between(first, april + HOUR))
    gateway = lab.enter_context(lab.cluster.gateway())
    config = lab.cluster.kubeconfig_through(gateway, lab.folder)
    clock, _ = start_at(lab, first + HOUR + MINUTE, kubeconfig=config, retry_interval="1m")
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    wait_bills(lab, 10)
    command("ledger", "copy", "--ledger", pgbouncer.url, copy)
    clock.set(april + HOUR + MINUTE)
    wait_bills(lab, 30)
    lab.wait_for("March to be Final", lambda: bills(lab)[f"gpu-{LAST_YEAR}-03"]["phase"] == "Final")
    shown = bills(lab)

    # April's Bill is written before March is read.
    held, released = hold(lab, gateway, lambda request: request.method == "PATCH" and "/bills/" in request.path)
    lab.api.delete(Ref("Bill", f"gpu-{LAST_YEAR}-04", "team"))
    lab.wait_for("April's Bill to be made again", lambda: held.struck)
    pgbouncer.point_at(copy)
    released.set()

    lab.wait_equal("the Bills", lambda: bills(lab), shown)
    lab.stays_equal("the Bills", lambda: bills(lab), shown)


def test_a_failover_that_loses_only_what_others_wrote_hides_no_new_hour(lab, postgresql, pgbouncer):
    first, copy, grant = load_ramp(lab), postgresql.new_ledger(), budget_ref("grant")
    period = {"from": rfc3339(first), "to": rfc3339(first + 6 * HOUR)}
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)), budget(grant, 1000, **period))
    clock, operator = start_at(lab, first + HOUR + MINUTE, retry_interval="1m")
    wait_spent(lab, grant, 10)
    command("ledger", "copy", "--ledger", pgbouncer.url, copy)
    others = "INSERT INTO changes SELECT MAX(id) + generate_series(1, 50), 0, 3600, 1 FROM changes"
    postgresql.execute(pgbouncer.target, others)
    lab.api.apply(budget(grant, 100, **period))
    lab.wait_status(grant, "a tenth as spent", lambda status: Decimal(status["percent"]) == 10)

    pgbouncer.point_at(copy)
    clock.set(first + 2 * HOUR + MINUTE)
    wait_spent(lab, grant, 30)
    lab.api.apply(cost_model(first, price("cards", 4), corrections=[correction("typo", first)]))

    wait_spent(lab, grant, 24)
    assert "billing has stopped" not in operator.log()
