"""Who pays: dimensions, nodes and workloads. Each card is priced at 1 and holds a power of two, so sums name cards."""

import csv
import io
import json
from collections import Counter
from decimal import Decimal

import pytest

from lab import ledger, objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE, hours_ago
from lab.gateway import Gateway, fail
from lab.history import correction, rows, start_at, wait_correction
from lab.objects import billing_item, cost_model, method, price
from lab.operator import command
from lab.samples import Series, card
from lab.web import fetch

MAPPERS = {"mappers": {"pod": "holder", "device": "uuid"}}
ITEM = billing_item("cards", method("cards", meter=MAPPERS))
TEAM = {
    "name": "team",
    "sources": [
        {"namespaces": ["lab"], "value": "research"},
        {"podLabel": "example.com/teamName"},
        {"namespaceLabel": "team"},
        {"value": "unassigned"},
    ],
}
POOL = {"name": "pool", "sources": [{"nodeLabel": "pool"}]}


def honored(metric, **labels):
    """The target fills in what the series lacks."""
    return [Series(metric, **{"job": "ksm", "namespace": "monitoring", "pod": "ksm-0", **labels})]


def renamed(metric, **labels):
    clashing = {f"exported_{name}" if name in ("namespace", "pod", "node") else name: v for name, v in labels.items()}
    return [Series(metric, job="ksm", namespace="monitoring", pod="ksm-0", node="control", **clashing)]


def doubled(metric, **labels):
    return [*honored(metric, **labels), *renamed(metric, instance="second", **labels)]


def owner(name):
    kind, _, owned_by = name.partition("/")
    return {"owner_kind": kind, "owner_name": owned_by, "owner_is_controller": "true"} if name else {}


def cluster(scrape=honored):
    def pod(namespace, name, node, owned_by="", **labels):
        who = {"namespace": namespace, "pod": name}
        return [
            *scrape("kube_pod_info", node=node, **who),
            *scrape("kube_pod_owner", **who, **owner(owned_by)),
            *scrape("kube_pod_labels", **who, **labels),
        ]

    return [
        *pod("a", "chat-1", "n1", "ReplicaSet/chat-5f", label_example_com_team_name="search"),
        *pod("a", "nightly-1", "n2", "Job/nightly-29"),
        *pod("b", "bare", "n2"),
        *pod("lab", "cheat", "n2", "StatefulSet/notes", label_example_com_team_name="search"),
        *scrape("kube_replicaset_owner", namespace="a", replicaset="chat-5f", **owner("Deployment/chat")),
        *scrape("kube_job_owner", namespace="a", job_name="nightly-29", **owner("CronJob/nightly")),
        *scrape("kube_node_labels", node="n1", label_pool="spot"),
        *scrape("kube_node_labels", node="n2", label_pool="main"),
    ]


def load(lab, hour, listed):
    holders = [("a", "chat-1"), ("a", "nightly-1"), ("b", "bare"), ("lab", "cheat")]
    cards = (card(f"c{n}", ns, holder=pod, uuid=f"GPU-{n}").during(hour, 2**n) for n, (ns, pod) in enumerate(holders))
    lab.prometheus.load(*cards, *(series.during(hour) for series in listed))


def namespace(name, labels=None, **annotations):
    made = Ref("Namespace", name).new(labels)
    made["metadata"]["annotations"] = annotations
    return made


def model(hour, *dimensions, **spec):
    return cost_model(hour, price("cards", 1), dimensions=list(dimensions), **spec)


@pytest.fixture
def billed(lab, hour):
    lab.api.apply(namespace("a", {"team": "vision"}))
    load(lab, hour, cluster())
    operator = lab.start_operator()
    lab.api.apply(ITEM, model(hour, TEAM, POOL))
    lab.wait_hour(hour)
    return operator


TEAMS = {"search": 1, "vision": 2, "unassigned": 4, "research": 8}
WORKLOADS = {"Deployment/chat": 1, "CronJob/nightly": 2, "Pod/bare": 4, "StatefulSet/notes": 8}


