"""Which hours Prometheus is asked for: not each of an empty year, nor a Partial one whose samples are as they were."""

from collections import Counter
from decimal import Decimal

import pytest

from lab import ledger, objects
from lab.clock import DAY, HOUR, MINUTE, hours_ago, rfc3339
from lab.exporters import Unmarked, whole_catalog
from lab.gateway import Gateway, fail, hang
from lab.history import correction, covered_cards, querying, start_at, wait_correction
from lab.objects import MODEL, billing_item, cost_model, method, price
from lab.samples import Series, card

EAST = card("a", cluster="east")
EXPORTER = Series("exporter_info", cluster="east")


def asked(request, name):
    return dict(request.parameters).get(name, "")


def length(request):
    return float(asked(request, "end") or 0) - float(asked(request, "start") or 0)


def wait_tried(lab, moment):
    """Waits until no hour is due."""
    due = "SELECT COUNT(*) FROM hours WHERE next_try BETWEEN 1 AND ? AND start + 3600 <= ?"
    lab.wait_equal("the hours that are due", lambda: ledger.select(lab.ledger, due, moment, moment), [(0,)])


def amounts_of(lab, name):
    found = lab.amounts("method,hour").items()
    return {key.split("/")[1]: amount for key, amount in found if key.startswith(f"{name}/")}


def by_hour(amounts, later=0):
    return {rfc3339(hour + later): amount for hour, amount in amounts.items()}


@pytest.mark.on_newest
def test_an_empty_year_takes_few_queries_and_no_sample_in_it_is_passed_over(lab):
    end = hours_ago(1)
    first, island, blip, foreign, late = (end - days * DAY for days in (365, 80, 41, 30, 20))
    lab.prometheus.load(*(series.between(end - 2 * HOUR, end) for series in (EAST, EXPORTER)))
    lab.prometheus.load(
        *(series.during(island, 2) for series in (EAST, EXPORTER)),
        # One sample, which shows for five minutes across the end of an hour.
        Unmarked(EAST.during(blip).labels, 1, blip + 58 * MINUTE, blip + 59 * MINUTE),
        card("b", cluster="west").between(foreign, foreign + 5 * DAY),
    )
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    clock, _ = start_at(
        lab,
        end + MINUTE,
        prometheus_url=gateway.url,
        prometheus_selector='cluster="east"',
        retry_interval="5m",
        late_data_window="30m",
    )
    item = billing_item(
        "cards",
        querying("Recorded", "held", coverage="exporter_info"),
        querying("Nameless", '{resource="a"}'),
        querying("Delayed", "cards offset 3h"),
        querying("Always", "cards", coverage="vector(1)"),
        querying("Nightly", "nothing", coverage="hour() == 3"),
        records={"held": "cards > 0"},
    )
    prices = [price("cards", 60, name) for name in ("Recorded", "Nameless", "Delayed")]
    prices += [price("cards", 60, "Always", **{"from": rfc3339(blip - DAY)})]
    prices += [price("cards", 60, "Nightly", **{"from": rfc3339(end - DAY)})]
    lab.apply_ready(item)
    lab.api.apply(cost_model(first, *prices))
    lab.wait_billed_through(end)

    assert lab.status(MODEL)["progress"] == {"hoursDone": 365 * 24, "hoursLeft": 0, "dataFrom": rfc3339(island)}
    old, recent = {island: 120, blip: 2, blip + HOUR: 3}, {end - 2 * HOUR: 60, end - HOUR: 60}
    assert amounts_of(lab, "Recorded") == amounts_of(lab, "Nameless") == by_hour(old | recent)
    assert amounts_of(lab, "Delayed") == by_hour(old, later=3 * HOUR)
    assert amounts_of(lab, "Always") == by_hour({blip: 2, blip + HOUR: 3} | recent)
    phases = Counter(ledger.select(lab.ledger, "SELECT method, phase FROM hours WHERE start < ?", end))
    assert (phases["Recorded", "NoData"], phases["Always", "Billed"]) == (365 * 24 - 5, 42 * 24)
    assert (phases["Nightly", "Partial"], phases["Nightly", "NoData"]) == (2, 22)
    ((message,),) = ledger.select(
        lab.ledger, "SELECT DISTINCT message FROM hours WHERE method = 'Recorded' AND phase = 'NoData'"
    )
    assert "neither the coverage nor the usage query gave anything" in message
    assert '{cluster="east"}' in message

    lab.prometheus.load(EAST.during(late, 3), EXPORTER.during(late))
    for moment in (end + 10 * MINUTE, end + 40 * MINUTE):
        clock.set(moment)
        wait_tried(lab, moment)
    assert amounts_of(lab, "Recorded")[rfc3339(late)] == 180
    assert ledger.select(lab.ledger, "SELECT COUNT(*) FROM hours WHERE next_try > 0 AND start < ?", end) == [(0,)]
    assert len(gateway.requests) < 2000

    lab.prometheus.load(EAST.during(late - 9 * DAY - 7 * HOUR, 4, (10, 20)))
    again = correction("again", first, 365 * 24, remeasure=True, methods=["Recorded"])
    lab.api.apply(cost_model(first, *prices, corrections=[again]))
    assert Decimal(wait_correction(lab, "again")["delta"]) == 40
    assert ledger.verify(lab.ledger).startswith("ok")


