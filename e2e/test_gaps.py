"""An hour that is known to lack something is not Billed, and a total that lacks a method says so."""

from decimal import Decimal

import pytest

from lab import ledger, objects, tenants
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import correction, querying, revisions, start_at, wait_correction
from lab.objects import MODEL, billing_item, cost_model, item_ref, price
from lab.operator import command
from lab.samples import Series, card
from lab.web import fetch

pytestmark = pytest.mark.on_newest

EXPORTER = Series("exporter_info")


def watched(gaps, **fields):
    return billing_item("cards", querying("Use", "cards", coverage="exporter_info", gaps=gaps), **fields)


@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger")
def test_a_gap_names_its_minutes_and_series_until_late_data_fills_it(lab, hour):
    wanted = Series("wanted", resource="b", node="node-7")
    lab.prometheus.load(*(series.during(hour) for series in (EXPORTER, card("a"), wanted)))
    lab.prometheus.load(card("b").during(hour), until=hour + 20 * MINUTE)
    start_at(lab, hour + HOUR + MINUTE)
    item = watched("wanted unless on (resource) cards")
    lab.api.apply(item, cost_model(hour, price("cards", 60)))

    # Prometheus shows the last sample for 5 more minutes.
    shown = lab.wait_hour(hour, "Partial")
    assert shown["amount"] == "84"
    assert f"{rfc3339(hour)[11:13]}:24-" in shown["message"]
    assert '{node="node-7", resource="b"}' in shown["message"]

    lab.api.apply(cost_model(hour, price("cards", 120), corrections=[correction("double", hour)]))
    wait_correction(lab, "double")
    assert "node-7" in lab.wait_hour(hour, "Partial")["message"]

    lab.prometheus.load(card("b").during(hour), after=hour + 20 * MINUTE)
    assert lab.wait_hour(hour)["amount"] == "240"
    # If the data arrives between a try's queries for gaps and for usage, that try is one more Partial revision.
    assert [row["phase"] for row in revisions(lab, hour)] in (["Partial"] * tries + ["Billed"] for tries in (2, 3))
    ledger.verify(lab.ledger)


def test_a_record_of_gaps_is_believed_only_where_its_rule_ran(lab, hour):
    """The first hour was recorded before the item had gaps. In the second, only the records say that all was well."""
    lost = Series("lost", node="node-7")
    held = Series("held", resource="a", namespace="team")
    lab.prometheus.load(*(series.between(hour, hour + 2 * HOUR) for series in (EXPORTER, card("a"), held, lost)))
    lab.prometheus.load(Series("missing").during(hour + HOUR, 0))
    start_at(lab, hour + 2 * HOUR + MINUTE)
    method = querying("Use", "held", coverage="exporter_info", gaps="missing > 0")
    item = billing_item("cards", method, records={"held": "cards", "missing": "lost or vector(0)"})
    lab.api.apply(item, cost_model(hour, price("cards", 1)))

    assert "node-7" in lab.wait_hour(hour, "Partial")["message"]
    lab.wait_hour(hour + HOUR)


def test_a_gap_counts_also_where_only_the_recorded_usage_is_left(lab, hour):
    held = Series("held", resource="a", namespace="team")
    lab.prometheus.load(*(series.during(hour) for series in (EXPORTER, held, Series("lost", node="node-7"))))
    start_at(lab, hour + HOUR + MINUTE)
    method = querying("Use", "held", coverage="exporter_info", gaps="missing > 0")
    item = billing_item("cards", method, records={"held": "cards", "missing": "lost or vector(0)"})
    lab.api.apply(item, cost_model(hour, price("cards", 1)))

    shown = lab.wait_hour(hour, "Partial")
    assert (shown["amount"], "node-7" in shown["message"]) == ("1", True)