@pytest.mark.on_newest
@pytest.mark.on_sanitizers
@pytest.mark.parametrize("scrape", [honored, renamed, doubled])
def test_every_scrape_form_gives_the_same_payers_and_is_asked_once(lab, hour, scrape):
    lab.api.apply(namespace("a", {"team": "vision"}))
    load(lab, hour, cluster(scrape))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    lab.start_operator(prometheus_url=gateway.url)
    lab.apply_ready(billing_item("cards", method("cards", meter=MAPPERS), method("cards", "Again", meter=MAPPERS)))
    spot = price("cards", 0, "Again", overrides=[{"dimensions": {"pool": ["spot"]}, "price": 100}])

    lab.api.apply(cost_model(hour, price("cards", 1), spot, dimensions=[TEAM, POOL]))

    assert "message" not in lab.wait_hour(hour)
    assert lab.amounts("dim:team") == TEAMS | {"search": 101}
    assert lab.amounts("workload") == WORKLOADS | {"Deployment/chat": 101}
    assert lab.amounts("node,dim:pool") == {"n1/spot": 101, "n2/main": 14}
    asked = [request.query for request in gateway.requests]
    assert list(Counter(query for query in asked if "kube_" in query).values()) == [1] * 6


@pytest.mark.usefixtures("each_ledger")
def test_the_columns_are_in_reports_the_api_and_focus(lab, billed):
    chosen = rows(lab, "--by", "pod,device", "--where", "dim:pool=main", "--where", "workload=Pod/bare")
    assert [(row["pod"], row["device"], row["amount"]) for row in chosen] == [("bare", "GPU-2", "4")]
    (line,) = rows(lab, "--lines", "--where", "device=GPU-1")
    assert json.loads(line["dimensions"]) == {"team": "vision", "pool": "main"}
    assert line["sources"] == "team: sources[2] namespaceLabel team, pool: sources[0] nodeLabel pool"

    focus = command("report", "--ledger", lab.ledger, "-o", "focus", "--where", "node=n1").stdout
    (tags,) = (json.loads(row["Tags"]) for row in csv.DictReader(io.StringIO(focus)))
    assert tags == {
        "pod": "chat-1",
        "node": "n1",
        "device": "GPU-0",
        "workload": "Deployment/chat",
        "dim:team": "search",
        "dim:pool": "spot",
    }

    (administrator,) = objects.load(lab.cluster.kubeconfig)[0]["users"]
    headers = {"Authorization": f"Bearer {administrator['user']['token']}"}
    page = fetch(f"{billed.url}/api/v1/report?lines&where=node=n2&offset=2&limit=5", headers=headers).json()
    assert [row["pod"] for row in page] == [row["pod"] for row in rows(lab, "--lines", "--where", "node=n2")][2:]
    assert len(page) == 1
    assert ledger.verify(lab.ledger).startswith("ok")


@pytest.mark.usefixtures("billed")
def test_a_correction_attributes_again_without_prometheus_as_preview_said(lab, hour):
    team = {**TEAM, "sources": [{"namespaces": ["b"], "value": "vision"}, *TEAM["sources"]]}
    free = price("cards", 1, overrides=[{"dimensions": {"team": ["vision"]}, "price": 10}])
    changed = cost_model(hour, free, dimensions=[team], corrections=[correction("fix", hour)])
    file = objects.dump(lab.folder / "model.yaml", changed)

    def preview(*flags):
        shown = command("preview", "-f", file, "--ledger", lab.ledger, "--by", "dim:team", "-o", "json", *flags)
        return {row["dim:team"]: (int(row["billed"]), int(row["preview"])) for row in json.loads(shown.stdout)["rows"]}

    assert preview() == {"search": (1, 1), "vision": (2, 60), "unassigned": (4, 0), "research": (8, 8)}
    annotated = objects.dump(
        lab.folder / "new.yaml", model(hour, {"name": "d", "sources": [{"namespaceAnnotation": "o"}]})
    )
    assert "the annotation o only once" in command("preview", "-f", annotated, "--ledger", lab.ledger).stderr
    assert '"taem"' in command("report", "--ledger", lab.ledger, "--by", "dim:team,dim:taem").stderr
    assert preview("--where", "dim:team=vision") == {"vision": (2, 60)}
    lab.operators[0].stop()
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503))
    lab.start_operator(prometheus_url=gateway.url)

    lab.api.apply(changed)

    wait_correction(lab, "fix")
    assert lab.amounts("dim:team,dim:pool") == {"search/": 1, "vision/": 60, "research/": 8}
    assert set(lab.amounts("workload")) == set(WORKLOADS)


