"""The objects of a scenario in few words, and the names of those that the operator generates."""

from pathlib import Path
from typing import Any

import yaml

from lab.api import Object, Ref
from lab.clock import rfc3339
from lab.process import ROOT

OPERATOR_NAMESPACE = "slark-operator"
SLARK_NAMESPACE = "cpaas-system"
DISPLAY_NAMESPACE = "kube-public"
COLLECTION_LABEL = "cpaas.io/slark.collection.config"
DISPLAY_LABEL = "cpaas.io/slark.display.config"

HAMI_CATALOG = ROOT / "manifests/catalog/hami.yaml"
HAMI_COST_MODEL = ROOT / "manifests/examples/hami-costmodel.yaml"

MODEL = Ref("CostModel", "gpu")
"""The CostModel of a scenario that has only one."""


def parse(text: str) -> list[Object]:
    return [document for document in yaml.load_all(text, yaml.CSafeLoader) if document]


def load(file: Path) -> list[Object]:
    return parse(file.read_text(encoding="utf-8"))


def dump(file: Path, *things: Object) -> Path:
    file.write_text(yaml.safe_dump_all(things, allow_unicode=True, sort_keys=False), encoding="utf-8")
    return file


def namespace(name: str, project: str | None = None) -> Object:
    return Ref("Namespace", name).new({"cpaas.io/project": project} if project else None)


def method(
    metric: str, name: str = "Use", *, mappers: Object | None = None, meter: Object | None = None, **fields: Any
) -> Object:
    """Meters `metric` every minute. Its label `resource` is the name, and `namespace` the namespace."""
    mappers = mappers or {"name": "resource", "namespace": "namespace"}
    return {
        "name": name,
        "item": f"{metric}{name}",
        "unit": {"en": "card-hours"},
        "usage": {"query": metric, "mappers": mappers},
        "labels": {"query": metric},
        "meter": {"step": "1m", **(meter or {})},
        **fields,
    }


def billing_item(name: str, *methods: Object, records: dict[str, str] | None = None, **spec: Any) -> Object:
    """Without `methods`, it has one on the metric of its own name. `records` maps each record to its expr."""
    if records:
        spec["rules"] = {"records": [{"record": record, "expr": expr} for record, expr in records.items()]}
    return item_ref(name).new(spec={"methods": list(methods) or [method(name)], **spec})


def price(item: str, value: str | float, method: str = "Use", **fields: Any) -> Object:
    return {"item": item, "method": method, "price": value, **fields}


def cost_model(bill_from: int | None, *prices: Object, name: str = MODEL.name, **spec: Any) -> Object:
    if bill_from is not None:
        spec["billFrom"] = rfc3339(bill_from)
    return Ref("CostModel", name).new(spec={"currency": "USD", "prices": list(prices), **spec})


def item_ref(item: str) -> Ref:
    return Ref("BillingItem", item)


def rule_ref(item: str) -> Ref:
    return Ref("PrometheusRule", f"{item}-billing-recording", "kube-system")


def collection_ref(item: str) -> Ref:
    return Ref("ConfigMap", f"slark-agent-{item}-config", SLARK_NAMESPACE)


def display_ref(item: str) -> Ref:
    return Ref("ConfigMap", f"slark-display-config-for-{item}", DISPLAY_NAMESPACE)


def handwritten_collection(name: str, item: str, query: str = "disks") -> Object:
    mappers = {"name": "disk", "namespace": "namespace", "cluster": "", "project": ""}
    usage = {"query": query, "step": "5m", "mappers": mappers}
    entry = {"kind": "Disk", "category": "Disk", "item": item, "period": "Hourly", "usage": usage}
    return Ref("ConfigMap", name, SLARK_NAMESPACE).new({COLLECTION_LABEL: "true"}, data={"config": yaml.dump([entry])})


def handwritten_display(name: str, category: str, item: str) -> Object:
    words = {"en": "Disk", "zh": "磁盘"}
    methods = [{"name": "Use", "displayname": dict(words), "item": item, "divisor": 1, "unit": dict(words)}]
    entry = {"name": category, "displayname": words, "methods": methods}
    return Ref("ConfigMap", name, DISPLAY_NAMESPACE).new({DISPLAY_LABEL: "true"}, data={"config": yaml.dump([entry])})


def config_of(config_map: Object) -> list[Object]:
    """The entries of a slark ConfigMap; none when it does not exist."""
    return list(yaml.safe_load(config_map["data"]["config"])) if config_map else []


def records_of(rule: Object) -> list[tuple[str, str]]:
    """The (record, expr) pairs of a PrometheusRule; none when it does not exist."""
    groups = rule.get("spec", {}).get("groups", [])
    return [(entry["record"], entry["expr"].strip()) for group in groups for entry in group.get("rules", [])]
