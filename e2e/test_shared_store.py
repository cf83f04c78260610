"""One store that holds several clusters' series, with the same namespaces and names in each."""

import pytest

from lab import ledger
from lab.clock import HOUR, MINUTE, rfc3339
from lab.gateway import Gateway
from lab.history import correction, querying, start_at, wait_correction
from lab.objects import MODEL, billing_item, cost_model, item_ref, price
from lab.operator import command
from lab.samples import card

pytestmark = pytest.mark.on_newest

ITEM = item_ref("cards")


@pytest.fixture(autouse=True)
def store(lab, hour):
    """East holds 1 card and west 2, until well after the operator's present."""
    held = {"east": 1, "west": 2}
    lab.prometheus.load(*(card("a", cluster=name).between(hour, hour + 2 * HOUR, n) for name, n in held.items()))


def summed():
    method = querying("Use", "held", coverage="count(cards)", gaps='cards{resource="b"}')
    return billing_item("cards", method, records={"held": "sum by (resource, namespace) (cards)"})


def clusters(lab, **selectors):
    return [{"name": name, "prometheus": {"url": lab.prometheus.url, "selector": s}} for name, s in selectors.items()]


def test_every_form_of_selector_reads_only_its_cluster(lab, hour):
    forms = {
        "Name": "cards",
        "Matchers": 'cards{resource!="}"}',
        "Braces": '{__name__=~"cards|other"}',
        "Range": "max_over_time(cards[1m])",
        "Subquery": "max_over_time((cards{})[1m:1m])",
        "Record": 'held{resource=~"a"}',
    }
    methods = [querying(name, f"sum by (resource, namespace) ({query})") for name, query in forms.items()]
    item = billing_item("cards", *methods, records={"held": "sum by (resource, namespace) (cards)"})
    both = clusters(lab, east='cluster="east"', west="{cluster=~'w.*'}")
    start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(item, cost_model(hour, *(price("cards", 1, name) for name in forms), clusters=both))

    lab.wait_hour(hour)
    assert lab.amounts("cluster,method") == {f"{c}/{name}": n for c, n in (("east", 1), ("west", 2)) for name in forms}
    lab.wait_condition(ITEM, "MetricsFound")


@pytest.mark.on_sanitizers
def test_several_clusters_are_noticed_and_a_selector_and_a_correction_mend_the_bill(lab, hour):
    _, operator = start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(summed(), cost_model(hour, price("cards", 1)))
    assert '"east", "west"' in lab.wait_condition(ITEM, "MetricsFound", False, "SeveralClusters")["message"]
    assert lab.wait_hour(hour)["amount"] == "3"

    operator.stop()
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    start_at(lab, hour + HOUR + 2 * MINUTE, prometheus_url=gateway.url, prometheus_selector='cluster="west"')
    lab.api.apply(cost_model(hour, price("cards", 1), corrections=[correction("west", hour, remeasure=True)]))

    assert wait_correction(lab, "west")["delta"] == "-1"
    lab.wait_condition(ITEM, "MetricsFound")
    # The correction also asks without the selector, to see that Prometheus still holds what was billed.
    asked = {request.query for request in gateway.requests if not (request.is_measurement or request.is_sizing)}
    assert {query for query in asked if 'cluster="west"' not in query} <= {"", "vector(1)"}


def test_a_selector_may_leave_a_corrected_hour_with_nothing(lab, hour):
    _, operator = start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)
    operator.stop()

    start_at(lab, hour + HOUR + 2 * MINUTE, prometheus_selector='cluster="idle"')
    lab.api.apply(cost_model(hour, price("cards", 1), corrections=[correction("idle", hour, remeasure=True)]))

    assert wait_correction(lab, "idle")["delta"] == "-2"
    assert '{cluster="idle"} were read: check --prometheus-selector' in lab.wait_hour(hour, "NoData")["message"]
    ledger.verify(lab.ledger)


