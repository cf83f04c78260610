"""The PrometheusRule and the two ConfigMaps of a BillingItem: their shape, repair and removal."""

import pytest

from lab import objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE
from lab.objects import (
    billing_item,
    collection_ref,
    config_of,
    cost_model,
    display_ref,
    item_ref,
    method,
    price,
    records_of,
    rule_ref,
)
from lab.samples import card
from lab.scenario import QUIET

ITEM = item_ref("cards")
RULE, COLLECTION, DISPLAY = GENERATED = rule_ref("cards"), collection_ref("cards"), display_ref("cards")
RULE_CRD = Ref("CustomResourceDefinition", "prometheusrules.monitoring.coreos.com")


def item_with_rules(*methods, expr="sum(raw)", **spec):
    return billing_item("cards", *methods, records={"cards": expr}, **spec)


def content(lab, ref):
    found = lab.api.get(ref)
    return found.get("metadata", {}).get("labels"), found.get("spec"), found.get("data")


def test_they_have_the_shape_that_slark_reads(lab):
    memory = method("cards", "Memory", divisor=2**30, period="Daily", displayName={"zh": "显存"})
    quota = {"name": "Quota", "item": "cardQuota", "kind": "Project", "unit": {"en": "cards", "zh": "卡"}}
    quota["usage"] = {"query": "quota", "step": "10m", "mappers": {"name": "project", "project": "project"}}
    spec = {"category": "Card", "displayName": {"en": "Cards: all"}, "parameters": {"skip": "kube-.*"}}
    expr = 'label_replace(raw{namespace!~"$(skip)"}, "a", "$1${1}", "b", "(.*)")'
    lab.start_operator()
    lab.apply_ready(item_with_rules(memory, quota, method("cards", "Off", enabled=False), expr=expr, **spec))

    assert records_of(lab.api.get(RULE)) == [("cards", expr.replace("$(skip)", "kube-.*"))]
    mappers = {"name": "resource", "namespace": "namespace", "cluster": "", "project": ""}
    assert config_of(lab.api.get(COLLECTION)) == [
        {
            "kind": "Card",
            "category": "Card",
            "item": "cardsMemory",
            "period": "Daily",
            "usage": {"query": "cards", "step": "5m", "mappers": mappers},
            "labels": {"query": "cards", "mappers": mappers},
        },
        {
            "kind": "Project",
            "category": "Card",
            "item": "cardQuota",
            "period": "Hourly",
            "usage": {
                "query": "quota",
                "step": "10m",
                "mappers": {"name": "project", "namespace": "", "cluster": "", "project": "project"},
            },
        },
    ]
    assert config_of(lab.api.get(DISPLAY)) == [
        {
            "name": "Card",
            "displayname": {"en": "Cards: all", "zh": "Cards: all"},
            "methods": [
                {
                    "name": "Memory",
                    "displayname": {"en": "显存", "zh": "显存"},
                    "item": "cardsMemory",
                    "divisor": 2**30,
                    "unit": {"en": "card-hours", "zh": "card-hours"},
                },
                {
                    "name": "Quota",
                    "displayname": {"en": "Quota", "zh": "Quota"},
                    "item": "cardQuota",
                    "divisor": 1,
                    "unit": {"en": "cards", "zh": "卡"},
                },
            ],
        }
    ]


def test_they_are_labelled_and_owned_but_inherit_nothing(lab):
    item = item_with_rules()
    item["metadata"] |= {"labels": {"app.kubernetes.io/instance": "gitops"}, "annotations": {"tracking": "gitops"}}
    lab.start_operator()
    lab.apply_ready(item)

    labels = [("prometheus", "kube-prometheus"), (objects.COLLECTION_LABEL, "true"), (objects.DISPLAY_LABEL, "true")]
    for ref, label in zip(GENERATED, labels, strict=True):
        metadata = lab.api.get(ref)["metadata"]
        assert label in metadata["labels"].items()
        assert [owner["uid"] for owner in metadata["ownerReferences"]] == [lab.api.get(ITEM)["metadata"]["uid"]]
        assert "gitops" not in [*metadata["labels"].values(), *metadata.get("annotations", {}).values()]
    assert {Ref(**entry) for entry in lab.status(ITEM)["generated"]} == set(GENERATED)


def test_they_follow_an_edit(lab):
    lab.start_operator()
    lab.apply_ready(item_with_rules(method("cards", "Old")))

    lab.apply_ready(item_with_rules(method("cards", "New"), expr="max(raw)"))
    assert records_of(lab.api.get(RULE)) == [("cards", "max(raw)")]
    assert [entry["item"] for entry in config_of(lab.api.get(COLLECTION))] == ["cardsNew"]

    lab.apply_ready(billing_item("cards"))
    lab.wait_absent(RULE)


