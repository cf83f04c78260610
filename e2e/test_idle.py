"""Capacity that nobody held, and how much of what was held was used."""

import random
from decimal import Decimal

import pytest

from lab import ledger, objects
from lab.clock import HOUR, hours_ago, rfc3339
from lab.gateway import Gateway, fail
from lab.history import correction, rows, wait_correction
from lab.objects import OPERATOR_NAMESPACE, billing_item, cost_model, method, price
from lab.samples import Series, card

METER = {"capacity": {"query": "sizes", "by": "card"}, "used": "busy", "mappers": {"node": "node"}}
ITEM = billing_item("cards", method("cards", meter={**METER, "minimumDuration": "10m"}))


@pytest.fixture
def loaded(lab, hour):
    lab.api.apply(objects.namespace("team"))
    lab.prometheus.load(
        Series("sizes", card="big", node="n1", label_model="A100").during(hour, 10),
        Series("sizes", card="spare", node="n2", label_model="T4").during(hour, 4, (0, 30)),
        Series("kube_node_labels", node="n1", label_pool="spot").during(hour),
        card("steady", card="big", node="n1").during(hour, 4),
        card("brief", "other", card="big", node="n1").during(hour, 6, (0, 1)),
        Series("busy", resource="steady", namespace="team").during(hour, 1),
    )


def idle(lab, by="name"):
    found = rows(lab, "--by", by, "--where", "namespace=__idle__", "--where", "project=__idle__")
    return {row[by]: Decimal(row["amount"]) for row in found}


def efficiency(lab, *flags):
    return [(row["used"], row["efficiency"], row["wasted"]) for row in rows(lab, "--efficiency", *flags)]


@pytest.mark.on_newest
@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger", "loaded")
def test_idle_is_a_line_like_any_other_and_use_stands_beside_each(lab, hour):
    lab.start_operator()
    apart = [{"namespaces": ["__idle__"], "labels": {"model": ["A100"]}, "price": 10}]
    pool = {"name": "pool", "sources": [{"nodeLabel": "pool"}]}
    lab.api.apply(
        ITEM, cost_model(hour, price("cards", 2, overrides=apart, idle=True, efficiency=True), dimensions=[pool])
    )
    lab.wait_hour(hour)

    assert idle(lab) == {"big": 59, "spare": 4}
    assert idle(lab, "dim:pool") == {"spot": 59, "": 4}
    quarter, none = ("1", "0.25", "6"), ("", "", "")
    assert efficiency(lab, "--by", "namespace") == [none, none, quarter]
    assert efficiency(lab, "--by", "node") == [quarter, none]
    assert efficiency(lab, "--lines", "--where", "name=steady") == [quarter]
    assert ledger.verify(lab.ledger).startswith("ok")

    def bills():
        found = (bill for bill in lab.api.find("Bill") if "status" in bill)
        return {bill["metadata"]["namespace"]: Decimal(bill["status"]["amount"]) for bill in found}

    lab.wait_equal("the Bills", bills, {"team": 8, OPERATOR_NAMESPACE: 63 + 2})


@pytest.mark.usefixtures("loaded")
def test_neither_is_asked_for_unless_the_price_does_and_corrections_follow_it(lab, hour):
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    lab.start_operator(prometheus_url=gateway.url)

    def correct(name, phase, remeasure=False, **switches):
        fix = correction(name, hour, remeasure=remeasure)
        lab.api.apply(cost_model(hour, price("cards", 1, **switches), corrections=[fix]))
        return wait_correction(lab, name, phase)

    lab.api.apply(ITEM, cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)
    assert {request.query for request in gateway.requests} & {"sizes", "busy"} == set()

    assert "remeasure: true" in correct("stored", "Failed", idle=True)["message"]
    correct("measured", "Done", remeasure=True, idle=True, efficiency=True)
    assert idle(lab) == {"big": Decimal("5.9"), "spare": 2}
    correct("withdrawn", "Done")
    assert idle(lab) == {}
    assert efficiency(lab, "--by", "item") == [("", "", "")]


@pytest.mark.usefixtures("loaded")
@pytest.mark.parametrize(("query", "phase"), [("busy", "Billed"), ("sizes", "Failed")])
def test_a_failed_query_holds_up_the_bill_only_if_it_is_the_capacitys(lab, hour, query, phase):
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503), lambda request: request.query == query)
    lab.start_operator(prometheus_url=gateway.url)
    lab.api.apply(ITEM, cost_model(hour, price("cards", 1, idle=True, efficiency=True)))

    message = lab.wait_method_hour("cards", "Use", hour, phase)["message"]

    assert ("used query" if query == "busy" else "capacity query") in message


def test_capacity_that_is_not_there_is_not_taken_for_none(lab, hour):
    lab.prometheus.load(card("a", card="big").during(hour))
    lab.start_operator()
    lab.api.apply(ITEM, cost_model(hour, price("cards", 1, idle=True)))

    assert "capacity query gave nothing" in lab.wait_hour(hour, "Partial")["message"]


@pytest.mark.on_newest
def test_allocated_plus_idle_is_the_capacity_of_each_card_and_hour(lab):
    """A pod may hold parts of several cards, which are summed into one line."""
    dice, first, hours, cards = random.Random(12), hours_ago(5), 4, 12
    spans, held, sizes = [], {}, {}
    for hour in range(first, first + hours * HOUR, HOUR):
        for number in range(cards):
            key, size = (rfc3339(hour), f"c{number}"), dice.randrange(10, 40)
            spans.append(Series("sizes", card=key[1]).during(hour, size))
            sizes[key], held[key] = Decimal(size), Decimal()
            for pod in dice.sample(range(8), dice.randrange(6)):
                (begin, end), amount = sorted(dice.sample(range(61), 2)), dice.randrange(1, 40)
                spans.append(card(f"p{pod}", card=key[1]).during(hour, amount, (begin, end)))
                held[key] += Decimal(amount * (end - begin)) / 60
    lab.prometheus.load(*spans)
    lab.start_operator()
    item = billing_item("cards", method("cards", meter={**METER, "combine": "Sum"}))

    lab.api.apply(item, cost_model(first, price("cards", 1, idle=True)))

    lab.wait_billed_through(first + hours * HOUR)
    lines = rows(lab, "--lines", "--where", "namespace=__idle__")
    found = {(line["hour"], line["name"]): Decimal(line["quantity"]) for line in lines}
    assert 0 < len(found) < len(sizes), "some cards must be oversubscribed"
    for key, size in sizes.items():
        assert abs(found.get(key, 0) - max(size - held[key], 0)) < Decimal("1e-8"), key
