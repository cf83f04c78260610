"""The move from hand-written configuration, as docs/slark.md gives it: one restart, no gap and no duplicate."""

import hashlib
import json
from collections import Counter
from itertools import takewhile

import yaml

from lab import objects
from lab.api import Ref
from lab.objects import (
    COLLECTION_LABEL,
    DISPLAY_LABEL,
    OPERATOR_NAMESPACE,
    config_of,
    cost_model,
    parse,
    price,
    records_of,
)
from lab.operator import command
from lab.samples import Series
from lab.slark import AGENT, SERVER

EVERY_POD = {AGENT: 2, SERVER: 1}
OLD_RULE = Ref("PrometheusRule", "by-hand", "kube-system")


def handwritten(category, key):
    collection = objects.handwritten_collection("by-hand", key, "disk:held")
    collection["data"]["config"] = collection["data"]["config"].replace("category: Disk", f"category: {category}")
    group = {"name": "disks", "interval": "30s", "rules": [{"record": "disk:held", "expr": "disks"}]}
    rule = OLD_RULE.new({"prometheus": "kube-prometheus"}, spec={"groups": [group]})
    return [collection, objects.handwritten_display("by-hand", category, key), rule]


def holders(config_maps, key):
    """How many entries of each of slark's configs have the item."""
    count = Counter()
    for config_map in config_maps:
        for label in {COLLECTION_LABEL, DISPLAY_LABEL} & config_map["metadata"].get("labels", {}).keys():
            entries = (method for entry in config_of(config_map) for method in entry.get("methods", [entry]))
            count[label] += sum(entry["item"] == key for entry in entries)
    return count[COLLECTION_LABEL], count[DISPLAY_LABEL]


def states_since(lab, listing):
    """Each state that the cluster's ConfigMaps have been in since they were listed."""
    version = listing["metadata"]["resourceVersion"]
    reply = lab.api.request("GET", f"/api/v1/configmaps?watch=true&timeoutSeconds=1&resourceVersion={version}")
    state = {thing["metadata"]["uid"]: thing for thing in listing["items"]}
    for event in map(json.loads, reply.text.splitlines()):
        uid = event["object"]["metadata"]["uid"]
        state[uid] = event["object"]
        if event["type"] == "DELETED":
            del state[uid]
        yield list(state.values())


def migrate(lab, slark, old, item, key, evictions):
    listing = lab.api.request("GET", "/api/v1/configmaps").json()
    lab.api.apply(item)
    lab.wait_condition(Ref.of(item), "Ready", False, "Conflict")
    lab.wait_present(objects.rule_ref(item["metadata"]["name"]))
    lab.stays_equal("evictions before the switch", slark.evictions, {}, seconds=4)

    *config_maps, rule = old
    for config_map in config_maps:
        lab.api.delete(Ref.of(config_map))

    lab.wait_equal("evictions", slark.evictions, evictions)
    lab.wait_condition(Ref.of(item), "SlarkReloaded")
    lab.api.delete(Ref.of(rule))
    lab.stays_equal("evictions", slark.evictions, evictions, seconds=4)

    history = [holders(state, key) for state in states_since(lab, listing)]
    assert history[-1] == (1, 1)
    assert max(map(max, history)) == 1, "slark could have read the item twice"
    before_evictions = takewhile(lambda write: write.resource != "pods/eviction", lab.cluster.audit.writes())
    written = {write.name for write in before_evictions if write.resource == "configmaps"}
    for ref in (objects.collection_ref(item["metadata"]["name"]), objects.display_ref(item["metadata"]["name"])):
        assert ref.name in written, "a pod could have started without the item"
    records = [record for rule in lab.api.find("PrometheusRule") for record, _ in records_of(rule)]
    assert sorted(records) == sorted(record["record"] for record in item["spec"]["rules"]["records"])


