"""Which price a resource gets. Most resources here use one card-hour, so that their amount is their price."""

from decimal import Decimal

from lab import objects
from lab.objects import MODEL, billing_item, cost_model, method, price
from lab.samples import Series, card


def amounts(lab, hour, spans, overrides, phase="Billed", **method_fields):
    lab.prometheus.load(*spans)
    lab.start_operator()
    item = billing_item("cards", method("cards", **method_fields))
    lab.api.apply(item, cost_model(hour, price("cards", 1, overrides=overrides)))
    lab.wait_hour(hour, phase)
    return lab.amounts("name", hour)


def on_model(value, *models):
    return {"labels": {"modelName": list(models)}, "price": value}


def test_labels_match_exactly(lab, hour):
    models = {"first": "A100", "second": "H100", "lower": "a100", "longer": "A100-80GB", "spaced": "A100 "}
    spans = [card(name, label_modelName=model).during(hour) for name, model in models.items()]
    spans += [card("unlabelled").during(hour)]

    assert amounts(lab, hour, spans, [on_model(8, "A100", "H100")]) == {
        **dict.fromkeys(("first", "second"), 8),
        **dict.fromkeys(("lower", "longer", "spaced", "unlabelled"), 1),
    }


def test_the_first_override_whose_every_part_matches_wins(lab, hour):
    lab.api.apply(objects.namespace("lab", "research"), objects.namespace("vision", "research"))
    overrides = [
        {"projects": ["research"], "namespaces": ["lab", "shop"], "price": 0},
        {"labels": {"modelName": ["A100"], "tier": ["spot"]}, "price": 3},
        on_model(8, "A100"),
        {"projects": ["research"], "price": 0.5},
    ]
    series = [
        card("free", "lab", label_modelName="A100"),
        card("other-project", "shop"),
        card("spot", "vision", label_modelName="A100", label_tier="spot"),
        card("reserved", "vision", label_modelName="A100", label_tier="reserved"),
        card("research", "vision", label_tier="spot"),
    ]

    assert amounts(lab, hour, [each.during(hour) for each in series], overrides) == {
        "free": 0,
        "other-project": 1,
        "spot": 3,
        "reserved": 8,
        "research": Decimal("0.5"),
    }


def test_the_latest_labels_of_the_hour_count(lab, hour):
    spans = [
        card("to-dear", label_modelName="T4").during(hour, 1, (0, 59)),
        card("to-dear", label_modelName="A100").during(hour, 1, (59, 60)),
        card("to-cheap", label_modelName="A100").during(hour, 1, (0, 59)),
        card("to-cheap", label_modelName="T4").during(hour, 1, (59, 60)),
        card("one-step", label_modelName="A100").during(hour, 60, (22, 23)),
    ]

    assert amounts(lab, hour, spans, [on_model(8, "A100")]) == {"to-dear": 8, "to-cheap": 1, "one-step": 8}


def test_labels_can_come_from_another_query_with_its_own_mappers(lab, hour):
    info = Series("card_info", card="a", tenant="team", label_modelName="A100")
    elsewhere = Series("card_info", card="b", tenant="another-team", label_modelName="A100")
    spans = [series.during(hour) for series in (card("a"), card("b"), info, elsewhere)]
    labels = {"query": "card_info", "mappers": {"name": "card", "namespace": "tenant"}}

    assert amounts(lab, hour, spans, [on_model(8, "A100")], "Partial", labels=labels) == {"a": 8, "b": 1}


def test_an_override_that_matched_nothing_is_listed(lab, hour):
    amounts(lab, hour, [card("a", label_modelName="A100").during(hour)], [on_model(8, "A100"), on_model(2, "t4")])

    (unmatched,) = lab.wait_status(MODEL, "an unmatched override", lambda status: status.get("unmatchedOverrides"))
    assert (unmatched["item"], unmatched["method"], unmatched["override"]) == ("cards", "Use", 1)
