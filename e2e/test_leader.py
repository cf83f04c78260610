"""Of several replicas one works, another takes over, and one that has lost the Lease does no harm."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import ledger, objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE
from lab.gateway import Gateway
from lab.history import hourly, load_ramp
from lab.objects import OPERATOR_NAMESPACE, billing_item, cost_model, item_ref, price
from lab.slark import AGENT
from lab.web import fetch

LEASE = Ref("Lease", "slark-operator", OPERATOR_NAMESPACE)


def leads(operator):
    return "\nslark_operator_leader 1\n" in fetch(f"{operator.url}/metrics").text


def replica(lab, clock=None, **flags):
    """The first of a test leads."""
    operator = lab.start_operator(clock and clock.environment, leader_elect="true", retry_interval="1s", **flags)
    lab.wait_present(LEASE)
    return operator


def wait_lost(lab, operator):
    """It ends by itself, with status 1 and the reason."""
    lab.operators.remove(operator)
    lab.wait_equal("the old leader's exit status", lambda: operator.exit_status, 1)
    operator.kill()
    assert "the Lease was lost" in operator.log()


def test_a_standby_is_ready_does_nothing_and_takes_over_after_sigterm_and_after_a_kill(lab):
    first = load_ramp(lab)
    clock = lab.clock_at(first + HOUR + MINUTE)
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    one, two = replica(lab, clock), replica(lab, clock, prometheus_url=gateway.url)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    assert (leads(one), leads(two), gateway.requests) == (True, False, [])

    holder = lab.api.get(LEASE)["spec"]["holderIdentity"]
    assert one.stop() == 0
    assert lab.api.get(LEASE)["spec"].get("holderIdentity") != holder, "it is handed on, not left to expire"
    clock.set(first + 2 * HOUR + MINUTE)
    lab.wait_billed_through(first + 2 * HOUR)
    assert leads(two)

    three = replica(lab, clock)
    two.kill()
    clock.set(first + 3 * HOUR + MINUTE)
    lab.stays_equal("the standby leading before the Lease expires", lambda: leads(three), False, seconds=3)
    lab.wait_billed_through(first + 3 * HOUR)

    assert lab.api.get(LEASE)["spec"]["leaseTransitions"] == 2
    assert hourly(lab, first, 3) == [10, 20, 30]
    assert len(ledger.history(lab.ledger)["revisions"]) == 3


@pytest.mark.usefixtures("each_ledger")
def test_a_paused_leader_that_wakes_damages_no_bill_and_evicts_no_pod(lab):
    """It wakes to a wrong measurement in its socket, and to a restart that it had half done."""
    first, slark = load_ramp(lab), lab.start_slark({AGENT: 2})
    clock = lab.clock_at(first + HOUR + MINUTE)
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    old = replica(lab, clock, prometheus_url=gateway.url)
    new = replica(lab, clock)
    asked, paused = threading.Event(), threading.Event()

    def answer_wrongly_once_paused(exchange):
        with gateway.ask_upstream(exchange.asked) as response:
            body = response.read().replace(b'"2"]', b'"999"]')
        if b'"999"]' in body:
            asked.set()
        paused.wait()
        exchange.reply(200, {}, body)

    with slark.kubelet.paused():
        lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
        lab.wait_hour(first)
        lab.wait_equal("evictions", slark.evictions, {AGENT: 1})
        gateway.inject(answer_wrongly_once_paused, lambda request: request.is_measurement)
        clock.set(first + 2 * HOUR + MINUTE)
        lab.wait_for("a measurement", asked.is_set)
        # By then it has let go of the ledger's lock, which SQLite would leave with a paused process.
        lab.wait_hour(first + HOUR, "Pending")
        os.kill(old.pid, signal.SIGSTOP)
        paused.set()

    lab.wait_billed_through(first + 2 * HOUR)
    lab.wait_condition(item_ref("cards"), "SlarkReloaded")
    bills, holder = ledger.history(lab.ledger), lab.api.get(LEASE)["spec"]["holderIdentity"]
    # With nobody else at work, every write from here on is the old leader's.
    new.kill()
    lab.api.apply(objects.handwritten_collection("disks", "diskUse"), cost_model(first, price("cards", 1000)))
    clock.set(first + 3 * HOUR + MINUTE)
    lab.cluster.audit.wait_quiet(0.3)

    os.kill(old.pid, signal.SIGCONT)
    wait_lost(lab, old)

    assert lab.cluster.audit.writes() == []
    assert lab.api.get(LEASE)["spec"]["holderIdentity"] == holder
    assert ledger.history(lab.ledger) == bills
    assert hourly(lab, first, 3) == [10, 20, None]


def test_postgresql_takes_its_lock_from_a_leader_paused_in_a_transaction(lab, postgresql):
    lab.ledger = postgresql.new_ledger()
    first = load_ramp(lab)
    clock = lab.clock_at(first + HOUR + MINUTE)
    old = replica(lab, clock)
    replica(lab, clock)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)

    def wait_locks(granted):
        sql = f"SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND granted = {granted}"
        lab.wait_equal(f"locks with granted = {granted}", lambda: postgresql.execute(lab.ledger, sql), "1")

    # The leader is paused while it queues behind this transaction, and so is handed the lock.
    hold = """DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('slark ledger'), hashtext('public'));
        WHILE NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'released') LOOP PERFORM pg_sleep(0.05); END LOOP;
    END $$"""
    with ThreadPoolExecutor() as pool:
        pool.submit(postgresql.execute, lab.ledger, hold)
        try:
            wait_locks(granted=True)
            clock.set(first + 2 * HOUR + MINUTE)
            wait_locks(granted=False)
            os.kill(old.pid, signal.SIGSTOP)
        finally:
            postgresql.execute(lab.ledger, "CREATE SCHEMA released")
    wait_locks(granted=True)

    lab.wait_billed_through(first + 2 * HOUR)
    os.kill(old.pid, signal.SIGCONT)
    wait_lost(lab, old)
    assert hourly(lab, first, 2) == [10, 20]
    assert len(ledger.history(lab.ledger)["revisions"]) == 2


@pytest.mark.on_sanitizers
def test_a_deleted_lease_is_written_again_and_a_stolen_one_ends_the_leader(lab):
    leader, standby = replica(lab), replica(lab)
    holder = lab.api.get(LEASE)["spec"]["holderIdentity"]

    lab.api.delete(LEASE)
    assert lab.wait_present(LEASE)["spec"]["holderIdentity"] == holder
    assert (leads(leader), leads(standby)) == (True, False)

    lab.api.patch(LEASE, {"spec": {"holderIdentity": "another"}})
    wait_lost(lab, leader)
    assert standby.stop() == 0
    assert lab.api.get(LEASE)["spec"]["holderIdentity"] == "another"
