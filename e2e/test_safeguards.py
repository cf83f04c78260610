"""Sequences of ordinary edits and losses, each of which could double, wipe or hide a charge."""

from decimal import Decimal

import pytest

from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.history import correction, start_at, wait_correction
from lab.objects import MODEL, billing_item, cost_model, method, namespace, price
from lab.operator import command
from lab.samples import Series, card


@pytest.fixture
def start():
    return hours_ago(7)


def wait_hour_message(lab, words):
    return lab.wait_status(MODEL, words, lambda status: words in status.get("hours", [{}])[0].get("message", ""))


def test_changing_the_key_and_later_the_name_bills_no_hour_again(lab, start):
    dated = {"from": rfc3339(start)}
    lab.prometheus.load(card("a").between(start, start + 3 * HOUR))
    clock, _ = start_at(lab, start + HOUR + MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(start, price("cards", 10, **dated)))

    lab.apply_ready(billing_item("cards", method("cards", item="second")))
    clock.set(start + 2 * HOUR + MINUTE)
    lab.wait_billed_through(start + 2 * HOUR)
    renamed = cost_model(start, price("cards", 10, "Hold", **dated), corrections=[correction("fix", start)])
    lab.apply_ready(billing_item("cards", method("cards", "Hold", item="second")), renamed)
    wait_correction(lab, "fix")
    clock.set(start + 3 * HOUR + MINUTE)
    lab.wait_billed_through(start + 3 * HOUR)

    assert list(lab.amounts("hour").values()) == [10, 10, 10]


def test_a_correction_after_renaming_a_cluster_reprices_its_hours_once(lab, start):
    lab.prometheus.load(card("a").during(start))
    start_at(lab, start + HOUR + MINUTE)

    def model(cluster, value, **spec):
        clusters = [{"name": cluster, "prometheus": {"url": lab.prometheus.url}}]
        return cost_model(start, price("cards", value), clusters=clusters, **spec)

    lab.apply_ready(billing_item("cards"), model("east", 10))
    lab.wait_hour(start)
    lab.apply_ready(model("shanghai", 12, corrections=[correction("fix", start)]))

    assert Decimal(wait_correction(lab, "fix")["delta"]) == 2
    assert lab.amounts("cluster") == {"east": 12}


def test_a_new_unit_is_never_billed_at_the_old_price(lab, start):
    lab.prometheus.load(card("a").between(start, start + 2 * HOUR))
    clock, _ = start_at(lab, start + 10 * MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(start, price("cards", 10)))

    thousandths = method("cards * 1000", item="cardsUse", unit={"en": "millicard-hours"})
    lab.apply_ready(billing_item("cards", thousandths), cost_model(start, price("cards", "0.01")))
    for end in (start + HOUR, start + 2 * HOUR):
        clock.set(end + MINUTE)
        lab.wait_billed_through(end)

    rows = lab.report("hour,method")
    assert [(row["quantity"], row["unit"], row["amount"]) for row in rows] == [
        ("1", "card-hours", "10"),
        ("1000", "millicard-hours", "10"),
    ]


def test_a_retry_neither_wipes_a_partial_hour_nor_moves_it_to_another_project(lab, start):
    lab.prometheus.load(card("a").during(start), Series("exporter").during(start, minutes=(0, 50)))
    lab.api.apply(namespace("team", "vision"))
    start_at(lab, start + HOUR + MINUTE)
    sound = billing_item("cards", method("cards", meter={"coverage": "exporter"}))
    lab.apply_ready(sound, cost_model(start, price("cards", 10)))
    lab.wait_hour(start, "Partial")

    lab.api.apply(namespace("team", "speech"))
    lab.apply_ready(billing_item("cards", method("carsd", item="cardsUse", meter={"coverage": "exporter"})))
    wait_hour_message(lab, "the stored result stays")
    assert lab.amounts("project") == {"vision": 10}

    lab.apply_ready(sound)
    lab.prometheus.load(Series("exporter", replica="b").during(start))
    lab.wait_hour(start)
    assert lab.amounts("project") == {"vision": 10}


