"""The API server goes away, forgets, falls silent or refuses, and the operator catches up without being restarted."""

import dataclasses
import re
import threading
import time

import pytest

from lab import ledger, objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE
from lab.gateway import Gateway, fail, hang
from lab.history import hourly, load_ramp, start_at
from lab.objects import MODEL, OPERATOR_NAMESPACE, billing_item, collection_ref, cost_model, item_ref, price


@pytest.fixture
def gateway(lab):
    return lab.enter_context(lab.cluster.gateway())


def start_behind(lab, gateway):
    return lab.start_operator(kubeconfig=lab.cluster.kubeconfig_through(gateway, lab.folder))


def watches_items(request):
    return request.is_watch and request.path.endswith("/billingitems")


def test_billing_goes_on_while_the_api_server_restarts_and_statuses_catch_up(lab):
    first = load_ramp(lab)
    clock, _ = start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)

    lab.cluster.api_server.kill()
    try:
        clock.set(first + 2 * HOUR + MINUTE)
        lab.wait_equal("the amounts", lambda: hourly(lab, first, 2), [10, 20])
    finally:
        lab.cluster.api_server.start()
        lab.cluster.wait_ready()

    lab.wait_billed_through(first + 2 * HOUR)
    lab.apply_ready(billing_item("later"))


@pytest.mark.on_sanitizers
def test_after_an_expired_resource_version_what_was_missed_is_listed(lab, gateway):
    released = threading.Event()

    def watch_from_long_ago(exchange):
        released.wait()
        target = re.sub(r"resourceVersion=\d+", "resourceVersion=1", exchange.asked.target)
        exchange.asked = dataclasses.replace(exchange.asked, target=target)
        exchange.relay()

    fault = gateway.inject(watch_from_long_ago, watches_items, nth=1)
    operator = start_behind(lab, gateway)
    lab.wait_for("the watch", lambda: fault.struck)
    lab.api.apply(billing_item("missed"))

    released.set()

    lab.wait_condition(item_ref("missed"), "Ready")
    assert sum(r.path.endswith("/billingitems") and not r.is_watch for r in gateway.requests) == 2
    assert "watching billingitems" not in operator.log(), "it is routine"


def test_a_half_open_watch_is_given_up(lab, gateway):
    """The watch after a failed one is short, which spares this test a minute."""
    gateway.inject(fail(500), watches_items, nth=1)
    silent = gateway.inject(hang, watches_items, nth=1)
    start_behind(lab, gateway)
    lab.wait_for("the watch that is never answered", lambda: silent.struck)

    lab.apply_ready(billing_item("cards"))


def test_retry_after_is_obeyed(lab, gateway):
    arrivals = []

    def throttle(exchange):
        arrivals.append(time.monotonic())
        if len(arrivals) == 1:
            fail(429, "too many requests", {"Retry-After": "3"})(exchange)
        else:
            exchange.relay()

    gateway.inject(throttle, lambda request: request.method != "GET" and collection_ref("cards").name in request.path)
    start_behind(lab, gateway)

    lab.apply_ready(billing_item("cards"))

    assert arrivals[1] - arrivals[0] >= 3


def test_its_own_crds_and_namespace_may_come_late(lab):
    crds = [Ref("CustomResourceDefinition", f"{plural}.cost.slark.io") for plural in ("billingitems", "costmodels")]
    for crd in crds:
        lab.api.delete(crd)
        lab.wait_absent(crd)
    first = load_ramp(lab)
    operator = lab.spawn_operator(kubeconfig=lab.cluster.kubeconfig, namespace="late", leader_elect="true")
    operator.wait_log('namespaces "late" not found')
    operator.wait_log("watching costmodels")
    assert (operator.probe("/healthz"), operator.probe("/readyz")) == (200, 503)

    lab.api.apply(objects.namespace("late"))
    operator.wait_log("which is this process")
    lab.cluster.install_crds()

    operator.wait_ready()
    lab.apply_ready(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)


def test_a_missing_permission_is_named_in_a_condition_until_it_is_granted(lab):
    account = Ref("ServiceAccount", "restricted", OPERATOR_NAMESPACE)
    role = Ref("ClusterRole", "restricted")

    def grant(*core):
        groups = ["cost.slark.io", "monitoring.coreos.com", "events.k8s.io"]
        rules = [{"apiGroups": groups, "resources": ["*"], "verbs": ["*"]}]
        rules += [{"apiGroups": [""], "resources": [resource], "verbs": verbs} for resource, verbs in core]
        lab.api.apply(role.new(rules=rules))

    grant(("configmaps", ["get", "list", "watch"]))
    binding = Ref("ClusterRoleBinding", role.name).new(
        roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": role.kind, "name": role.name},
        subjects=[dataclasses.asdict(account)],
    )
    lab.api.apply(account.new(), binding)
    token = lab.api.request("POST", f"{account.path}/token", {"spec": {}}).json()["status"]["token"]
    first = load_ramp(lab)
    kubeconfig = lab.cluster.write_kubeconfig(lab.folder / "restricted", {"token": token})
    lab.spawn_operator(kubeconfig=kubeconfig, retry_interval="1s")
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))

    message = lab.wait_condition(MODEL, "Billing", False, "CannotWatch")["message"]
    assert 'cannot list resource "namespaces"' in message
    message = lab.wait_condition(item_ref("cards"), "Ready", False, "Forbidden")["message"]
    assert re.search(r'cannot (patch|create) resource "configmaps"', message)

    grant(("configmaps", ["*"]), ("pods", ["list"]), ("namespaces", ["list", "watch"]))
    lab.wait_condition(item_ref("cards"), "Ready")
    lab.wait_hour(first)


@pytest.mark.on_sanitizers
def test_sigterm_in_mid_hour_and_mid_query_ends_it_cleanly_and_loses_no_minute(lab):
    first = load_ramp(lab)
    prometheus = lab.enter_context(Gateway(lab.prometheus.url))
    held = prometheus.inject(hang, lambda request: request.is_measurement)
    _, operator = start_at(lab, first + HOUR + 30 * MINUTE, prometheus_url=prometheus.url)
    lab.apply_ready(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_for("a measurement", lambda: held.struck)

    assert operator.stop() == 0

    lab.api.apply(cost_model(first, price("cards", 1000)))
    start_at(lab, first + 2 * HOUR + MINUTE)
    lab.wait_billed_through(first + 2 * HOUR)
    assert hourly(lab, first, 2) == [10, 20]
    assert len(ledger.history(lab.ledger)["revisions"]) == 2
