"""`doctor` on who pays and the whole cost: the allowlist, dimensions, capacity and what was used."""

import pytest

from lab.api import Ref
from lab.doctor import doctor, line, load_now
from lab.gateway import Gateway
from lab.objects import billing_item, cost_model, method, price
from lab.samples import Series, card

TEAM = {"name": "team", "sources": [{"podLabel": "example.com/team"}]}
POOL = {"name": "pool", "sources": [{"nodeLabel": "pool"}]}
POD = {"namespace": "default", "pod": "chat"}
HELD = card("a", "default", holder="chat", host="n1", uuid="GPU-a", label_modelName="T4")
METER = {
    "mappers": {"pod": "holder", "node": "host"},
    "capacity": {"query": "slots", "by": "uuid"},
    "used": "busy",
}
ITEM = billing_item("cards", method("cards", meter=METER))


def test_a_model_without_dimensions_or_idle_cost_gets_no_query_and_no_line_for_them(lab):
    load_now(lab, HELD)
    lab.api.apply(ITEM, cost_model(None, price("cards", 1, overrides=[{"namespaces": ["default"], "price": 2}])))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))

    lines = doctor(lab, "--prometheus-url", gateway.url)

    asked = " ".join(request.query for request in gateway.requests)
    assert "cards" in asked
    assert [word for word in ("kube_", "slots", "busy") if word in asked] == []
    assert {word for text in lines for word in text.split()[1:2]}.isdisjoint(
        {"allowlist", "dimensions", "capacity", "used"}
    )


@pytest.mark.on_newest
@pytest.mark.on_sanitizers
def test_it_follows_a_pods_label_from_the_allowlist_to_the_dimension(lab):
    flag = "--metric-labels-allowlist=pods=[example.com/team]"
    load_now(lab, HELD)
    lab.api.apply(ITEM, cost_model(None, price("cards", 1), dimensions=[TEAM]))
    assert flag in line(doctor(lab, status=1), "BROKEN allowlist Prometheus has no series of kube_pod_labels")

    load_now(lab, Series("kube_pod_labels", **POD))
    assert flag in line(doctor(lab, status=1), "BROKEN allowlist kube_pod_labels has none")

    load_now(lab, Series("kube_pod_labels", label_app="chat", **POD))
    lines = doctor(lab)
    assert flag in line(lines, "warning allowlist no series of kube_pod_labels has example.com/team")
    assert line(lines, "warning dimensions team: it is empty for everything")

    load_now(lab, Series("kube_pod_labels", label_example_com_team="search", **POD))
    lines = doctor(lab)
    assert line(lines, "ok allowlist")
    assert line(lines, 'ok dimensions team: it has "search"')

    lab.prometheus.kill()
    assert line(doctor(lab, status=1), "warning dimensions team: not checked")


def test_namespaces_need_an_allowlist_only_on_another_cluster(lab):
    load_now(lab, card("a", "vision"), Series("kube_namespace_labels", namespace="vision", label_team="far"))
    vision = Ref("Namespace", "vision").new({"team": "near"})
    vision["metadata"]["annotations"] = {"centre": "42"}
    dimensions = [
        {"name": "team", "sources": [{"namespaceLabel": "team"}]},
        {"name": "centre", "sources": [{"namespaceAnnotation": "centre"}]},
    ]
    east = {"name": "east", "prometheus": {"url": lab.prometheus.url, "selector": 'cluster=""'}}
    model = cost_model(None, price("cards", 1), dimensions=dimensions, clusters=[{"name": "local"}, east])
    lab.api.apply(vision, billing_item("cards"), model)

    lines = doctor(lab, status=1)

    assert line(lines, 'ok dimensions cluster local: team: it has "near"')
    assert line(lines, 'ok dimensions cluster local: centre: it has "42"')
    assert line(lines, 'ok dimensions cluster east: team: it has "far"')
    assert "--metric-annotations-allowlist=namespaces=[centre]" in line(lines, "BROKEN allowlist cluster east")
    assert "allowlist cluster local" not in "".join(lines)


@pytest.mark.parametrize("meter", [{}, {"mappers": {"pod": "misspelt"}}])
def test_labels_of_pods_and_nodes_need_a_mapper(lab, meter):
    load_now(lab, HELD)
    item = billing_item("cards", method("cards", meter=meter))
    lab.api.apply(item, cost_model(None, price("cards", 1), dimensions=[TEAM, POOL]))

    lines = doctor(lab)

    assert "No podLabel applies to cards/Use" in line(lines, "warning dimensions team")
    assert "meter.mappers.node or pod" in line(lines, "warning dimensions pool")


@pytest.mark.on_sanitizers
def test_overrides_are_held_against_dimensions_and_idle_capacity(lab):
    slots = Series("slots", uuid="GPU-a", host="n1"), Series("slots", uuid="GPU-b", host="n2", label_modelName="A100")
    nodes = (Series("kube_node_labels", node=node, label_pool=pool) for node, pool in (("n1", "main"), ("n2", "spot")))
    load_now(lab, HELD, *slots, *nodes, Series("kube_pod_labels", label_example_com_team="search", **POD))
    overrides = [
        {"dimensions": {"team": ["search"]}, "labels": {"modelName": ["T4"]}, "price": 2},
        {"dimensions": {"pool": ["spot"]}, "labels": {"modelName": ["A100"]}, "price": 3},
        {"namespaces": ["__idle__"], "price": 0},
    ]

    def apply(*more):
        cards = price("cards", 1, idle=True, overrides=[*overrides, *more])
        lab.api.apply(ITEM, cost_model(None, cards, dimensions=[TEAM, POOL]))

    apply()
    assert line(doctor(lab), "ok overrides")

    apply({"dimensions": {"team": ["serach"]}, "price": 4})

    assert '(serach) matches nothing; team was "search". Values' in line(doctor(lab), "warning overrides")


@pytest.mark.on_newest
def test_it_follows_capacity_until_all_usage_fills_some(lab):
    load_now(lab, HELD)
    lab.api.apply(ITEM, cost_model(None, price("cards", 1, idle=True)))
    assert "is billed: Prometheus has no series of slots" in line(doctor(lab, status=1), "BROKEN capacity")

    load_now(lab, Series("slots", uuid="gpu-a"))
    assert 'no idle line: "GPU-a"' in line(doctor(lab), "warning capacity")

    load_now(lab, Series("slots", uuid="GPU-a"))
    assert line(doctor(lab), "ok capacity")

    load_now(lab, card("b"))
    assert 'usage series lack the label "uuid"' in line(doctor(lab, status=1), "BROKEN capacity")


def test_capacity_is_checked_while_nothing_is_in_use_and_its_rule_is_not_running(lab):
    load_now(lab, Series("slots", id="GPU-a"))
    meter = {"coverage": "slots", "capacity": {"query": "recorded", "by": "uuid"}}
    item = billing_item("cards", method("cards", meter=meter), records={"recorded": "slots"})
    lab.api.apply(item, cost_model(None, price("cards", 1, idle=True)))

    assert 'capacity series lack the label "uuid"' in line(doctor(lab, status=1), "BROKEN capacity")


def test_efficiency_needs_readings_that_name_the_resources(lab):
    load_now(lab, HELD)
    lab.api.apply(ITEM, cost_model(None, price("cards", 1, efficiency=True)))
    assert "no series of busy" in line(doctor(lab), "warning used")

    load_now(lab, Series("busy", resource="a", namespace="monitoring"))
    assert "usage.mappers" in line(doctor(lab), "warning used")

    load_now(lab, Series("busy", resource="a", namespace="default"))
    assert line(doctor(lab), "ok used")
