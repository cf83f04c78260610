"""Outages, late data and failing queries: an hour says how much of it was seen, and money never goes silently."""

import math
from decimal import Decimal

import pytest

from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.history import covered_cards, hourly, load_ramp, querying, revisions, rows, start_at
from lab.objects import MODEL, billing_item, cost_model, item_ref, price
from lab.samples import Series, card
from lab.stub import Stub, one_card

EXPORTER = Series("exporter_info")
BROKEN = "no_such_function(cards)"


def scraped(hour, minutes=(0, 60), cards=1):
    return card("a").during(hour, cards, minutes), EXPORTER.during(hour, 1, minutes)


def time_of_day(moment):
    return rfc3339(moment)[11:16]


def wait_message(lab, hour, phase, words):
    return lab.wait_for(
        f"a message with {words!r}", lambda: lab.wait_hour(hour, phase), lambda h: words in h["message"]
    )


@pytest.mark.on_newest
def test_coverage_decides_the_phase_and_a_hole_is_named(lab):
    """A store that picks the replica with a hole in it must not pass that off as less usage.

    https://github.com/thanos-io/thanos/issues/7364
    """
    whole, holed, uncovered, idle, dark = (hours_ago(n) for n in range(6, 1, -1))
    lab.prometheus.load(
        *scraped(whole),
        *scraped(holed, (0, 20)),
        *scraped(holed, (40, 60)),
        card("a").during(uncovered),
        EXPORTER.during(idle),
    )
    start_at(lab, dark + HOUR + MINUTE)
    lab.api.apply(covered_cards(), cost_model(whole, price("cards", 60)))
    lab.wait_billed_through(dark + HOUR)

    status = lab.status(MODEL)
    hours = status["hours"][::-1]
    assert [entry["phase"] for entry in hours] == ["Billed", "Partial", "Partial", "Billed", "NoData"]
    assert [Decimal(entry["amount"]) for entry in hours[:4]] == [60, 40, 60, 0]
    assert time_of_day(holed + 20 * MINUTE) in hours[1]["message"]
    assert time_of_day(holed + 40 * MINUTE) in hours[1]["message"]
    assert not hours[4].get("amount")
    assert not lab.wait_method_hour("cards", "Use", dark, "NoData").get("quantity")
    assert hourly(lab, whole, 5) == [60, 40, 60, None, None]
    assert sum(month["incompleteHours"] for month in status["months"]) == 3
    lab.wait_condition(MODEL, "Billing", False)


def test_a_reply_that_admits_to_being_incomplete_closes_no_hour(lab, hour):
    """A querier that lost a store still answers 200, and only a warning or a flag tells that series are missing.

    https://github.com/thanos-io/thanos/issues/7364
    """
    warned = lab.enter_context(Stub(lambda query: {**one_card(query), "warnings": ["a store is down"]}))
    flagged = lab.enter_context(Stub(lambda query: {**one_card(query), "isPartial": True}))
    start_at(lab, hour + HOUR + MINUTE)
    clusters = [warned.cluster("warned"), flagged.cluster("flagged")]
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10), clusters=clusters))

    wait_message(lab, hour, "Failed", "a store is down")
    wait_message(lab, hour, "Failed", "flagged")
    assert lab.report("cluster") == []

    warned.answer = flagged.answer = one_card

    lab.wait_hour(hour)
    assert lab.amounts("cluster") == {"warned": 10, "flagged": 10}


@pytest.mark.on_newest
def test_doubled_and_senseless_samples_change_no_total(lab, hour):
    """A second exporter replica must not double a bill, nor one NaN spoil every sum that it enters.

    https://github.com/kubecost/kubecost/issues/358
    https://github.com/opencost/opencost/issues/1746
    """
    values = [2, math.nan, math.inf, -1, 2, 2]
    lab.prometheus.load(
        card("single").during(hour, 2),
        *(card("scraped-twice", instance=n).during(hour, 2) for n in "01"),
        *(card("stored-twice", prometheus_replica=n).during(hour, 2) for n in "01"),
        *(card("spoilt").during(hour, value, (10 * n, 10 * n + 10)) for n, value in enumerate(values)),
    )
    lab.start_operator()
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10)))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 70
    assert lab.amounts("name") == {"single": 20, "scraped-twice": 20, "stored-twice": 20, "spoilt": 10}
    assert "30 " in lab.wait_method_hour("cards", "Use", hour)["message"]


