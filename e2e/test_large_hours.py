"""A large hour is asked for in other ways than a small one, and its bill is the same to the last digit."""

import random
import re
from collections import defaultdict
from functools import partial

import pytest

from lab.clock import HOUR, MINUTE
from lab.exporters import Unmarked, replay
from lab.gateway import Exchange, Gateway, cut, fail, make_hours_seem_large, rewrite
from lab.history import querying, rows, start_at
from lab.objects import billing_item, cost_model, price
from lab.samples import Series

pytestmark = pytest.mark.on_newest

NAMESPACES = ["", "größe", "two\nlines", "UPPER", *(f"team-{n}" for n in range(20))]
MODELS = ["A100", "T4", "H100"]


def churn(hour):
    """Pods with several series each, which come, change and go, some of them without a stale marker."""
    chance, spans = random.Random(1), []
    for pod in range(60):
        who = {"resource": f"pod-{pod}", "namespace": NAMESPACES[pod % len(NAMESPACES)], "card": f"GPU-{pod % 9}[1]"}
        for container in range(chance.randint(1, 4)):
            labels = {**who, "container": str(container), "label_modelName": chance.choice(MODELS)}
            series = Series("cards", **{name: value for name, value in labels.items() if value})
            first, middle, last = sorted(chance.sample(range(-20, 60), 3))
            spans.append(series.during(hour, chance.choice([0.1, 1 / 3, 7, 2**40]) * (container + 1), (first, middle)))
            ending = series.during(hour, chance.random() * 100, (middle, chance.choice([last, 60])))
            spans.append(Unmarked(**vars(ending)) if chance.random() < 0.2 else ending)
    for card in range(7):
        for model, minutes in zip(MODELS, [(-5, 20), (25, 25 + 5 * card + 1)], strict=False):
            spans.append(Series("sizes", id=f"GPU-{card}", label_modelName=model).during(hour, 3 + card, minutes))
    return spans


def lines_by_method(lab):
    lines = defaultdict(list)
    for row in rows(lab, "--lines"):
        method = row.pop("method")
        lines[method].append({column: value for column, value in row.items() if column not in ("item", "key")})
    return lines


def priced(hour, methods):
    overrides = [{"labels": {"modelName": ["T4"]}, "price": "0.7"}]
    return cost_model(hour, *(price("cards", 3, method["name"], overrides=overrides) for method in methods))


def magnify_count(exchange, factor=1000):
    """Relays any query. In a count for sizing, each series stands for many."""

    def magnify(reply):
        if exchange.asked.is_sizing:
            point = reply["data"]["result"][0]["values"][0]
            point[1] = str(int(point[1]) * factor)

    rewrite(magnify)(exchange)


def drop_namespace_matchers(exchange):
    """As a proxy does that puts its own in their place."""
    exchange.amend(query=re.sub(r'namespace[=!]~"[^"]*", ', "", exchange.asked.query))
    magnify_count(exchange)


@pytest.mark.parametrize("store", ["prometheus", "victoria"])
def test_parts_give_the_bill_of_one_query_and_fail_together(lab, hour, store):
    server = lab.start_victoria("-search.minStalenessInterval=5m") if store == "victoria" else lab.prometheus
    server.load(*churn(hour))
    gateway = lab.enter_context(Gateway(server.url))
    gateway.inject(drop_namespace_matchers, lambda request: "proxied" in request.query)
    gateway.inject(magnify_count, lambda request: request.is_sizing)
    broken = True
    gateway.inject(cut, lambda request: broken and request.is_measurement and request.query.count("=~") == 2)
    kinds = [(kind, combine) for kind in ("Gauge", "Increase") for combine in ("Max", "Sum")]
    methods = [
        querying(f"{way}{kind}{combine}", query, type=kind, combine=combine)
        for way, query in {"Parts": "cards", "Proxied": "cards{proxied=''}", "Whole": "(cards)"}.items()
        for kind, combine in kinds
    ]
    for method in methods:
        method["usage"]["step"] = "1m"
    start_at(lab, hour + HOUR + MINUTE, prometheus_url=gateway.url)
    lab.api.apply(billing_item("cards", *methods), priced(hour, methods))

    for kind, combine in kinds:
        lab.wait_method_hour("cards", f"Parts{kind}{combine}", hour, "Failed")
    assert not [method for method in lines_by_method(lab) if method.startswith("Parts")]

    broken = False
    lab.api.apply(billing_item("cards", *methods, displayName={"en": "Edited, and so tried again"}))
    lab.wait_hour(hour)
    lines = lines_by_method(lab)
    for kind, combine in kinds:
        assert lines[f"Parts{kind}{combine}"] == lines[f"Whole{kind}{combine}"]
        assert lines[f"Proxied{kind}{combine}"] == lines[f"Whole{kind}{combine}"]
        assert len(lines[f"Parts{kind}{combine}"]) > 50


