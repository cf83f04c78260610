"""An hour keeps the terms that it began with, and is billed once whatever is renamed around it.

The usage is 1, 2, 3… cards in successive hours, so an amount tells both its hour and its price.
"""

from decimal import Decimal

import pytest

from lab import objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import hourly, load_ramp, querying, rows, start_at
from lab.objects import MODEL, billing_item, cost_model, item_ref, price

LOCAL = {"name": "local"}


@pytest.fixture
def first(lab):
    return load_ramp(lab)


@pytest.fixture
def clock(lab, first):
    """Ten minutes into the second hour, with the first billed at 10 a card."""
    clock, _ = start_at(lab, first + HOUR + 10 * MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    return clock


def run_until(lab, clock, end, model=MODEL):
    clock.set(end + MINUTE)
    lab.wait_billed_through(end, model)


def dated(moment, value, method="Use", **fields):
    return price("cards", value, method, **{"from": rfc3339(moment)}, **fields)


def test_overrides_unit_and_divisor_hold_from_the_next_hour(lab, first, clock):
    lab.apply_ready(
        billing_item("cards", objects.method("cards", divisor=2, unit={"en": "pair-hours"})),
        cost_model(first, price("cards", 10, overrides=[{"namespaces": ["team"], "price": 1000}])),
    )

    run_until(lab, clock, first + 3 * HOUR)

    assert hourly(lab, first, 3) == [10, 20, 1500]
    assert [line["unit"] for line in rows(lab, "--lines")] == ["card-hours", "card-hours", "pair-hours"]


@pytest.mark.usefixtures("each_ledger")
def test_dated_prices_hold_from_their_hour_and_back_dating_changes_nothing(lab, first):
    clock, _ = start_at(lab, first + 3 * HOUR + MINUTE)
    discount = [{"namespaces": ["team"], "price": 1}]
    prices = [
        dated(first + 4 * HOUR, 1000, overrides=[]),
        price("cards", 10, overrides=discount),
        dated(first + HOUR, 100, overrides=[]),
    ]
    lab.api.apply(billing_item("cards"), cost_model(first, *prices))
    lab.wait_billed_through(first + 3 * HOUR)

    lab.apply_ready(cost_model(first, *prices, dated(first + 2 * HOUR, 7, overrides=[])))
    run_until(lab, clock, first + 5 * HOUR)

    assert hourly(lab, first, 5) == [1, 200, 300, 400, 5000]


@pytest.mark.usefixtures("each_ledger")
def test_a_price_or_cluster_added_later_starts_with_the_next_hour_or_at_its_from(lab, first, clock):
    item = billing_item("cards", *(querying(name, "cards") for name in ("Use", "Added", "Dated")))
    prices = price("cards", 10), price("cards", 100, "Added"), dated(first + HOUR, 1000, "Dated")
    lab.apply_ready(item, cost_model(first, *prices))
    run_until(lab, clock, first + 3 * HOUR)
    assert lab.amounts("method") == {"Use": 60, "Added": 300, "Dated": 5000}

    east = {"name": "east", "prometheus": {"url": lab.prometheus.url, "selector": 'cluster!="west"'}}
    lab.apply_ready(cost_model(first, *prices[:2], clusters=[LOCAL, east]))
    run_until(lab, clock, first + 5 * HOUR)

    assert {row["hour"] for row in rows(lab, "--by", "hour", "--where", "cluster=east")} == {rfc3339(first + 4 * HOUR)}


def test_an_item_that_arrives_hours_after_its_model_is_billed_from_the_start(lab, first):
    clock, operator = start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10), price("late", 100)))
    assert "late" in lab.wait_condition(MODEL, "Ready", False)["message"]
    clock.set(first + 3 * HOUR + MINUTE)
    lab.wait_equal("the amounts", lambda: lab.amounts("item"), {"cards": 60})
    operator.kill()
    start_at(lab, first + 3 * HOUR + 2 * MINUTE)

    lab.api.apply(billing_item("late", querying("Use", "cards") | {"item": "lateUse"}))

    lab.wait_equal("the amounts", lambda: lab.amounts("item"), {"cards": 60, "late": 600})


