"""Who pays: how a series' labels become a cluster, a project, a namespace and a name."""

from lab import objects
from lab.api import Ref
from lab.clock import HOUR
from lab.objects import billing_item, cost_model, method, price
from lab.samples import Series, card


def meter(lab, hour, *spans, **method_fields):
    lab.prometheus.load(*spans)
    lab.start_operator()
    lab.api.apply(billing_item("cards", method("cards", **method_fields)), cost_model(hour, price("cards", 1)))


def payers(lab, hour):
    lab.wait_hour(hour)
    return lab.amounts("cluster,project,namespace,name", hour)


def test_the_project_comes_from_the_namespace_label(lab, hour):
    lab.api.apply(objects.namespace("vision", project="research"), objects.namespace("loose"))
    meter(lab, hour, *(card("a", namespace).during(hour) for namespace in ("vision", "loose", "unknown")))

    assert payers(lab, hour) == {"local/research/vision/a": 1, "local//loose/a": 1, "local//unknown/a": 1}


def test_the_project_is_remembered_after_its_namespace_is_deleted(lab, hour):
    namespace = objects.namespace("vision", project="research")
    lab.api.apply(namespace)
    lab.prometheus.load(card("a", "vision").between(hour, hour + 2 * HOUR))
    operator = lab.start_operator(lab.clock_at(hour + HOUR + 60).environment)
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)

    operator.stop()
    lab.api.purge(Ref.of(namespace))
    lab.start_operator()

    assert payers(lab, hour + HOUR) == {"local/research/vision/a": 1}


def test_a_project_mapper_beats_the_namespace_label(lab, hour):
    lab.api.apply(objects.namespace("vision", project="research"))
    spans = [card("a", "vision", owner="sales").during(hour), card("a", "vision", owner="legal").during(hour, 2)]
    meter(lab, hour, *spans, mappers={"name": "resource", "namespace": "namespace", "project": "owner"})

    assert payers(lab, hour) == {"local/sales/vision/a": 1, "local/legal/vision/a": 2}


def test_a_series_without_the_namespace_label_is_unattributed(lab, hour):
    meter(lab, hour, card("a").during(hour), Series("cards", resource="stray").during(hour, 3))

    assert payers(lab, hour) == {"local//team/a": 1, "local//__unattributed__/stray": 3}


def test_without_a_namespace_mapper_the_namespace_is_empty(lab, hour):
    meter(lab, hour, card("a").during(hour), mappers={"name": "resource"})

    assert payers(lab, hour) == {"local///a": 1}


def test_a_series_without_the_name_label_fails_the_hour(lab, hour):
    spans = [card("a", serial="1").during(hour), card("b").during(hour)]
    meter(lab, hour, *spans, mappers={"name": "serial", "namespace": "namespace"})

    assert "serial" in lab.wait_hour(hour, "Failed")["message"]
    assert lab.report("name", hour) == []


def test_a_cluster_mapper_skips_other_clusters(lab, hour):
    spans = [card("ours", site="local"), card("theirs", site="east"), card("unlabelled")]
    mappers = {"name": "resource", "namespace": "namespace", "cluster": "site"}
    meter(lab, hour, *(series.during(hour) for series in spans), mappers=mappers)

    assert payers(lab, hour) == {"local//team/ours": 1, "local//team/unlabelled": 1}


def test_when_only_other_clusters_are_seen_the_message_names_them(lab, hour):
    spans = [card("a", site="east").during(hour), card("b", site="west").during(hour)]
    meter(lab, hour, *spans, mappers={"name": "resource", "cluster": "site"})

    message = lab.wait_hour(hour, "NoData")["message"]
    assert "east" in message
    assert "west" in message


def test_the_cluster_is_named_by_a_flag(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator(cluster_name="gpu-east")
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))

    assert payers(lab, hour) == {"gpu-east//team/a": 1}


def test_names_are_kept_as_they_are_and_never_run_together(lab, hour):
    owners = [("a/b", "c"), ("a", "b/c"), ("team", '显卡 "0"\\\n\t😀')]
    meter(lab, hour, *(card(name, namespace).during(hour) for namespace, name in owners))

    lab.wait_hour(hour)
    assert sorted((row["namespace"], row["name"]) for row in lab.report("namespace,name", hour)) == sorted(owners)