@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger")
def test_a_store_that_is_down_or_takes_only_short_ranges_loses_no_hour_and_the_status_counts(lab):
    end = hours_ago(1)
    first, begins = end - 20 * DAY, end - 30 * HOUR
    lab.prometheus.load(*(series.between(begins, end) for series in (EAST, EXPORTER)))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503))
    start_at(lab, end + MINUTE, prometheus_url=gateway.url, retry_interval="1h")
    lab.api.apply(covered_cards(), cost_model(end - 2 * DAY, price("cards", 1)))
    lab.wait_hour(end - HOUR, "Failed")
    assert lab.status(MODEL)["progress"] == {"hoursDone": 0, "hoursLeft": 48}

    gateway.heal()
    gateway.inject(fail(400, "at most three days"), lambda request: length(request) > 3 * DAY)
    lab.api.apply(cost_model(first, price("cards", 1)))
    lab.wait_billed_through(end)
    assert lab.amounts("model") == {MODEL.name: 30}
    assert sum(month["incompleteHours"] for month in lab.status(MODEL)["months"]) == 20 * 24 - 30
    assert len(gateway.requests) < 300

    gateway.inject(hang, lambda request: request.is_measurement and b"slow" in request.body, nth=27)
    slow = querying("Slow", "cards unless slow")
    since = {"from": rfc3339(begins)}
    lab.apply_ready(billing_item("cards", *covered_cards()["spec"]["methods"], slow))
    lab.api.apply(cost_model(first, price("cards", 1), price("cards", 1, "Slow", **since)))
    progress = {"hoursDone": 20 * 24 - 4, "hoursLeft": 4, "dataFrom": rfc3339(begins)}
    lab.wait_status(MODEL, str(progress), lambda status: status["progress"] == progress)
    words = f"476 hours done and 4 left; the data begins at {rfc3339(begins)}"
    assert words in lab.wait_condition(MODEL, "Billing")["message"]


@pytest.mark.on_newest
def test_every_method_of_the_catalog_passes_over_empty_hours(lab):
    """Series that only qualify an exporter's are no reason to ask."""
    end, items = hours_ago(1), whole_catalog()
    finished = Series("kube_pod_status_phase", namespace="team", pod="p", phase="Failed")
    lab.prometheus.load(finished.between(end - 3 * DAY, end))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    start_at(lab, end + MINUTE, prometheus_url=gateway.url, retry_interval="1h")
    lab.apply_ready(*items)
    methods = [(item, each) for item in items for each in item["spec"]["methods"] if each.get("enabled", True)]
    prices = [price(item["metadata"]["name"], 1, each["name"]) for item, each in methods]
    lab.api.apply(cost_model(end - 3 * DAY, *prices))
    lab.wait_billed_through(end)

    phases = ledger.select(lab.ledger, "SELECT phase, COUNT(*) FROM hours WHERE start < ? GROUP BY phase", end)
    assert phases == [("NoData", 72 * len(prices))]
    counts = [request for request in gateway.requests if request.is_count]
    assert sum(request.is_measurement for request in gateway.requests) < 20 * len(prices)
    assert max(len(asked(request, "query")) for request in counts) < 16 * 1024, "VictoriaMetrics takes no more"


@pytest.mark.on_newest
def test_a_sample_counts_for_as_long_as_the_server_looks_back(lab):
    """Before 2.43 a query cannot set its own lookback."""
    end = hours_ago(1)
    once = end - 2 * DAY
    lab.prometheus.load(Unmarked(EAST.during(once).labels, 1, once, once + MINUTE))
    start_at(lab, end + MINUTE, prometheus_query_param="lookback_delta=4h", retry_interval="1h")
    lab.api.apply(billing_item("cards"), cost_model(end - 3 * DAY, price("cards", 60)))
    lab.wait_billed_through(end)
    assert lab.amounts("model") == {MODEL.name: 240 if lab.prometheus.release() >= (2, 43) else 5}


