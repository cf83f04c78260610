"""slark's pods are evicted when the config that they read changes, and at no other time."""

import pytest

from lab import objects
from lab.api import Ref
from lab.objects import SLARK_NAMESPACE, billing_item, collection_ref, cost_model, item_ref, price
from lab.scenario import RESTART_DELAY
from lab.slark import AGENT, POD_SPEC, SERVER

ITEM = item_ref("cards")
DISKS = Ref("ConfigMap", "disks", SLARK_NAMESPACE)
EVERY_POD = {AGENT: 2, SERVER: 1}


def disks(query="disks"):
    return objects.handwritten_collection(DISKS.name, "diskUse", query)


def expect_evictions(lab, slark, expected):
    """Exactly these since the last call, and no more after them."""
    lab.wait_equal("evictions", slark.evictions, expected)
    slark.wait_ready()
    lab.stays_equal("evictions", slark.evictions, expected)
    lab.cluster.audit.clear()


@pytest.fixture
def slark(lab):
    """Running, with a hand-written config from before the operator."""
    lab.api.apply(disks())
    return lab.start_slark()


@pytest.fixture
def operator(lab, slark):
    """Running, and done with the restart for its one BillingItem."""
    started = lab.start_operator()
    lab.apply_ready(billing_item("cards"))
    lab.wait_equal("evictions", slark.evictions, EVERY_POD)
    slark.wait_ready()
    lab.wait_condition(ITEM, "SlarkReloaded")
    lab.cluster.audit.clear()
    return started


def test_the_first_start_restarts_nothing(lab, slark):
    lab.start_operator()

    expect_evictions(lab, slark, {})


def test_a_change_just_after_the_first_start_is_not_lost(lab, slark):
    lab.start_operator()

    lab.api.apply(objects.handwritten_display("disks", "Disk", "diskUse"))

    expect_evictions(lab, slark, {SERVER: 1})


def test_a_burst_of_changes_gives_one_restart_and_edits_no_workload(lab, slark):
    deployments = {d["metadata"]["name"]: d["spec"] for d in lab.api.find("Deployment")}
    old_pods = slark.ready_pods(AGENT) | slark.ready_pods(SERVER)
    lab.start_operator(restart_delay="3s")

    lab.api.apply(*(billing_item(f"item{n}") for n in range(20)))

    lab.wait_equal("evictions", slark.evictions, EVERY_POD)
    lab.wait_condition(item_ref("item19"), "SlarkReloaded")
    lab.stays_equal("evictions", slark.evictions, EVERY_POD, seconds=4)
    assert old_pods.isdisjoint(slark.ready_pods(AGENT) | slark.ready_pods(SERVER))
    assert {d["metadata"]["name"]: d["spec"] for d in lab.api.find("Deployment")} == deployments


def test_each_role_restarts_for_its_own_config_alone(lab, slark, operator):
    lab.api.patch(ITEM, {"spec": {"displayName": {"en": "Renamed"}}})
    expect_evictions(lab, slark, {SERVER: 1})

    lab.api.apply(disks("other_disks"))
    expect_evictions(lab, slark, {AGENT: 2})

    lab.api.delete(DISKS)
    expect_evictions(lab, slark, {AGENT: 2})

    lab.api.delete(ITEM)
    expect_evictions(lab, slark, EVERY_POD)


def test_what_slark_does_not_read_restarts_nothing(lab, slark, operator):
    lab.apply_ready(cost_model(None, price("cards", 1)))
    lab.apply_ready(cost_model(None, price("cards", 2)))
    lab.apply_ready(billing_item("cards", objects.method("cards", meter={"step": "30s"}), records={"new": "raw"}))
    for ref in (ITEM, DISKS, collection_ref("cards")):
        lab.api.patch(ref, {"metadata": {"annotations": {"note": "edited"}, "labels": {"team": "infra"}}})
    lab.api.apply(Ref("ConfigMap", "unlabelled", SLARK_NAMESPACE).new(data={"config": "[]"}))
    expect_evictions(lab, slark, {})

    operator.stop()
    lab.start_operator()
    expect_evictions(lab, slark, {})


def test_the_next_pod_waits_for_a_ready_replacement(lab, slark, operator):
    with slark.kubelet.paused():
        lab.api.apply(billing_item("cards", objects.method("other_cards", item="cardsUse")))
        lab.wait_equal("evictions", slark.evictions, {AGENT: 1})
        lab.stays_equal("evictions", slark.evictions, {AGENT: 1})
        assert AGENT in lab.wait_condition(ITEM, "SlarkReloaded", False)["message"]

    expect_evictions(lab, slark, {AGENT: 2})
    lab.wait_condition(ITEM, "SlarkReloaded")