def test_imported_items_that_say_the_same_take_no_restart(lab, hour):
    old = handwritten("Disk", "diskUse")
    lab.api.apply(*old)
    lab.prometheus.load(Series("disks", disk="a", namespace="team").during(hour, 3))
    slark = lab.start_slark()
    lab.start_operator(restart_delay="3s")
    [item] = parse(command("import", "--from-cluster", "--kubeconfig", lab.cluster.kubeconfig).stdout)
    lab.api.apply(cost_model(hour, price("disk", 2)))

    migrate(lab, slark, old, item, "diskUse", evictions={})

    assert config_of(lab.api.get(objects.collection_ref("disk"))) == config_of(old[0])
    assert config_of(lab.api.get(objects.display_ref("disk"))) == config_of(old[1])
    lab.wait_hour(hour)
    assert lab.charges(hour) == {"a": (3, 6)}


def test_the_catalog_takes_one_restart(lab):
    item = objects.load(objects.HAMI_CATALOG)[0]
    key = item["spec"]["methods"][0]["item"]
    old = handwritten(item["spec"]["category"], key)
    lab.api.apply(*old)
    slark = lab.start_slark()
    lab.start_operator(restart_delay="3s")

    migrate(lab, slark, old, item, key, evictions=EVERY_POD)


def regrouped():
    """Two categories as people write them: by kind, in another order than they are shown, and with blanks left out."""

    def collected(kind, category, key):
        usage = {"query": f"{key}_held\n", "step": "5m", "mappers": {"name": "id"}}
        return {"kind": kind, "category": category, "item": key, "period": "Hourly", "usage": usage}

    def shown(category, *keys):
        methods = [{"name": key, "item": key, "divisor": 1, "unit": {"en": "hours"}} for key in keys]
        return {"name": category, "displayname": {"en": category, "zh": "卡"}, "methods": methods}

    configs = {
        (objects.SLARK_NAMESPACE, COLLECTION_LABEL): {
            "quotas": [collected("Project", "Core", "coreQuota"), collected("Project", "Memory", "memoryQuota")],
            "pods": [collected("Card", *pair) for pair in (("Memory", "bytes"), ("Core", "used"), ("Core", "asked"))],
        },
        (objects.DISPLAY_NAMESPACE, DISPLAY_LABEL): {
            "quotas": [shown("Core", "coreQuota")],
            "pods": [shown("Memory", "memoryQuota", "bytes"), shown("Core", "asked", "used")],
        },
    }
    return [
        Ref("ConfigMap", name, namespace).new({label: "true"}, data={"config": yaml.dump(entries)})
        for (namespace, label), named in configs.items()
        for name, entries in named.items()
    ]


def as_released(state, config_maps):
    """Release 0.1.0 knew the content by the digests of its ConfigMaps, which the state lists."""
    rollout = json.loads(state["data"]["state"])
    assert len(rollout["loaded"]) == config_maps
    rollout["digest"] = hashlib.sha256("".join(rollout["loaded"]).encode()).hexdigest()[:32]
    return {"data": {"state": json.dumps(rollout, separators=(",", ":"))}}


def test_an_import_that_is_ordered_and_grouped_anew_takes_no_restart_even_just_after_an_upgrade(lab):
    old = regrouped()
    lab.api.apply(*old)
    slark = lab.start_slark()
    operator = lab.start_operator()
    states = [Ref("ConfigMap", f"slark-operator-{role}-restarts", OPERATOR_NAMESPACE) for role in ("agent", "server")]
    for ref in states:
        lab.wait_present(ref)
    operator.stop()
    for ref in states:
        lab.api.patch(ref, as_released(lab.api.get(ref), 2))
    lab.start_operator(restart_delay="3s")
    items = parse(command("import", "--from-cluster", "--kubeconfig", lab.cluster.kubeconfig).stdout)
    lab.api.apply(*items)
    for item in items:
        lab.wait_condition(Ref.of(item), "SlarkReloaded", False, "NotApplied")

    for config_map in old:
        lab.api.delete(Ref.of(config_map))

    for item in items:
        lab.wait_condition(Ref.of(item), "SlarkReloaded", True, "Reloaded")
    assert slark.evictions() == {}

    items[0]["spec"]["methods"][0]["divisor"] = 2
    lab.api.apply(items[0])
    lab.wait_equal("evictions", slark.evictions, {SERVER: 1})