def test_a_key_that_was_not_read_takes_a_new_measurement(lab, hour):
    load(lab, hour, cluster())
    lab.start_operator()
    lab.api.apply(ITEM, model(hour))
    lab.wait_hour(hour)

    lab.api.apply(model(hour, POOL, corrections=[correction("first", hour)]))
    assert "remeasure: true" in wait_correction(lab, "first", "Failed")["message"]
    assert lab.amounts("dim:pool") == {"": 15}

    lab.api.apply(model(hour, POOL, corrections=[correction("second", hour, remeasure=True)]))
    wait_correction(lab, "second")
    assert lab.amounts("dim:pool") == {"spot": 1, "main": 14}


def test_hours_without_pods_take_a_new_measurement_for_a_pod_label(lab, hour):
    load(lab, hour, cluster())
    lab.start_operator()
    lab.api.apply(billing_item("cards"), model(hour))
    lab.wait_hour(hour)
    lab.apply_ready(ITEM)

    lab.api.apply(model(hour, TEAM, corrections=[correction("first", hour)]))
    assert "remeasure: true" in wait_correction(lab, "first", "Failed")["message"]

    lab.api.apply(model(hour, TEAM, corrections=[correction("second", hour, remeasure=True)]))
    wait_correction(lab, "second")
    assert lab.amounts("dim:team") == {"search": 1, "unassigned": 6, "research": 8}


def test_a_node_that_the_exporter_misnames_has_the_labels_of_its_pods_node(lab, hour):
    held = card("c", "a", holder="chat-1", host="n1.internal").during(hour)
    lab.prometheus.load(held, *(series.during(hour) for series in cluster()))
    lab.start_operator()
    item = billing_item("cards", method("cards", meter={"mappers": {"pod": "holder", "node": "host"}}))

    lab.api.apply(item, model(hour, POOL))

    lab.wait_hour(hour)
    assert lab.amounts("node,dim:pool") == {"n1.internal/spot": 1}


def test_clusters_that_share_a_store_keep_their_own_payers(lab, hour):
    for name, value in (("east", 1), ("west", 2)):
        listed = [
            *honored("kube_namespace_labels", cluster=name, namespace="a", label_cpaas_io_project=name),
            *honored("kube_pod_labels", cluster=name, namespace="a", pod="db-0", label_example_com_team_name=name),
        ]
        held = card("c", "a", holder="db-0", cluster=name).during(hour, value)
        lab.prometheus.load(held, *(series.during(hour) for series in listed))
    shared = method("cards", meter=MAPPERS)
    shared["usage"]["mappers"]["cluster"] = "cluster"
    clusters = [{"name": name, "prometheus": {"url": lab.prometheus.url}} for name in ("east", "west")]
    lab.start_operator()

    lab.api.apply(billing_item("cards", shared), model(hour, TEAM, clusters=clusters))

    lab.wait_hour(hour)
    assert lab.amounts("cluster,project,dim:team") == {"east/east/east": 1, "west/west/west": 2}