def test_drift_is_repaired(lab):
    lab.start_operator()
    lab.apply_ready(item_with_rules())
    wanted = {ref: content(lab, ref) for ref in GENERATED}
    edits = [
        (RULE, {"spec": {"groups": [{"name": "by-hand", "rules": [{"record": "cards", "expr": "1"}]}]}}),
        (RULE, {"metadata": {"labels": {"prometheus": "another"}}}),
        (COLLECTION, {"data": {"config": "[]"}}),
        (COLLECTION, {"metadata": {"labels": {objects.COLLECTION_LABEL: None}}}),
        (DISPLAY, {"data": {"config": None}}),
        (DISPLAY, {"metadata": {"labels": None}}),
    ]

    for ref, edit in edits:
        lab.api.patch(ref, edit)
        lab.wait_equal(f"{ref} after the edit {edit}", lambda ref=ref: content(lab, ref), wanted[ref])
    for ref in GENERATED:
        lab.api.delete(ref)
        lab.wait_equal(f"{ref} after its deletion", lambda ref=ref: content(lab, ref), wanted[ref])


def test_they_go_with_their_item_and_the_bill_stays(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    lab.apply_ready(billing_item("cards", records={"unused": "raw"}), billing_item("other"))
    lab.api.apply(cost_model(hour, price("cards", 3)))
    lab.wait_hour(hour)

    lab.api.delete(ITEM)

    for ref in (ITEM, *GENERATED):
        lab.wait_absent(ref)
    assert lab.api.get(collection_ref("other"))
    assert lab.amounts("item", hour) == {"cards": 3}


def test_an_invalid_edit_leaves_the_last_good_objects(lab):
    operator = lab.start_operator()
    lab.apply_ready(item_with_rules())
    good = [content(lab, ref) for ref in GENERATED]

    lab.api.apply(item_with_rules(expr="$(undefined)", displayName={"en": "Edited"}))
    lab.wait_condition(ITEM, "Ready", False)
    operator.stop()
    lab.start_operator()
    lab.apply_ready(billing_item("other"))

    assert [content(lab, ref) for ref in GENERATED] == good


def test_at_rest_nothing_is_written_or_polled_and_a_restart_writes_no_object(lab, hour):
    lab.prometheus.load(card("a").between(hour - HOUR, hour + HOUR))
    clock = lab.clock_at(hour + 10 * MINUTE)
    operator = lab.start_operator(clock.environment, retry_interval="1s")
    lab.apply_ready(billing_item("cards", records={"unused": "raw"}), cost_model(hour - HOUR, price("cards", 1)))
    lab.wait_method_hour("cards", "Use", hour - HOUR)
    lab.wait_condition(ITEM, "SlarkReloaded")
    lab.cluster.audit.wait_quiet(QUIET)

    lab.api.patch(RULE, {"metadata": {"annotations": {"prometheus-operator-validated": "true"}}})
    lab.stays_equal("the operator's requests", lab.cluster.audit.requests, [], 2 * QUIET)

    operator.stop()
    lab.start_operator(clock.environment, retry_interval="1s")
    lab.stays_equal("its writes after a restart", lab.cluster.audit.writes, [])


@pytest.mark.parametrize("flags", [{"slark": "false"}, {}], ids=["by flag", "no namespace"])
def test_without_slark_only_the_rule_is_written(lab, hour, flags):
    if not flags:
        lab.api.purge(Ref("Namespace", objects.SLARK_NAMESPACE))
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator(**flags)
    lab.apply_ready(billing_item("cards", records={"unused": "raw"}), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)

    assert [bool(lab.api.get(ref)) for ref in (RULE, COLLECTION, DISPLAY)] == [True, False, False]


def test_the_config_follows_when_slark_is_installed_later(lab):
    lab.api.purge(Ref("Namespace", objects.SLARK_NAMESPACE))
    lab.start_operator()
    lab.apply_ready(billing_item("cards"))

    lab.api.apply(objects.namespace(objects.SLARK_NAMESPACE))

    lab.wait_present(COLLECTION)
    lab.wait_present(DISPLAY)


def test_a_missing_rule_crd_holds_up_only_items_with_rules_until_it_appears(lab):
    lab.api.delete(RULE_CRD)
    lab.wait_absent(RULE_CRD)
    lab.start_operator()
    lab.api.apply(item_with_rules())

    assert "PrometheusRule" in lab.wait_condition(ITEM, "Ready", False)["message"]
    lab.apply_ready(billing_item("plain"))

    lab.cluster.install_crds()
    lab.wait_present(RULE)
    lab.wait_condition(ITEM, "Ready")


def test_the_item_says_whether_prometheus_has_loaded_its_rules(lab):
    lab.start_operator(retry_interval="1s")
    item = item_with_rules()
    item["spec"]["rules"]["interval"] = "1s"
    lab.apply_ready(item)
    assert "kube-prometheus" in lab.wait_condition(ITEM, "RulesLoaded", False)["message"]

    lab.prometheus.use_rules([lab.api.get(RULE)])

    lab.wait_condition(ITEM, "RulesLoaded")