@pytest.mark.on_newest
def test_victoria_metrics_counts_samples_too(lab):
    end = hours_ago(1)
    island = end - 9 * DAY - 7 * HOUR
    store = lab.start_victoria("-search.minStalenessInterval=5m")
    store.load(EAST.during(island, 1, (20, 30)))
    gateway = lab.enter_context(Gateway(store.url))
    start_at(lab, end + MINUTE, prometheus_url=gateway.url, retry_interval="1h")
    lab.api.apply(billing_item("cards"), cost_model(end - 20 * DAY, price("cards", 60)))
    lab.wait_billed_through(end)
    assert lab.amounts("hour") == {rfc3339(island): 10}
    assert len(gateway.requests) < 60


@pytest.mark.on_newest
@pytest.mark.on_sanitizers
def test_a_partial_hour_is_measured_again_only_when_its_samples_change_and_once_at_the_end(lab):
    """Each hour lacks the last minutes of its coverage, and then gets late data of one kind."""
    pod = {"namespace": "team", "pod": "p"}
    late = {
        "usage": card("b", card="big"),
        "recorded": Series("extra:held", resource="c", namespace="team", card="big"),
        "labels": Series("models", resource="a", namespace="team", label_model="A100"),
        "coverage": Series("exporter_info", replica="2"),
        "gaps": Series("unnamed", node="n2"),
        "capacity": Series("sizes", card="spare"),
        "used": Series("busy", resource="a", namespace="team"),
        "owner": Series("kube_pod_owner", **pod, owner_kind="StatefulSet", owner_name="s"),
        "pod label": Series("kube_pod_labels", **pod, label_team="blue"),
    }
    end = hours_ago(2)
    hours = {kind: end - (1 + 2 * n) * HOUR for n, kind in enumerate([*late, "stale marker"])}
    still, now = hours["stale marker"], end + MINUTE
    for hour in hours.values():
        lab.prometheus.load(
            card("a", card="big", pod="p").during(hour),
            Series("exporter_info").during(hour, 1, (0, 50)),
            Series("sizes", card="big").during(hour, 8),
        )
    ending = card("ending", card="big").during(still, 1, (0, 20))
    lab.prometheus.load(ending, until=ending.end)
    meter = {"coverage": "exporter_info", "gaps": "unnamed", "used": "busy", "mappers": {"pod": "pod"}}
    use = method("cards", meter={**meter, "capacity": {"query": "sizes", "by": "card"}})
    use["usage"]["query"], use["labels"]["query"] = "held or last_over_time(extra:held[1m])", "models"
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    clock, _ = start_at(lab, now, prometheus_url=gateway.url, late_data_window="30m")
    lab.api.apply(objects.namespace("team"))
    lab.apply_ready(billing_item("cards", use, records={"held": "cards > 0", "extra:held": "extra"}))
    team = {"name": "team", "sources": [{"podLabel": "team"}]}
    lab.api.apply(cost_model(still, price("cards", 60, idle=True, efficiency=True), dimensions=[team]))

    def measurements(hour):
        full = (r for r in list(gateway.requests) if r.is_measurement and not r.is_count)
        return sum(asked(r, "end") == str(hour + HOUR) for r in full)

    def wait_probed(hour, times=3):
        def probes():
            return sum(r.is_count and asked(r, "end") == str(hour + HOUR) for r in list(gateway.requests))

        wanted = probes() + times
        lab.wait_for("more probes", probes, lambda count: count >= wanted)

    def outcome(hour):
        return ledger.select(lab.ledger, "SELECT revision, message FROM hours WHERE start = ?", hour)

    lab.wait_billed_through(end)
    wait_probed(still)
    before, asked_before = {kind: outcome(hours[kind]) for kind in late}, measurements(still)

    lab.prometheus.load(*(series.during(hours[kind]) for kind, series in late.items()))
    lab.prometheus.load(ending, after=ending.end)
    lab.wait_equal("the unchanged hours", lambda: [k for k in late if outcome(hours[k]) == before[k]], [])
    wait_probed(still, 2)
    assert measurements(still) == asked_before
    assert lab.charges(still)["ending"][1] == 24

    failing = gateway.inject(fail(500), lambda r: r.is_count and asked(r, "end") == str(hours["usage"] + HOUR))
    asked_before = measurements(hours["usage"])
    lab.wait_for("full queries", lambda: measurements(hours["usage"]), lambda count: count >= asked_before + 30)
    assert failing.struck

    clock.set(now + 40 * MINUTE)
    lab.wait_equal("the amount after the last try", lambda: lab.charges(still)["ending"][1], 20)