@pytest.mark.parametrize("deleted", [item_ref("cards"), MODEL], ids=lambda ref: ref.kind)
def test_an_hour_that_is_open_at_a_deletion_is_finished_and_is_the_last(lab, first, clock, deleted):
    lab.operators[0].stop()
    lab.api.delete(deleted)

    start_at(lab, first + 4 * HOUR + MINUTE)

    lab.wait_equal("the amounts", lambda: hourly(lab, first, 4), [10, 20, None, None])
    lab.stays_equal("the amounts", lambda: hourly(lab, first, 4), [10, 20, None, None], seconds=1)


RENAMES = {
    "nothing": {},
    "model and key": {"model": "renamed", "key": "renamedKey"},
    "BillingItem and key": {"item": "renamed", "key": "renamedKey"},
    "all but the key": {"model": "renamed", "item": "renamed", "method": "Renamed"},
}


@pytest.mark.parametrize("rename", RENAMES.values(), ids=RENAMES)
def test_objects_created_again_under_any_names_bill_no_hour_twice_and_skip_none(lab, first, clock, rename):
    names = {"model": "gpu", "item": "cards", "method": "Use", "key": "cardsUse", **rename}
    lab.api.delete(MODEL)
    lab.api.delete(item_ref("cards"))

    lab.apply_ready(
        billing_item(names["item"], objects.method("cards", names["method"], item=names["key"])),
        cost_model(first, price(names["item"], 1000, names["method"]), name=names["model"]),
    )
    run_until(lab, clock, first + 3 * HOUR, Ref("CostModel", names["model"]))

    assert hourly(lab, first, 3) == [10, 20, 3000]


@pytest.mark.usefixtures("each_ledger")
def test_a_method_and_then_its_key_renamed_in_place_bill_no_hour_twice_and_skip_none(lab, first, clock):
    model = cost_model(first, price("cards", 100, "Renamed"))
    lab.apply_ready(billing_item("cards", objects.method("cards", "Renamed", item="cardsUse")), model)
    run_until(lab, clock, first + 3 * HOUR)

    lab.apply_ready(billing_item("cards", objects.method("cards", "Renamed", item="renamedKey")))
    run_until(lab, clock, first + 5 * HOUR)

    assert hourly(lab, first, 5) == [10, 20, 300, 400, 500]


@pytest.mark.usefixtures("each_ledger")
def test_a_new_cluster_name_bills_no_hour_twice_and_skips_none(lab, first, clock):
    lab.operators[0].stop()

    start_at(lab, first + 4 * HOUR + MINUTE, cluster_name="renamed")

    lab.wait_billed_through(first + 4 * HOUR)
    assert hourly(lab, first, 4) == [10, 20, 30, 40]


def test_a_remote_cluster_renamed_bills_no_hour_twice_and_skips_none(lab, first):
    def model(cluster):
        clusters = [{"name": cluster, "prometheus": {"url": lab.prometheus.url}}]
        return cost_model(first, price("cards", 10), clusters=clusters)

    clock, _ = start_at(lab, first + HOUR + 10 * MINUTE)
    lab.apply_ready(billing_item("cards"), model("east"))
    lab.wait_hour(first)

    lab.apply_ready(model("west"))
    run_until(lab, clock, first + 3 * HOUR)

    assert lab.amounts("cluster") == {"east": 30, "west": 30}


@pytest.mark.usefixtures("each_ledger")
def test_a_renamed_model_owns_its_hours_in_statuses_bills_and_reports(lab, first, clock):
    def owners():
        bills = {bill["metadata"]["labels"]["cost.slark.io/model"] for bill in lab.api.find("Bill")}
        return lab.amounts("model"), bills

    fleet = Ref("CostModel", "fleet")
    run_until(lab, clock, first + 2 * HOUR)
    lab.api.apply(cost_model(first + HOUR, price("cards", 1000), name=fleet.name))
    lab.wait_condition(fleet, "Ready", False, "Conflict")
    lab.api.delete(MODEL)

    lab.wait_equal("the owners", owners, ({"gpu": 10, "fleet": 20}, {"gpu", "fleet"}))
    assert [row["amount"] for row in rows(lab, "--where=model=fleet")] == ["20"]
    assert lab.wait_hour(first + HOUR, model=fleet)["amount"] == "20"
    assert sum(Decimal(month["amount"]) for month in lab.status(fleet)["months"]) == 20

    lab.api.patch(fleet, {"spec": {"billFrom": rfc3339(first)}})
    lab.wait_equal("the owners", owners, ({"fleet": 30}, {"fleet"}))
    lab.api.delete(fleet)
    lab.wait_equal("the owners", owners, ({"gpu": 30}, {"gpu"}))