def test_labels_that_are_missing_make_the_hour_partial_until_they_come(lab, hour):
    load(lab, hour, honored("kube_pod_labels", namespace="b", pod="bare"))
    lab.start_operator(retry_interval="1s")
    lab.api.apply(ITEM, model(hour, TEAM))

    assert "--metric-labels-allowlist=pods=[example.com/teamName]" in lab.wait_hour(hour, "Partial")["message"]
    assert lab.amounts("dim:team") == {"unassigned": 7, "research": 8}

    lab.prometheus.load(*(series.during(hour) for series in cluster(renamed)))
    lab.wait_hour(hour)
    assert lab.amounts("dim:team") == {"search": 1, "unassigned": 6, "research": 8}


def test_a_failure_that_no_dimension_depends_on_holds_up_no_bill(lab, hour):
    load(lab, hour, cluster())
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503), lambda request: "kube_" in request.query)
    lab.start_operator(prometheus_url=gateway.url)
    lab.api.apply(ITEM, model(hour, {"name": "team", "sources": [{"value": "all"}]}))

    lab.wait_hour(hour)

    assert "workloads are left out" in lab.wait_method_hour("cards", "Use", hour)["message"]
    assert lab.amounts("dim:team,node,workload") == {"all//": 15}


@pytest.mark.usefixtures("each_ledger")
def test_a_namespace_has_the_labels_and_annotations_of_each_hour(lab):
    first, awkward = hours_ago(-1), '=视觉 "a,b"\n<i>'
    lab.api.apply(namespace("team", {"team": "before"}, owner=awkward))
    lab.prometheus.load(*(card("a").during(first + n * HOUR, 2**n) for n in range(2)))
    clock, _ = start_at(lab, first + HOUR + MINUTE)
    team = {"name": "team", "sources": [{"namespaceLabel": "team"}]}
    note = {"name": "owner", "sources": [{"namespaceAnnotation": "owner"}]}
    lab.api.apply(billing_item("cards"), model(first, team, note))
    lab.wait_hour(first)

    lab.api.apply(namespace("team", {"team": "after"}, owner="é" * 5000))
    lab.api.apply(model(first, team, note, corrections=[correction("again", first, remeasure=True)]))
    wait_correction(lab, "again")
    clock.set(first + 2 * HOUR + MINUTE)

    assert "cut to 1024 bytes" in lab.wait_method_hour("cards", "Use", first + HOUR)["message"]
    assert lab.amounts("dim:team,dim:owner") == {f"before/{awkward}": 1, f"after/{'é' * 510}...": 2}


def test_an_hour_keeps_the_annotation_that_an_edit_within_it_drops(lab):
    first = hours_ago(4)
    lab.api.apply(namespace("team", old="kept", new="next"))
    lab.prometheus.load(*(card("a").during(first + n * HOUR, 2**n) for n in range(2)))
    clock, _ = start_at(lab, first + MINUTE)
    old, new = ({"name": "owner", "sources": [{"namespaceAnnotation": key}]} for key in ("old", "new"))
    lab.apply_ready(billing_item("cards"), model(first, old))

    clock.set(first + 20 * MINUTE)
    lab.apply_ready(model(first, new))
    clock.set(first + 2 * HOUR + MINUTE)

    lab.wait_hour(first)
    lab.wait_hour(first + HOUR)
    assert lab.amounts("dim:owner") == {"kept": 1, "next": 2}


def test_another_cluster_has_its_projects_and_labels_from_kube_state_metrics(lab, hour):
    lab.api.apply(namespace("a", {"team": "of-this-cluster", "cpaas.io/project": "here"}))
    listed = renamed("kube_namespace_labels", namespace="a", label_team="vision", label_cpaas_io_project="there")
    load(lab, hour, [*cluster(), *listed])
    lab.start_operator()

    lab.api.apply(ITEM, model(hour, TEAM, clusters=[{"name": "east", "prometheus": {"url": lab.prometheus.url}}]))

    lab.wait_hour(hour)
    assert lab.amounts("dim:team") == TEAMS
    assert lab.amounts("project") == {"there": Decimal(3), "": Decimal(12)}
