"""MetricsFound and RulesLoaded: each cause is named within seconds, and nothing is written at rest."""

import time

import pytest

from lab.doctor import around_now, load_now
from lab.gateway import Gateway, fail, hang
from lab.objects import billing_item, cost_model, item_ref, method, price, rule_ref
from lab.samples import Series, card
from lab.scenario import QUIET

ITEM = item_ref("cards")


def item_on(name, query, records=None, coverage=None, **mappers):
    use = method(name, mappers={"name": "resource", **mappers}, meter={"coverage": coverage} if coverage else None)
    use["usage"]["query"] = query
    return billing_item(name, use, records=records)


def recording(expr):
    item = item_on("cards", "recorded", {"recorded": expr})
    item["spec"]["rules"]["interval"] = "1s"
    return item


def test_each_cause_of_missing_metrics_is_named_and_then_nothing_is_written(lab):
    load_now(lab, card("a", cluster="east"), Series("quota", resource="limits.gpu"))
    cases = [
        (item_on("unscraped", "r", {"r": "cards * on (resource) card_info"}), "NotScraped", "no series of card_info."),
        (item_on("family", '{__name__=~"DCGM_.+", pod!=""}'), "NotScraped", 'no series of {__name__=~"DCGM_.+"}.'),
        (item_on("key", 'quota{resource=~"requests.gpu"}'), "NoMatch", 'label resource has "limits.gpu"'),
        (item_on("cluster", "cards", cluster="cluster"), "WrongCluster", 'label cluster has "east"'),
        (item_on("namespace", "cards", namespace="ns"), "MissingLabel", "they have: cluster, namespace, resource"),
        (item_on("nameless", "sum by (namespace) (cards)"), "MissingLabel", 'lack the label "resource"'),
        (item_on("syntax", "cards + * 2"), "QueryFailed", "1:9: parse error"),
        (item_on("record", "1 * bad", {"bad": "cards + * 2"}), "QueryFailed", "the expr of bad fails"),
        (item_on("scalar", "42"), "MissingLabel", "no labels at all"),
        (item_on("filtered", "cards > 5"), "EmptyResult", "gives nothing"),
    ]
    lab.start_operator(retry_interval="1s", slark="false")
    lab.apply_ready(*(item for item, _, _ in cases))

    for item, reason, words in cases:
        found = lab.wait_condition(item_ref(item["metadata"]["name"]), "MetricsFound", False, reason)
        assert words in found["message"]
    lab.cluster.audit.wait_quiet(QUIET)


def test_idle_methods_and_an_unpriced_quota_are_no_fault(lab):
    load_now(lab, card("a"), Series("quota", resource="limits.gpu"))
    key = method("key", "Key", meter={"coverage": "quota"})
    key["usage"]["query"] = 'quota{resource="gpu"}'
    quota = method("cpaas_project_resourcequota", "Quota", kind="Project")
    lab.start_operator()
    lab.api.apply(billing_item("cards", method("cards"), method("spare", "Spare", meter={"coverage": "1"}), key, quota))
    lab.wait_condition(ITEM, "MetricsFound")

    methods = {entry["name"]: entry for entry in lab.status(ITEM)["methods"]}

    assert (methods["Spare"]["metrics"], methods["Spare"].get("message")) == ("Idle", None)
    assert methods["Key"]["metrics"] == "Idle"
    assert '"limits.gpu"' in methods["Key"]["message"]
    assert methods["Quota"]["message"].startswith("not in use")


def test_a_rule_that_is_unloaded_doubled_or_failing_is_named(lab):
    load_now(lab, card("a"), card("b"))
    lab.start_operator(retry_interval="1s")
    lab.apply_ready(recording("cards"))
    assert "release=" in lab.wait_condition(ITEM, "RulesLoaded", False, "RulesNotLoaded")["message"]
    lab.wait_condition(ITEM, "MetricsFound")

    rival = {"spec": {"groups": [{"name": "by-hand", "rules": [{"record": "recorded", "expr": "other"}]}]}}
    lab.prometheus.use_rules([lab.api.get(rule_ref("cards")), rival])
    assert "by-hand" in lab.wait_condition(ITEM, "RulesLoaded", False, "DuplicateRecord")["message"]

    lab.apply_ready(recording("cards * on (namespace) cards"))
    lab.prometheus.use_rules([lab.api.get(rule_ref("cards"))])
    assert "duplicate series" in lab.wait_condition(ITEM, "RulesLoaded", False, "RuleFailing")["message"]


@pytest.mark.parametrize(
    "reply",
    [fail(404, "a secret page"), fail(200, {"status": "success", "data": {"groups": []}})],
    ids=["absent", "empty"],
)
def test_recorded_series_stand_in_for_a_list_of_rules(lab, reply):
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(reply, lambda request: request.path.endswith("/rules"))
    lab.start_operator(prometheus_url=gateway.url, retry_interval="1s")
    lab.apply_ready(recording("cards"))
    lab.wait_condition(ITEM, "MetricsFound", False)
    assert "secret" not in str(lab.status(ITEM))

    load_now(lab, Series("recorded", resource="a"))

    lab.wait_condition(ITEM, "RulesLoaded", reason="Recorded")


def test_a_hanging_prometheus_is_waited_for_once_and_holds_up_no_other(lab):
    load_now(lab, card("a"))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(hang)
    names = [f"far{number}" for number in range(30)]
    lab.api.apply(*map(billing_item, names))
    far = {"name": "far", "prometheus": {"url": gateway.url}}
    lab.api.apply(cost_model(None, *(price(name, 1) for name in names), clusters=[far]))
    lab.start_operator(slark="false")

    lab.api.apply(billing_item("cards"))

    lab.wait_condition(ITEM, "MetricsFound")
    assert "cluster far" in lab.wait_condition(item_ref("far29"), "MetricsFound", False, "Unreachable")["message"]
    assert len(gateway.requests) < len(names)


