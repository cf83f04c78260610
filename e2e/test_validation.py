"""Bad resources: refused at apply where the schema can tell, and otherwise explained in their status."""

import json
import re
from decimal import Decimal

import pytest

from lab.api import Ref
from lab.objects import MODEL, billing_item, cost_model, dump, item_ref, method, price
from lab.operator import command
from lab.samples import card


def item_with(**method_fields):
    return billing_item("bad", method("bad", **method_fields))


def model_with(*prices, **spec):
    return cost_model(None, *prices, **spec)


def prometheus_at(url):
    return model_with(clusters=[{"name": "east", "prometheus": {"url": url}}])


def dimension(*sources, name="team"):
    return {"name": name, "sources": list(sources) or [{"value": "a"}]}


def timed(**parts):
    return model_with(price("cards", 1, overrides=[{**parts, "price": 2}]))


SENSELESS = [
    (model_with(dimensions=[dimension({"podLabel": "a", "value": "b"})]), "spec.dimensions[0].sources[0]"),
    (model_with(dimensions=[dimension({"namespaces": ["a"]})]), "spec.dimensions[0].sources[0]"),
    (model_with(dimensions=[dimension({"nodeLabel": "a b"})]), "spec.dimensions[0].sources[0].nodeLabel"),
    (model_with(dimensions=[dimension(), dimension()]), "spec.dimensions"),
    (model_with(dimensions=[dimension(name="namespace")]), "spec.dimensions[0].name"),
    (model_with(dimensions=[dimension(name=f"d{n}") for n in range(9)]), "spec.dimensions"),
    (timed(hours="25-03"), "spec.prices[0].overrides[0].hours"),
    (timed(hours="06-06"), "spec.prices[0].overrides[0].hours"),
    (timed(days=["Sunday"]), "spec.prices[0].overrides[0].days[0]"),
    (item_with(meter={"capacity": {"query": "sizes"}}), "spec.methods[0].meter.capacity.by"),
]

REFUSED = [
    (item_ref("bad").new(spec={"methods": []}), "spec.methods"),
    (billing_item("bad", method("a"), method("b")), "duplicate"),
    (billing_item("bad", method("a", "One", item="same"), method("b", "Two", item="same")), "item of its own"),
    (billing_item("bad", records={"no spaces": "raw"}), "spec.rules.records[0].record"),
    (billing_item("bad", category="Pod"), "Pod is reserved"),
    (item_with(kind="Pod"), "spec.methods[0].kind"),
    (item_with(period="Weekly"), "spec.methods[0].period"),
    (item_with(divisor=0), "spec.methods[0].divisor"),
    (item_with(divisr=1024), "divisr"),
    (item_with(mappers={"namespace": "namespace"}), "spec.methods[0].usage.mappers.name"),
    (item_with(meter={"step": "7m"}), "must divide one hour"),
    (item_with(meter={"step": "soon"}), "spec.methods[0].meter.step"),
    (item_with(meter={"type": "Increase", "step": "1m"}), "must equal usage.step"),
    (model_with(currency="dollars"), "spec.currency"),
    (model_with(timeZone="Mars/Olympus_Mons"), "spec.timeZone"),
    (model_with(billFrom="2026-12-01T00:30:00Z"), "spec.billFrom"),
    (model_with(billFrom="2026-02-30"), "spec.billFrom"),
    (model_with(price("cards", -1)), "spec.prices[0].price"),
    (model_with(price("cards", "1,50")), "spec.prices[0].price"),
    (model_with(price("cards", "0.0000000000001")), "spec.prices[0].price"),
    (model_with(price("cards", 1), price("cards", 2)), "same item, method and from"),
    (model_with(price("cards", 1, overrides=[{"price": 2}])), "spec.prices[0].overrides[0]"),
    *SENSELESS,
    (prometheus_at("ftp://127.0.0.1"), "spec.clusters[0].prometheus.url"),
]


def test_the_schema_refuses_what_it_can_and_names_the_place(lab):
    replies = [(place, lab.api.try_apply(thing)) for thing, place in REFUSED]

    assert [(place, reply.text) for place, reply in replies if reply.ok or place not in reply.text] == []


def test_a_refusal_gives_the_cause_in_words_and_render_agrees(lab):
    def deal(**spec):
        return Ref("Contract", "deal").new(spec={"model": "gpu", **spec})

    def limit(amount):
        return Ref("Budget", "limit", "default").new(spec={"model": "gpu", "amount": amount})

    cases = [
        (model_with(price("cards", "-1")), "negative"),
        (model_with(price("cards", "1,50")), "comma"),
        (model_with(price("cards", 1, overrides=[{"namespaces": ["a"], "price": "$2"}])), "currency"),
        (model_with(price("cardsUse", 1)), "lower"),
        (model_with(invoicing={"closeThrough": "11/2026"}), "month such as"),
        (deal(fees=[{"name": "a", "amount": "-5"}]), "negative"),
        (deal(discounts=[{"name": "a", "percent": "10%"}]), "percent sign"),
        (deal(adjustments=[{"name": "a", "month": "2026-11", "amount": "-4,5"}]), "comma"),
        (limit("1 000 €"), "currency"),
        (limit("-5"), "negative"),
    ]
    for thing, cause in cases:
        refusal = json.loads(lab.api.try_apply(thing).text)["message"]
        assert cause in refusal
        assert "^" not in refusal
        assert cause in command("render", "-f", dump(lab.folder / "bad.yaml", thing), status=1).stderr

    words = re.search(r"should match '(.*?)'", refusal)[1]
    assert not lab.api.try_apply(limit(words)).ok


