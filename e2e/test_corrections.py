"""Corrections: the one way to change a billed hour, which runs once and leaves the old result on record."""

from decimal import Decimal

import pytest

from lab.clock import HOUR, MINUTE
from lab.history import correction, hourly, load_ramp, querying, revisions, start_at, wait_correction
from lab.objects import MODEL, billing_item, cost_model, price
from lab.prometheus import Prometheus
from lab.samples import Series, card


@pytest.fixture
def first(lab):
    """The first of three hours, billed 10, 20 and 30."""
    first = load_ramp(lab)
    start_at(lab, first + 3 * HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_billed_through(first + 3 * HOUR)
    return first


@pytest.mark.usefixtures("each_ledger")
def test_a_price_is_back_dated_only_by_a_correction_which_runs_once(lab, first):
    """A new price must leave closed hours alone, yet there must be a deliberate way to rate them again.

    https://github.com/kubecost/kubecost/issues/2071
    """
    lab.apply_ready(cost_model(first, price("cards", 4)))
    assert hourly(lab, first, 3) == [10, 20, 30]
    typo = correction("typo", first, 2, reason="The price was 4")

    lab.api.apply(cost_model(first, price("cards", 4), corrections=[typo]))

    assert Decimal(wait_correction(lab, "typo")["delta"]) == -18
    assert hourly(lab, first, 3) == [4, 8, 30]
    assert Decimal(lab.wait_hour(first)["amount"]) == 4
    old, new = revisions(lab, first)
    assert [(r["revision"], Decimal(r["amount"]), Decimal(r["delta"])) for r in (old, new)] == [
        ("1", 10, 10),
        ("2", 4, -6),
    ]
    assert "typo" in new["reason"]
    assert "The price was 4" in new["reason"]

    lab.operators[0].kill()
    lab.api.delete(MODEL)
    lab.api.apply(cost_model(first, price("cards", 1000), corrections=[typo]))
    start_at(lab, first + 4 * HOUR + MINUTE)

    lab.wait_billed_through(first + 4 * HOUR)
    assert Decimal(wait_correction(lab, "typo")["delta"]) == -18
    assert hourly(lab, first, 4) == [4, 8, 30, 40]


@pytest.mark.usefixtures("each_ledger")
@pytest.mark.on_sanitizers
def test_only_the_listed_items_are_corrected_and_an_equal_result_is_no_revision(lab):
    first = load_ramp(lab)
    start_at(lab, first + HOUR + MINUTE)
    items = billing_item("cards"), billing_item("other", querying("Other", "cards"))
    lab.api.apply(*items, cost_model(first, price("cards", 10), price("other", 10, "Other")))
    lab.wait_hour(first)
    prices = price("cards", 11), price("other", 500, "Other")
    corrections = [correction(name, first, items=["cards"]) for name in ("once", "again")]

    lab.api.apply(cost_model(first, *prices, corrections=corrections[:1]))
    assert Decimal(wait_correction(lab, "once")["delta"]) == 1
    lab.api.apply(cost_model(first, *prices, corrections=corrections))
    assert Decimal(wait_correction(lab, "again")["delta"]) == 0

    assert lab.amounts("item") == {"cards": 11, "other": 10}
    assert sorted(revision["item"] for revision in revisions(lab, first)) == ["cards", "cards", "other"]


@pytest.mark.on_newest
def test_only_remeasure_asks_again_and_it_reads_past_what_a_wrong_rule_recorded(lab, hour):
    lab.prometheus.load(card("a").during(hour), Series("held", resource="a", namespace="team").during(hour, 8))
    start_at(lab, hour + HOUR + MINUTE)
    method = querying("Use", "held")
    lab.api.apply(billing_item("cards", method, records={"held": "cards * 8"}), cost_model(hour, price("cards", 10)))
    assert Decimal(lab.wait_hour(hour)["amount"]) == 80
    lab.apply_ready(billing_item("cards", method, records={"held": "cards * 1"}))
    corrections = [correction("reprice", hour), correction("remeasure", hour, remeasure=True)]

    lab.api.apply(cost_model(hour, price("cards", 10), corrections=corrections[:1]))
    assert Decimal(wait_correction(lab, "reprice")["delta"]) == 0
    lab.api.apply(cost_model(hour, price("cards", 10), corrections=corrections))
    assert Decimal(wait_correction(lab, "remeasure")["delta"]) == -70

    assert [Decimal(revision["amount"]) for revision in revisions(lab, hour)] == [80, 10]


def test_when_prometheus_has_lost_an_hour_it_can_be_priced_again_but_not_measured_away(lab, first):
    emptied = Prometheus(lab.folder / "emptied")
    lab.callback(emptied.kill)
    emptied.wait_ready()
    lab.operators[0].stop()
    start_at(lab, first + 3 * HOUR + 2 * MINUTE, prometheus_url=emptied.url)
    corrections = [correction("remeasure", first, remeasure=True), correction("reprice", first + HOUR)]

    lab.api.apply(cost_model(first, price("cards", 100), corrections=corrections))

    assert "no longer has" in wait_correction(lab, "remeasure", "Failed")["message"]
    assert Decimal(wait_correction(lab, "reprice")["delta"]) == 180
    assert hourly(lab, first, 3) == [10, 200, 30]
    lab.wait_hour(first, "Billed")


@pytest.mark.usefixtures("each_ledger")
def test_a_correction_whose_query_fails_keeps_the_result_and_finishes_when_mended(lab, first):
    lab.apply_ready(billing_item("cards", querying("Use", "no_such_function(cards)")))
    lab.api.apply(cost_model(first, price("cards", 10), corrections=[correction("double", first, remeasure=True)]))
    assert "no_such_function" in wait_correction(lab, "double", "Failed")["message"]
    assert hourly(lab, first, 3) == [10, 20, 30]

    lab.api.apply(billing_item("cards", querying("Use", "cards * 2")))

    assert Decimal(wait_correction(lab, "double")["delta"]) == 10
    assert hourly(lab, first, 3) == [20, 20, 30]