@pytest.mark.on_sanitizers
def test_a_failure_names_its_query_holds_up_no_other_method_and_ends_when_mended(lab, hour):
    lab.prometheus.load(*scraped(hour))
    names = ("Sound", "First", "Second", "Third")
    methods = [querying(name, "cards", coverage="exporter_info") for name in names]
    methods[1]["usage"]["query"] = methods[2]["labels"]["query"] = methods[3]["meter"]["coverage"] = BROKEN
    start_at(lab, hour + HOUR + MINUTE, retry_interval="1h")
    lab.api.apply(billing_item("cards", *methods), cost_model(hour, *(price("cards", 10, name) for name in names)))

    for name, query in zip(names[1:], ("usage", "labels", "coverage"), strict=True):
        message = lab.wait_method_hour("cards", name, hour, "Failed")["message"]
        assert f"{query} query" in message
        assert "no_such_function" in message
    lab.wait_method_hour("cards", "Sound", hour)
    lab.wait_hour(hour, "Failed")
    assert lab.amounts("method") == {"Sound": 10}
    assert lab.status(MODEL).get("billedThrough", "") <= rfc3339(hour)

    lab.api.apply(billing_item("cards", *(querying(name, "cards", coverage="exporter_info") for name in names)))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 40
    lab.wait_condition(MODEL, "Billing")


@pytest.mark.on_newest
def test_late_data_is_billed_on_the_terms_of_its_own_hour(lab, hour):
    spans = (*scraped(hour), *scraped(hour + HOUR))
    lab.prometheus.load(*spans, until=hour + 30 * MINUTE)
    start_at(lab, hour + 2 * HOUR + MINUTE)
    lab.api.apply(covered_cards(), cost_model(hour, price("cards", 60)))
    before = Decimal(lab.wait_hour(hour, "Partial")["amount"])
    lab.wait_hour(hour + HOUR, "NoData")
    lab.apply_ready(cost_model(hour, price("cards", 6000)))

    lab.prometheus.load(*spans, after=hour + 30 * MINUTE)

    lab.wait_condition(MODEL, "Billing")
    assert hourly(lab, hour, 2) == [60, 60]
    first, *_, last = revisions(lab, hour)
    assert (first["phase"], Decimal(first["amount"])) == ("Partial", before)
    assert (last["phase"], last["reason"]) == ("Billed", "late data")


def test_neither_a_failed_try_nor_one_that_misses_a_step_replaces_a_result(lab, hour):
    """The second source has more minutes than the first, but not the same ones."""
    lab.prometheus.load(
        *scraped(hour, (0, 20)),
        Series("other", resource="a", namespace="team").during(hour, 5, (10, 60)),
    )
    start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(covered_cards(), cost_model(hour, price("cards", 60)))
    lab.wait_hour(hour, "Partial")

    lab.api.apply(billing_item("cards", querying("Use", BROKEN, coverage="exporter_info")))
    assert Decimal(wait_message(lab, hour, "Partial", "no_such_function")["amount"]) == 20

    lab.api.apply(billing_item("cards", querying("Use", "other", coverage="other")))
    assert Decimal(wait_message(lab, hour, "Partial", "stays")["amount"]) == 20
    assert [Decimal(revision["amount"]) for revision in revisions(lab, hour)] == [20]


def test_data_that_comes_after_the_late_window_changes_nothing(lab):
    old, recent = hours_ago(6), hours_ago(3)
    lab.prometheus.load(*scraped(old, (0, 30)))
    clock, _ = start_at(lab, old + HOUR + MINUTE, late_data_window="2h")
    lab.api.apply(covered_cards(), cost_model(old, price("cards", 60)))
    lab.wait_hour(old, "Partial")
    clock.set(recent + HOUR + MINUTE)
    lab.wait_billed_through(recent + HOUR)

    lab.prometheus.load(*scraped(old + HOUR), *scraped(recent), *scraped(old, (35, 60)))

    lab.wait_hour(recent)
    # The window runs from an hour's first try, so this one is still within it.
    lab.wait_hour(old + HOUR)
    lab.stays_equal("the amounts", lambda: hourly(lab, old, 4), [30, 60, None, 60], seconds=1.5)