def test_a_bad_gaps_query_is_named_and_stops_no_other_method(lab, hour):
    lab.prometheus.load(*(series.between(hour, hour + 2 * HOUR) for series in (EXPORTER, card("a"))))
    start_at(lab, hour + HOUR + MINUTE)
    methods = querying("Use", "cards", gaps="rate(lost)"), querying("Other", "cards")
    lab.api.apply(billing_item("cards", *methods), cost_model(hour, price("cards", 1), price("cards", 2, "Other")))

    assert "Use: meter.gaps fails" in lab.wait_condition(item_ref("cards"), "MetricsFound", False)["message"]
    assert "the gaps query" in lab.wait_method_hour("cards", "Use", hour, "Failed")["message"]
    lab.wait_method_hour("cards", "Other", hour)


def test_a_resource_without_labels_is_missed_only_where_an_override_tests_them(lab, hour):
    models = Series("models", resource="a", namespace="team", label_model="A100")
    lab.prometheus.load(*(series.during(hour) for series in (card("a"), card("b"), models)))
    start_at(lab, hour + HOUR + MINUTE)
    methods = [{**querying(name, "cards"), "labels": {"query": "models"}} for name in ("Use", "Flat")]
    dear = [{"labels": {"model": ["A100"]}, "price": 9}]
    prices = price("cards", 1, overrides=dear), price("cards", 1, "Flat")
    lab.api.apply(billing_item("cards", *methods), cost_model(hour, *prices))

    assert "1 of 2 resources" in lab.wait_method_hour("cards", "Use", hour, "Partial")["message"]
    lab.wait_method_hour("cards", "Flat", hour)

    lab.prometheus.load(Series("models", resource="b", namespace="team", label_model="A100").during(hour))
    lab.wait_method_hour("cards", "Use", hour)
    assert lab.amounts("method") == {"Use": 18, "Flat": 2}


def test_a_correction_follows_a_tighter_coverage_query(lab, hour):
    lab.prometheus.load(card("a").during(hour), EXPORTER.during(hour), Series("strict").during(hour, 1, (0, 30)))
    start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(watched(""), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)

    lab.apply_ready(billing_item("cards", querying("Use", "cards", coverage="strict")))
    lab.api.apply(cost_model(hour, price("cards", 1), corrections=[correction("tighter", hour, remeasure=True)]))

    wait_correction(lab, "tighter")
    shown = lab.wait_hour(hour, "Partial")
    assert shown["amount"] == "1"
    assert "no coverage for" in shown["message"]


@pytest.mark.usefixtures("each_ledger")
def test_totals_are_incomplete_while_a_price_does_not_resolve(lab, hour):
    def marks():
        reply = fetch(f"{operator.url}/api/v1/incomplete", headers={"Authorization": f"Bearer {token}"})
        return {
            "API": len(reply.json()),
            "status": sum(month["incompleteHours"] for month in lab.status(MODEL).get("months", [])),
            "Bills": sum(bill.get("status", {}).get("incompleteHours", 0) for bill in lab.api.find("Bill")),
        }

    def warning(*flags):
        return command("report", "--ledger", lab.ledger, "--to", rfc3339(hour + 2 * HOUR), *flags).stderr

    disk = Series("disks", resource="d", namespace="team")
    lab.prometheus.load(*(series.between(hour, hour + 2 * HOUR) for series in (card("a"), disk)))
    token = tenants.finance(lab)
    _, operator = start_at(lab, hour + 2 * HOUR + MINUTE)
    lab.api.apply(
        objects.namespace("team"), billing_item("cards"), cost_model(hour, price("cards", 1), price("disks", 5))
    )
    lab.wait_billed_through(hour + 2 * HOUR)

    lab.wait_equal("the incomplete hours", marks, {"API": 2, "status": 2, "Bills": 2})
    assert "2 hours are incomplete" in warning()
    assert "disks/Use: not billed, as its price does not resolve" in warning()
    assert warning("--where=item=cards") == ""

    lab.api.apply(billing_item("disks"))
    lab.wait_equal("the amounts", lambda: lab.amounts("item"), {"cards": Decimal(2), "disks": Decimal(10)})
    lab.wait_equal("the incomplete hours", marks, {"API": 0, "status": 0, "Bills": 0})
    assert warning() == ""
