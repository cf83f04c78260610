"""Hours that end while the operator runs, or while it is down. Its clock is moved so that no test waits for one."""

from decimal import Decimal

import pytest

from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.history import load_ramp, start_at
from lab.objects import MODEL, billing_item, cost_model, price


@pytest.fixture
def first(lab):
    """The first of six past hours, in which one resource holds 1, 2, 3… cards."""
    return load_ramp(lab)


def listed(lab):
    return {entry["start"]: entry["phase"] for entry in lab.status(MODEL).get("hours", [])}


def test_an_hour_is_billed_when_it_ends_with_nothing_else_to_wake_the_operator(lab, first):
    start_at(lab, first + 2 * HOUR - 5, retry_interval="5m")
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))

    assert Decimal(lab.wait_hour(first + HOUR)["amount"]) == 20


def test_an_hour_is_not_billed_before_it_ends(lab, first):
    clock, _ = start_at(lab, first + HOUR + 50 * MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    assert listed(lab) == {rfc3339(first): "Billed"}
    assert lab.status(MODEL)["billedThrough"] == rfc3339(first + HOUR)

    clock.set(first + 2 * HOUR)

    lab.wait_billed_through(first + 2 * HOUR)
    assert lab.amounts("hour") == {rfc3339(first): 10, rfc3339(first + HOUR): 20}


def test_an_hour_is_pending_until_the_settle_delay_is_over(lab, first):
    clock, _ = start_at(lab, first + HOUR + MINUTE, settle_delay="10m")
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first, "Pending")
    lab.stays_equal("the ledger's lines", lambda: lab.report("name"), [])

    clock.set(first + HOUR + 10 * MINUTE)

    assert Decimal(lab.wait_hour(first)["amount"]) == 10


def test_without_bill_from_billing_starts_with_the_next_hour(lab):
    # This one runs ahead of the real time, since the API server dates the CostModel by its own clock.
    present = hours_ago(0)
    clock, _ = start_at(lab, present + 30 * MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(None, price("cards", 10)))
    if hours_ago(0) != present:
        pytest.skip("the real hour ended during the test")

    clock.set(present + 2 * HOUR)

    lab.wait_equal("the listed hours", lambda: listed(lab), {rfc3339(present + HOUR): "NoData"})


def test_a_price_edit_holds_from_the_next_hour(lab, first):
    clock, _ = start_at(lab, first + HOUR + 10 * MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)

    lab.apply_ready(cost_model(first, price("cards", 1000)))
    clock.set(first + 3 * HOUR)

    lab.wait_billed_through(first + 3 * HOUR)
    assert lab.amounts("hour") == {rfc3339(first): 10, rfc3339(first + HOUR): 20, rfc3339(first + 2 * HOUR): 3000}


def test_hours_that_ended_while_it_was_down_are_each_billed_once(lab, first):
    _, operator = start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    operator.kill()

    start_at(lab, first + 5 * HOUR + MINUTE)

    lab.wait_billed_through(first + 5 * HOUR)
    assert lab.amounts("hour") == {rfc3339(first + n * HOUR): 10 * (n + 1) for n in range(5)}