def slow_first_look(lab, seconds):
    """Returns the times at which looks at the item reach that server, once the first has ended."""
    load_now(lab, card("a"))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    looks = []

    def labour(exchange):
        looks.append(time.monotonic())
        gateway.closed.wait(0 if looks[1:] else seconds)
        exchange.relay()

    gateway.inject(labour, lambda request: "slark_has_name" in request.query and "cards" in request.query)
    lab.start_operator(prometheus_url=gateway.url, slark="false")
    lab.api.apply(item_on("cards", "cards"))
    lab.wait_condition(ITEM, "MetricsFound")
    return looks


def test_a_new_price_waits_for_the_rest_after_a_slow_look_though_another_item_is_due(lab):
    looks = slow_first_look(lab, 1)
    lab.api.apply(item_on("quick", "quick"))
    lab.wait_condition(item_ref("quick"), "MetricsFound", False)

    lab.api.apply(cost_model(None, price("cards", 1), price("quick", 1)))

    lab.wait_for("another look", lambda: looks[1:])
    assert looks[1] - looks[0] >= 1 + 5


def test_another_server_is_asked_without_the_rest_that_a_slow_one_needs(lab):
    slow_first_look(lab, 12)
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503, "busy"))

    lab.api.apply(cost_model(None, price("cards", 1), clusters=[{"name": "far", "prometheus": {"url": gateway.url}}]))

    assert "503" in lab.wait_condition(ITEM, "MetricsFound", False, "QueryFailed")["message"]


def test_what_spoils_a_priced_bill_shows_in_the_condition_though_it_is_true(lab):
    load_now(lab, card("a"), Series("quota", resource="limits.gpu"))
    key = item_on("key", 'quota{resource="gpu"}', coverage="quota")
    uncovered = item_on("uncovered", "cards", {"covered": "count(capacity)"}, coverage="covered")
    lab.api.apply(key, uncovered, cost_model(None, price("key", 1), price("uncovered", 1)))
    lab.start_operator(slark="false")

    assert 'resource has "limits.gpu"' in lab.wait_condition(item_ref("key"), "MetricsFound")["message"]
    message = lab.wait_condition(item_ref("uncovered"), "MetricsFound")["message"]
    assert "Partial: Prometheus has no series of capacity" in message


def test_no_item_is_diagnosed_until_the_cost_models_are_listed(lab):
    load_now(lab, card("a"))
    gateway = lab.enter_context(lab.cluster.gateway())
    gateway.inject(fail(503), lambda request: request.path.endswith("/costmodels"))
    lab.api.apply(billing_item("cards"))
    lab.spawn_operator(kubeconfig=lab.cluster.kubeconfig_through(gateway, lab.folder), slark="false")
    lab.wait_condition(ITEM, "Ready")

    lab.stays_equal("a diagnosis", lambda: "MetricsFound" in str(lab.status(ITEM)), False)
    gateway.heal()

    lab.wait_condition(ITEM, "MetricsFound")


def test_a_failed_query_is_not_taken_for_an_absent_metric(lab):
    load_now(lab, card("a"))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503, "busy"), lambda request: "(cards\n)" in request.query)
    lab.start_operator(prometheus_url=gateway.url)
    lab.api.apply(item_on("cards", "cards > 5"))

    assert "503" in lab.wait_condition(ITEM, "MetricsFound", False, "QueryFailed")["message"]


def test_probes_work_behind_a_frontend_that_aligns_each_query_to_its_step(lab):
    load_now(lab, card("a"))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))

    def align(exchange):
        form = dict(exchange.asked.parameters)
        exchange.amend(**{edge: int(form[edge]) - int(form[edge]) % int(form["step"]) for edge in ("start", "end")})
        exchange.relay()

    def is_moved(request):
        form = dict(request.parameters)
        return request.query and int(form["start"]) % int(form["step"])

    gateway.inject(align, is_moved)
    gateway.inject(fail(503), lambda request: not is_moved(request))  # or the test could pass by the luck of the clock
    lab.start_operator(prometheus_url=gateway.url, retry_interval="1s")
    lab.api.apply(billing_item("cards"))

    lab.wait_condition(ITEM, "MetricsFound")


@pytest.mark.on_newest
@pytest.mark.parametrize("flags", [None, [], ["-search.maxQueryLen=1000"]], ids=["prometheus", "victoria", "short"])
def test_each_unlisted_record_needs_series_of_its_own_unless_it_would_have_none(lab, flags):
    server = lab.prometheus if flags is None else lab.start_victoria(*flags)
    many = {f"recorded{n}": "cards" for n in range(40)}
    server.load(*(one.between(*around_now()) for one in (card("a"), *(Series(name, resource="a") for name in many))))
    lab.start_operator(prometheus_url=server.url)
    lab.api.apply(item_on("cards", "recorded0", {**many, "skipped": "cards * 2"}))
    lab.api.apply(item_on("idle", "recorded0", {"dormant": "cards > 5", **many}))

    message = lab.wait_condition(ITEM, "RulesLoaded", False, "RulesNotLoaded")["message"]
    assert "rule for skipped" in message
    assert "spec.rules.optional" in message
    lab.wait_condition(item_ref("idle"), "RulesLoaded", reason="Recorded")