def test_a_failed_hour_is_given_up_as_no_data_and_still_says_why(lab):
    first = load_ramp(lab)
    clock, _ = start_at(lab, first + HOUR + MINUTE, give_up_after="3h", late_data_window="1h")
    lab.api.apply(billing_item("cards", querying("Use", BROKEN)), cost_model(first, price("cards", 10)))
    lab.wait_hour(first, "Failed")
    clock.set(first + 3 * HOUR + MINUTE)
    lab.wait_hour(first + 2 * HOUR, "Failed")
    lab.wait_hour(first, "Failed")

    clock.set(first + 4 * HOUR + 5 * MINUTE)

    given_up = lab.wait_hour(first, "NoData")
    assert "no_such_function" in given_up["message"]
    assert not given_up.get("amount")
    lab.wait_billed_through(first + HOUR)

    lab.api.apply(billing_item("cards"))
    lab.wait_billed_through(first + 4 * HOUR)
    assert hourly(lab, first, 4) == [None, 20, 30, 40]


def test_a_catch_up_asks_for_the_newest_hour_first_and_a_hanging_cluster_holds_up_nothing(lab):
    """The hanging server answers nothing, so whatever it is asked was asked before any of its other hours ended."""
    first = load_ramp(lab, 40)
    end = first + 40 * HOUR
    hanging = lab.enter_context(Stub(lambda query: None))
    _, operator = start_at(lab, end + MINUTE)
    clusters = [hanging.cluster("east"), {"name": "local"}]
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 1), clusters=clusters))

    lab.wait_for("the newest hour's query", lambda: [q for q in hanging.queries if end - HOUR < float(q["end"]) <= end])
    operator.wait_log(r"catching up: \d+ hours")
    lab.wait_equal("the other cluster's amount", lambda: lab.amounts("cluster"), {"local": sum(range(1, 41))})
    lab.wait_hour(end - HOUR, "Pending")
    lab.api.apply(billing_item("disks"))
    lab.wait_condition(item_ref("disks"), "Ready")
    assert "caught up" not in operator.log()
    assert operator.stop() == 0


def test_a_hanging_method_holds_up_no_other_on_the_same_server(lab):
    end = hours_ago(1)
    server = lab.enter_context(Stub(lambda query: None if "slow" in query["query"] else one_card(query)))
    start_at(lab, end + MINUTE)
    item = billing_item("cards", querying("Hanging", "slow"), querying("Sound", "cards"))
    prices = price("cards", 1, "Hanging"), price("cards", 1, "Sound")

    lab.api.apply(item, cost_model(end - 30 * HOUR, *prices, clusters=[server.cluster("east")]))

    lab.wait_equal("the amounts", lambda: lab.amounts("method"), {"Sound": 30})
    assert any("slow" in query["query"] for query in server.queries)
    lab.wait_hour(end - HOUR, "Pending")


def test_six_hours_of_downtime_give_the_bill_of_an_unbroken_run(lab):
    """Downtime must leave no hole in the bill, and an hour that Prometheus no longer holds must show as missing.

    https://github.com/kubecost/kubecost/issues/1825
    """
    first = hours_ago(9)
    end, dropped = first + 7 * HOUR, first + HOUR
    for n in (0, 2, 3, 4, 5, 6):
        lab.prometheus.load(card(f"job-{n}").during(first + n * HOUR, n + 1, (7 * n, 55)))
    things = billing_item("cards"), cost_model(first, price("cards", "0.37"))
    clock, operator = start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(*things)
    for moment in range(first + HOUR, end + 1, HOUR):
        clock.set(moment + MINUTE)
        lab.wait_billed_through(moment)
    unbroken = rows(lab, "--lines")
    operator.stop()
    lab.api.purge(MODEL)
    lab.ledger = lab.folder / "second.db"

    _, operator = start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(*things)
    lab.wait_hour(first)
    operator.kill()
    start_at(lab, end + MINUTE)

    lab.wait_billed_through(end)
    assert len(unbroken) == 6
    assert rows(lab, "--lines") == unbroken
    lab.wait_hour(dropped, "NoData")