def test_currency_and_time_zone_cannot_change(lab):
    lab.api.apply(model_with())

    assert "currency cannot be changed" in lab.api.try_apply(model_with(currency="EUR")).text
    assert "timeZone cannot be changed" in lab.api.try_apply(model_with(timeZone="Asia/Shanghai")).text


def test_every_field_is_explained(lab):
    def unexplained(schema, path):
        for name, field in schema.get("properties", {}).items():
            if "description" not in field and name != "metadata":
                yield f"{path}.{name}"
            yield from unexplained(field.get("items", field), f"{path}.{name}")

    crds = [crd["spec"] for crd in lab.api.find("CustomResourceDefinition") if crd["spec"]["group"] == "cost.slark.io"]
    schemas = {crd["names"]["kind"]: crd["versions"][0]["schema"]["openAPIV3Schema"] for crd in crds}

    assert schemas.keys() >= {"BillingItem", "CostModel"}
    assert [path for kind, schema in schemas.items() for path in unexplained(schema, kind)] == []


@pytest.mark.parametrize(
    ("item", "words"),
    [
        (billing_item("bad", records={"a": "raw * $(factor)"}), ["spec.rules.records[0].expr", "factor"]),
        (billing_item("bad", records={"a": "raw * $(factor)"}, parameters={"factor": ""}), ["parameters", "factor"]),
        (item_with(labels={"query": "$(metric)"}), ["spec.methods[0].labels.query", "metric"]),
    ],
    ids=["undefined in a rule", "empty", "undefined in a query"],
)
def test_a_bad_parameter_stalls_its_item_alone_until_it_is_mended(lab, item, words):
    lab.start_operator()
    lab.api.apply(item)

    message = lab.wait_condition(Ref.of(item), "Ready", False)["message"]
    assert all(word in message for word in words), message
    lab.wait_condition(Ref.of(item), "Stalled")
    lab.apply_ready(billing_item("sound"))

    lab.apply_ready(billing_item("bad"))
    conditions = {c["type"]: c["status"] for c in lab.status(Ref.of(item))["conditions"]}
    assert conditions.get("Stalled") != "True"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (price("crads", 1), ["prices[1]", "crads"]),
        (price("cards", 1, "Usage"), ["prices[1]", "Usage"]),
        (price("cards", 1, "Off"), ["prices[1]", "Off"]),
        (price("cards", 1, "Quota", overrides=[{"labels": {"a": ["b"]}, "price": 2}]), ["prices[1]", "label"]),
    ],
    ids=["no such item", "no such method", "disabled method", "label override on a quota"],
)
def test_a_price_that_does_not_resolve_is_named_and_stops_no_other(lab, hour, entry, words):
    methods = [method("cards"), method("cards", "Off", enabled=False), method("cards", "Quota", kind="Project")]
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    lab.apply_ready(billing_item("cards", *methods))
    lab.api.apply(cost_model(hour, price("cards", 2), entry))

    message = lab.wait_condition(MODEL, "Ready", False)["message"]
    assert all(word in message for word in words), message
    lab.wait_method_hour("cards", "Use", hour)
    assert lab.amounts("method", hour) == {"Use": 2}


@pytest.mark.parametrize("value", [True, [1], 1e-13, 1234567.1234567891], ids=str)
def test_a_price_that_the_schema_cannot_judge_is_refused_in_status(lab, value):
    lab.start_operator()
    lab.apply_ready(billing_item("cards"))
    lab.api.apply(model_with(price("cards", value)))

    assert "spec.prices[0].price" in lab.wait_condition(MODEL, "Ready", False)["message"]
    lab.wait_condition(MODEL, "Stalled")


def test_a_query_that_prometheus_rejects_fails_its_own_method_with_the_reason(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    item = billing_item("cards", method("cards"), method("no_such_function(cards)", "Broken", item="broken"))
    lab.api.apply(item, cost_model(hour, price("cards", 2), price("cards", 100, "Broken")))

    assert "unknown function" in lab.wait_method_hour("cards", "Broken", hour, "Failed")["message"]
    assert Decimal(lab.wait_method_hour("cards", "Use", hour)["quantity"]) == 1
    assert "Broken" in lab.wait_hour(hour, "Failed")["message"]
    assert lab.amounts("method", hour) == {"Use": 2}


@pytest.mark.parametrize(("thing", "place"), SENSELESS)
def test_render_refuses_what_makes_no_sense_and_names_the_place(tmp_path, thing, place):
    assert place in command("render", "-f", dump(tmp_path / "bad.yaml", thing), status=1).stderr