def test_two_clusters_with_one_source_are_billed_only_where_a_mapper_tells_them_apart(lab, hour):
    mapped = querying("Mapped", "cards")
    mapped["usage"]["mappers"]["cluster"] = "cluster"
    prices = price("cards", 1), price("cards", 10, "Mapped")
    start_at(lab, hour + HOUR + MINUTE, cluster_name="east")
    lab.api.apply(billing_item("cards", querying("Use", "cards"), mapped))
    lab.api.apply(cost_model(hour, *prices, clusters=[{"name": "east"}, *clusters(lab, west="")]))

    assert "cards/Use would be billed twice" in lab.wait_condition(MODEL, "Ready", False, "SameSource")["message"]
    lab.wait_hour(hour)
    assert lab.amounts("cluster,method") == {"east/Mapped": 10, "west/Mapped": 20}
    assert "lack cards/Use on the clusters" in lab.wait_condition(MODEL, "Billing")["message"]
    assert "same Prometheus and selector" in command("report", "--ledger", lab.ledger, "--where=method=Use").stderr

    lab.apply_ready(cost_model(hour, *prices, clusters=clusters(lab, east='cluster="east"', west='cluster="west"')))
    mended = {"east/Mapped": 10, "west/Mapped": 20, "east/Use": 1, "west/Use": 2}
    lab.wait_equal("the amounts", lambda: lab.amounts("cluster,method"), mended)


def test_a_model_that_one_source_stops_altogether_is_not_billing(lab, hour):
    start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1), clusters=clusters(lab, east="", west="")))
    lab.wait_condition(MODEL, "Ready", False, "SameSource")

    assert "same Prometheus and selector" in lab.wait_condition(MODEL, "Billing", False, "NothingToBill")["message"]


@pytest.mark.parametrize(
    ("selector", "query", "phase", "advice"),
    [
        ('cluster=~"(east"', "cards", "Failed", "mend prometheus.selector of cluster east in CostModel gpu"),
        ('cluster="east"', 'cards{a=~"("}', "Failed", "mend the BillingItem"),
        ('cluster="eats"', "cards", "NoData", '{cluster="eats"} were read: check prometheus.selector of cluster east'),
    ],
)
def test_an_hour_names_the_place_of_its_fault(lab, hour, selector, query, phase, advice):
    start_at(lab, hour + HOUR + MINUTE)
    model = cost_model(hour, price("cards", 1), clusters=clusters(lab, east=selector))
    lab.api.apply(billing_item("cards", querying("Use", query)), model)

    assert advice in lab.wait_hour(hour, phase)["message"]


def test_a_report_of_several_clusters_names_those_that_are_incomplete(lab, hour):
    start_at(lab, hour + HOUR + MINUTE)
    both = clusters(lab, east='cluster="east"', west='cluster="wets"')
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1), clusters=both))
    lab.wait_hour(hour, "Partial")

    def warning(*words):
        return command("report", "--ledger", lab.ledger, "--to", rfc3339(hour + HOUR), *words).stderr

    assert "1 hour is incomplete on west, so" in warning()
    assert "cards/Use on west: " in warning()
    assert " on west" not in warning("--where=cluster=west")


def test_a_bad_selector_is_named_and_stops_no_other_cluster(lab, hour):
    start_at(lab, hour + HOUR + MINUTE)
    three = clusters(lab, east='cluster="east"', west="cluster=west", north='cluster=~"("')
    lab.api.apply(summed(), cost_model(hour, price("cards", 1), clusters=three))

    assert "spec.clusters[1].prometheus.selector" in lab.wait_condition(MODEL, "Ready", False)["message"]
    lab.wait_status(
        ITEM,
        "the selector that Prometheus refuses",
        lambda status: 'north: with prometheus.selector {cluster=~"("}' in str(status["conditions"]).replace("\\", ""),
    )
    lab.wait_equal("the amounts", lambda: lab.amounts("cluster"), {"east": 1})
    assert (
        "--prometheus-selector" in command("run", "--prometheus-selector=cluster=west", "--ledger=x", status=2).stderr
    )
