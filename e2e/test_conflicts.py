"""Two owners for one name: BillingItems among themselves, hand-written objects, and CostModels."""

from decimal import Decimal

import pytest

from lab import objects
from lab.api import Ref
from lab.objects import (
    billing_item,
    collection_ref,
    cost_model,
    display_ref,
    item_ref,
    method,
    price,
    records_of,
    rule_ref,
)
from lab.samples import card


def all_records(lab):
    return sorted(record for rule in lab.api.find("PrometheusRule") for record in records_of(rule))


def conflict(lab, ref):
    return lab.wait_condition(ref, "Ready", False, "Conflict")["message"]


def test_a_record_declared_alike_is_written_once_and_outlives_its_first_item(lab):
    lab.start_operator()
    lab.apply_ready(billing_item("first", records={"shared": "sum(raw)", "one": "shared"}))
    lab.apply_ready(billing_item("second", records={"shared": "sum(raw)", "two": "shared"}))
    assert all_records(lab) == [("one", "shared"), ("shared", "sum(raw)"), ("two", "shared")]

    lab.api.delete(item_ref("first"))

    lab.wait_equal("the records", lambda: all_records(lab), [("shared", "sum(raw)"), ("two", "shared")])


@pytest.mark.parametrize(
    "rival",
    [
        billing_item("a-rival", records={"shared": "max(raw)"}),
        billing_item("a-rival", method("other", item="holderUse")),
        billing_item("a-rival", category="holder"),
    ],
    ids=["record", "item", "category"],
)
def test_the_present_holder_keeps_a_name_until_it_goes(lab, rival):
    lab.start_operator()
    lab.apply_ready(billing_item("holder", records={"shared": "sum(raw)"}))

    lab.api.apply(rival)
    assert "holder" in conflict(lab, Ref.of(rival))
    lab.wait_condition(item_ref("holder"), "Ready")
    assert all_records(lab) == [("shared", "sum(raw)")]
    assert not lab.api.get(collection_ref("a-rival"))

    lab.api.delete(item_ref("holder"))
    lab.wait_condition(Ref.of(rival), "Ready")
    assert lab.api.get(collection_ref("a-rival"))


def test_an_older_item_cannot_take_a_name_by_an_edit_even_across_a_restart(lab):
    operator = lab.start_operator()
    lab.apply_ready(billing_item("elder"))
    lab.apply_ready(billing_item("younger", category="Card"))
    operator.stop()

    lab.api.apply(billing_item("elder", category="Card"))
    lab.start_operator()

    assert "younger" in conflict(lab, item_ref("elder"))
    lab.wait_condition(item_ref("younger"), "Ready")


@pytest.mark.parametrize(
    "handwritten",
    [
        objects.handwritten_collection("by-hand", item="cardsUse"),
        objects.handwritten_display("by-hand", category="cards", item="diskUse"),
        objects.handwritten_collection(collection_ref("cards").name, item="diskUse"),
        display_ref("cards").new(data={"unrelated": "and unlabelled"}),
    ],
    ids=["same item", "same display name", "same name", "same name without the label"],
)
def test_a_handwritten_config_is_never_touched_and_ours_follows_its_deletion(lab, hour, handwritten):
    theirs, ours = Ref.of(handwritten), {collection_ref("cards"), display_ref("cards")}
    lab.api.apply(handwritten)
    before = lab.api.get(theirs)
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    lab.api.apply(billing_item("cards", records={"unused": "raw"}), cost_model(hour, price("cards", 2)))

    assert theirs.name in conflict(lab, item_ref("cards"))
    assert Decimal(lab.wait_hour(hour)["amount"]) == 2
    lab.wait_present(rule_ref("cards"))
    assert lab.api.get(theirs) == before
    assert not any(lab.api.get(ref) for ref in ours - {theirs})

    lab.api.delete(theirs)
    lab.wait_condition(item_ref("cards"), "Ready")
    assert all(lab.api.get(ref)["metadata"]["ownerReferences"] for ref in ours)


def test_a_handwritten_rule_of_the_same_name_is_never_touched(lab):
    rule = rule_ref("cards")
    lab.api.apply(rule.new(spec={"groups": [{"name": "by-hand", "rules": [{"record": "theirs", "expr": "1"}]}]}))
    before = lab.api.get(rule)
    lab.start_operator()
    lab.api.apply(billing_item("cards", records={"ours": "raw"}))

    assert rule.name in conflict(lab, item_ref("cards"))
    lab.api.delete(item_ref("cards"))
    lab.apply_ready(billing_item("other"))
    assert lab.api.get(rule) == before


def test_a_cluster_is_billed_by_one_cost_model(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    lab.apply_ready(billing_item("cards"), cost_model(hour, price("cards", 2), name="holder"))

    lab.api.apply(cost_model(hour, price("cards", 50), name="a-rival"))

    assert "holder" in conflict(lab, Ref("CostModel", "a-rival"))
    lab.wait_hour(hour, model=Ref("CostModel", "holder"))
    assert lab.amounts("model") == {"holder": 2}