def test_measuring_again_keeps_a_result_whose_source_series_are_gone(lab, start):
    recorded = Series("held", resource="a", namespace="team").during(start)
    lab.prometheus.load(recorded, Series("exporter").during(start))
    start_at(lab, start + HOUR + MINUTE)
    item = billing_item("cards", method("held", meter={"coverage": "exporter"}), records={"held": "cards"})
    lab.apply_ready(item, cost_model(start, price("cards", 12)))
    lab.wait_hour(start)

    lab.apply_ready(cost_model(start, price("cards", 12), corrections=[correction("fix", start, remeasure=True)]))

    assert "no longer gives" in wait_correction(lab, "fix", "Failed")["message"]
    assert lab.amounts("name") == {"a": 12}


def test_an_edited_correction_says_that_it_will_not_run_again(lab, start):
    lab.prometheus.load(card("a").between(start, start + 2 * HOUR))
    start_at(lab, start + 2 * HOUR + MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(start, price("cards", 10)))
    lab.wait_billed_through(start + 2 * HOUR)
    lab.apply_ready(cost_model(start, price("cards", 20), corrections=[correction("fix", start)]))
    wait_correction(lab, "fix")

    lab.apply_ready(cost_model(start, price("cards", 20), corrections=[correction("fix", start + HOUR)]))

    assert "a new name" in wait_correction(lab, "fix")["message"]
    assert list(lab.amounts("hour").values()) == [20, 10]


def test_labels_that_meet_no_resource_leave_the_hour_partial(lab, start):
    lab.prometheus.load(card("a").during(start), Series("info", resource="a", label_model="A100").during(start))
    start_at(lab, start + HOUR + MINUTE)
    overrides = [{"labels": {"model": ["A100"]}, "price": "99"}]

    item = billing_item("cards", method("cards", labels={"query": "info"}))
    lab.apply_ready(item, cost_model(start, price("cards", 10, overrides=overrides)))

    assert "mappers" in lab.wait_hour(start, "Partial")["message"]


def test_the_time_that_a_method_was_disabled_is_not_billed_at_a_dated_price(lab, start):
    lab.prometheus.load(card("a").between(start, start + 5 * HOUR))
    clock, _ = start_at(lab, start + MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(start, price("cards", 10, **{"from": rfc3339(start)})))

    lab.apply_ready(billing_item("cards", method("cards", enabled=False), method("cards", "Other")))
    lab.wait_condition(MODEL, "Ready", False)
    clock.set(start + 3 * HOUR + MINUTE)
    lab.wait_hour(start)
    lab.apply_ready(billing_item("cards"))
    assert rfc3339(start + 4 * HOUR) in lab.wait_condition(MODEL, "Ready")["message"]
    clock.set(start + 5 * HOUR + MINUTE)
    lab.wait_billed_through(start + 5 * HOUR)

    assert lab.amounts("hour") == {rfc3339(start): 10, rfc3339(start + 4 * HOUR): 10}


def test_a_failed_hour_that_is_too_old_to_be_listed_still_shows_its_cause(lab):
    old = hours_ago(27)
    nameless = Series("cards", pod="a").during(old, minutes=(0, 30))
    lab.prometheus.load(nameless, card("a").between(old + HOUR, hours_ago(0)))
    start_at(lab, hours_ago(0) + MINUTE)

    lab.apply_ready(billing_item("cards"), cost_model(old, price("cards", 10)))

    lab.wait_status(MODEL, "the cause", lambda status: "mappers.name" in str(status["conditions"]))
    assert "mappers.name" in command("report", "--ledger", lab.ledger).stderr


def test_a_report_warns_of_the_hours_since_the_operator_stopped(lab, start):
    lab.prometheus.load(card("a").during(start))
    _, operator = start_at(lab, start + HOUR + MINUTE)
    lab.apply_ready(billing_item("cards"), cost_model(start, price("cards", 10)))
    lab.wait_hour(start)
    operator.stop()

    span = ("--from", rfc3339(start + 3 * HOUR), "--to", rfc3339(start + 6 * HOUR))

    assert "3 hours are incomplete" in command("report", "--ledger", lab.ledger, *span).stderr