def test_a_disruption_budget_holds_the_restart_and_the_item_says_so(lab, slark, operator):
    budget = Ref("PodDisruptionBudget", "keep-agents", SLARK_NAMESPACE)
    lab.api.apply(budget.new(spec={"maxUnavailable": 0, "selector": {"matchLabels": {"service_name": AGENT}}}))

    lab.api.apply(billing_item("cards", objects.method("other_cards", item="cardsUse")))
    lab.wait_for(
        "the budget to be named as the cause",
        lambda: lab.wait_condition(ITEM, "SlarkReloaded", False)["message"],
        lambda message: "budget" in message.lower(),
    )
    assert slark.evictions() == {}

    lab.api.delete(budget)
    expect_evictions(lab, slark, {AGENT: 2})
    lab.wait_condition(ITEM, "SlarkReloaded")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("- item: 'never closed", "line"),
        ("item: diskUse", "list"),
        (disks()["data"]["config"].replace("item:", "itme:"), "item"),
    ],
    ids=["not YAML", "not a list", "no item"],
)
def test_a_malformed_config_holds_its_readers_until_it_is_mended(lab, slark, operator, config, cause):
    lab.api.patch(DISKS, {"data": {"config": config}})
    lab.api.patch(ITEM, {"spec": {"displayName": {"en": "Renamed"}}})

    warnings = f"type=Warning,involvedObject.kind=ConfigMap,involvedObject.name={DISKS.name}"
    events = lab.wait_for("a Warning Event", lambda: lab.api.find("Event", SLARK_NAMESPACE, fields=warnings))
    assert cause in events[0]["message"]
    expect_evictions(lab, slark, {SERVER: 1})

    lab.api.apply(disks("mended"))
    expect_evictions(lab, slark, {AGENT: 2})


def test_a_change_while_the_operator_is_down_is_not_lost(lab, slark, operator):
    operator.kill()
    lab.api.apply(disks("other_disks"))

    lab.start_operator()

    expect_evictions(lab, slark, {AGENT: 2})


def test_a_restart_cut_short_is_finished_and_not_begun_again(lab, slark, operator):
    with slark.kubelet.paused():
        lab.api.apply(disks("other_disks"))
        lab.wait_equal("evictions", slark.evictions, {AGENT: 1})
        operator.kill()
    slark.wait_ready()

    lab.start_operator()

    expect_evictions(lab, slark, {AGENT: 2})


@pytest.mark.on_sanitizers
def test_a_change_in_mid_restart_also_replaces_the_pod_that_was_just_made(lab, slark, operator):
    def agents():
        return {pod["metadata"]["name"] for pod in lab.api.find("Pod", labels=f"service_name={AGENT}")}

    first_pods = agents()
    with slark.kubelet.paused():
        lab.api.apply(disks("second"))
        stale = lab.wait_for("one replacement", agents, lambda pods: len(pods) == 2 and pods != first_pods)
        lab.api.apply(disks("third"))

    lab.wait_for("every stale pod to go", agents, stale.isdisjoint)
    slark.wait_ready()


def test_a_pod_without_a_controller_is_left_alone(lab, slark, operator):
    bare = Ref("Pod", "started-by-hand", SLARK_NAMESPACE)
    lab.api.apply(bare.new({"service_name": AGENT}, spec=POD_SPEC))

    lab.api.apply(billing_item("cards", objects.method("other_cards", item="cardsUse")))

    expect_evictions(lab, slark, {AGENT: 2})
    assert lab.api.get(bare)
    assert bare.name in lab.wait_condition(ITEM, "SlarkReloaded", False)["message"]


@pytest.mark.parametrize(
    ("replicas", "evicted"), [({"slark": 1}, "slark"), ({"slark": 1, SERVER: 1}, SERVER)], ids=["old", "both"]
)
def test_the_older_server_label_counts_only_where_no_pod_has_the_newer(lab, replicas, evicted):
    slark = lab.start_slark(replicas)
    lab.start_operator()
    lab.cluster.audit.wait_quiet(RESTART_DELAY)

    lab.api.apply(objects.handwritten_display("disks", "Disk", "diskUse"))

    expect_evictions(lab, slark, {evicted: 1})


def test_migrating_from_a_handwritten_config_takes_one_restart(lab):
    lab.api.apply(objects.handwritten_collection("by-hand", item="cardsUse"))
    slark = lab.start_slark()
    lab.start_operator(restart_delay="2s")
    lab.api.apply(billing_item("cards"))
    lab.wait_condition(ITEM, "Ready", False, "Conflict")

    lab.api.delete(Ref("ConfigMap", "by-hand", SLARK_NAMESPACE))

    expect_evictions(lab, slark, EVERY_POD)


def test_with_slark_off_nothing_is_restarted(lab, slark):
    lab.start_operator(slark="false")

    lab.api.apply(disks("other_disks"))
    lab.apply_ready(billing_item("cards"))

    expect_evictions(lab, slark, {})