@pytest.mark.parametrize("store", ["prometheus", "victoria"])
def test_parts_that_name_their_namespaces_give_the_bill_of_one_query_whatever_the_list(lab, hour, store):
    server = lab.start_victoria("-search.minStalenessInterval=5m") if store == "victoria" else lab.prometheus
    others = (Series("cards", resource=f"other-{n}", namespace=f"team-{n}").during(hour, n) for n in range(1, 1000))
    server.load(*churn(hour), *others)
    gateway = lab.enter_context(Gateway(server.url))
    gateway.inject(partial(magnify_count, factor=5000), lambda request: request.is_sizing)
    plain = 'namespace=~"team-.*|"'
    ways = {  # each has matchers, and what becomes of its list
        "Listed": (plain, Exchange.relay),
        "Incomplete": (f'{plain}, incomplete=""', rewrite(lambda reply: reply.update(data=reply["data"][::3]))),
        "Repeated": (f'{plain}, repeated=""', rewrite(lambda reply: reply["data"].append("team-7"))),
        "Refused": (f'{plain}, refused=""', fail(404)),
        "Long": (f'{plain}, long!="{"x" * 7000}"', Exchange.relay),
        "Odd": ('odd=""', Exchange.relay),
    }
    methods = []
    for way, (matchers, action) in ways.items():
        query = f"cards{{{matchers}}}"
        gateway.inject(action, lambda request, query=query: ("match[]", query) in request.parameters)
        methods += querying(way, query, combine="Sum"), querying(f"Whole{way}", f"({query})", combine="Sum")
    start_at(lab, hour + HOUR + MINUTE, prometheus_url=gateway.url)
    lab.api.apply(billing_item("cards", *methods), priced(hour, methods))

    lab.wait_hour(hour)
    lines = lines_by_method(lab)
    for way in ways:
        assert lines[way] == lines[f"Whole{way}"]
        assert len(lines[way]) > 1000
    rests = {request.query for request in gateway.requests if 'namespace!~"team-' in request.query}
    assert sorted(("incomplete" in query, query.count("|team-")) for query in rests) == [(False, 999), (True, 333)]


RECORDS = {
    "held": "max by (resource, namespace, card) (cards)",
    "slice": 'label_replace(held, "id", "$1", "card", "([^[]+).*")',
    "left_join": "slice * on (id) group_left (label_modelName) sizes or on (resource) slice",
    "shares": "slice / on (id) group_left () count by (id) (slice)",
    "inverse": "clamp_max(sizes / on (id) group_right (label_modelName) slice, 9) > 0.1",
    "fractions": "sum without (container, label_modelName) (cards) * 1.1 - on (resource, namespace) held",
    "picked": "topk by (resource) (1, cards / 3) or bottomk by (resource) (1, cards) / 3",
    "sets": "(held unless on (resource) cards{container='2'}) and ignoring (id) (slice and on (id) sizes)",
    "renamed": 'label_join(min without (container) (cards), "resource", "/", "resource", "label_modelName")',
    "infinite": "(held / on (resource) group_left () (held * 0) < 1) or held",
    "windows": "group by (resource, namespace) (count_over_time(cards[10m]) or held) + on (resource, namespace) held",
    "presence": "held unless on () (sizes{id='GPU-6'} unless on () sizes{id='GPU-1'})",
    "nothing_left": "absent_metric unless never_asked or held",
}


def test_joins_done_by_the_operator_give_the_bill_of_the_recorded_series(lab, hour):
    """Each record is billed once from what Prometheus made of it, and once under a name that nothing has recorded."""
    lab.prometheus.load(*(span for span in churn(hour) if "two\nlines" not in dict(span.labels).values()))
    replay(lab.prometheus, RECORDS.items(), hour, hour + HOUR)
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    make_hours_seem_large(gateway)
    unrecorded = {f"new_{name}": re.sub(r"\b(held|slice)\b", r"new_\1", expr) for name, expr in RECORDS.items()}
    methods = [
        querying(f"{way}{n}", prefix + name, combine="Sum")
        for way, prefix in {"Recorded": "", "Joined": "new_"}.items()
        for n, name in enumerate(RECORDS)
    ]
    start_at(lab, hour + HOUR + MINUTE, prometheus_url=gateway.url)
    lab.api.apply(billing_item("cards", *methods, records=unrecorded), priced(hour, methods))

    lab.wait_hour(hour)
    lines = lines_by_method(lab)
    for n, name in enumerate(RECORDS):
        assert lines[f"Joined{n}"] == lines[f"Recorded{n}"], name
        assert lines[f"Joined{n}"]
    asked = {request.query for request in gateway.requests if request.is_measurement}
    assert {"cards", "sizes", "absent_metric"} <= asked
    assert not [query for query in asked if "never_asked" in query or "count by (id)" in query]


def test_a_small_hour_takes_one_query_beside_the_count(lab, hour):
    lab.prometheus.load(*churn(hour))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    start_at(lab, hour + HOUR + MINUTE, prometheus_url=gateway.url, retry_interval="1h")
    lab.apply_ready(billing_item("cards"))
    lab.api.apply(cost_model(hour, price("cards", 1)))

    lab.wait_hour(hour)
    assert {request.query for request in gateway.requests if request.is_measurement} == {"cards"}
