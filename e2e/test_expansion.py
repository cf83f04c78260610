"""Hours that the recording rules did not see are billed from the exporter's own series."""

from decimal import Decimal

import pytest

from lab.clock import HOUR, MINUTE
from lab.history import hourly, load_ramp, querying, start_at
from lab.objects import billing_item, cost_model, price
from lab.samples import Series, card

pytestmark = pytest.mark.on_newest

HELD = {"held": "max by (resource, namespace, label_modelName) (cards)"}


def recorded(**labels):
    return Series("held", resource="a", namespace="team", **labels)


def bill(lab, hour, records, *methods):
    """What each method asks for the hour, at 60 a card-hour."""
    start_at(lab, hour + HOUR + MINUTE)
    prices = (price("cards", 60, method["name"]) for method in methods)
    lab.apply_ready(billing_item("cards", *methods, records=records), cost_model(hour, *prices))
    lab.wait_hour(hour)
    return lab.amounts("method")


def test_a_new_install_bills_all_the_history_and_says_when_it_has_caught_up(lab):
    first = load_ramp(lab, 30)
    _, operator = start_at(lab, first + 30 * HOUR + MINUTE)
    item = billing_item("cards", querying("Use", "held", coverage="count(held)"), records=HELD)
    lab.api.apply(item, cost_model(first, price("cards", 1)))

    lab.wait_billed_through(first + 30 * HOUR)
    assert hourly(lab, first, 30) == list(range(1, 31))
    operator.wait_log("caught up")


def test_the_hour_in_which_a_rule_starts_is_billed_whole_whatever_the_coverage(lab, hour):
    lab.prometheus.load(
        card("a", label_modelName="A100").during(hour),
        card("early", label_modelName="T4").during(hour, 1, (0, 10)),
        Series("exporter_info").during(hour),
        recorded(label_modelName="A100").during(hour, 1, (40, 60)),
    )
    methods = (
        querying("OnExporter", "held", coverage="exporter_info"),
        querying("OnRecord", "held", coverage="count(held)"),
        querying("Without", "held"),
    )

    assert bill(lab, hour, HELD, *methods) == {"OnExporter": 70, "OnRecord": 70, "Without": 70}
    assert lab.amounts("label:modelName") == {"A100": 180, "T4": 30}


def test_chains_are_followed_and_cycles_end(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    records = {
        "top": "middle * base",
        "middle": "base + 1",
        "base": "cards + 1",
        "own": "cards or own",
        "ping": "cards or pong",
        "pong": "ping * 2",
    }
    methods = querying("Chain", "top * 10"), querying("Own", "own"), querying("Mutual", "pong")

    assert bill(lab, hour, records, *methods) == {"Chain": 3600, "Own": 60, "Mutual": 120}


def test_a_name_is_replaced_only_where_it_is_a_metric(lab, hour):
    lab.prometheus.load(
        card("a", held="held").during(hour),
        Series("held_too", resource="a", namespace="team").during(hour, 7),
    )
    records = {"held": "cards * 2 # a comment with ( and ' and no line end"}
    queries = {
        "Strings": """held and on (resource) cards{held="held", held!='\\'held', held!=`held\\`}""",
        "Comment": '# held is "open\nheld # held)\n* 1',
        "LabelLists": "sum by (resource, namespace, held) (held) * on (held) group_left () sum by (held) (cards)",
        "LongerName": "held + ignoring (held) held_too",
        "Hash": 'label_replace(cards, "note", "#", "", "") * ignoring (note) held',
    }

    amounts = bill(lab, hour, records, *(querying(name, query) for name, query in queries.items()))

    assert amounts == {"Strings": 120, "Comment": 120, "LabelLists": 120, "LongerName": 540, "Hash": 120}


def test_recorded_series_are_billed_where_the_raw_ones_are_gone(lab, hour):
    lab.prometheus.load(recorded().during(hour, 1, (0, 90)))
    start_at(lab, hour + 2 * HOUR + MINUTE)
    methods = querying("Covered", "held", coverage="count(held)"), querying("Without", "held")
    prices = price("cards", 60, "Covered"), price("cards", 60, "Without")
    lab.api.apply(billing_item("cards", *methods, records=HELD), cost_model(hour, *prices))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 120
    lab.wait_hour(hour + HOUR, "Partial")
    assert lab.amounts("method", hour + HOUR) == {"Covered": 30, "Without": 30}


def test_a_record_with_matchers_selects_from_its_expr(lab, hour):
    held = {card("a", "team", zone="x"): 1, card("b", "team-2"): 2, card("c", "kube-system", zone="y"): 4}
    lab.prometheus.load(*(series.during(hour, cards) for series, cards in held.items()))
    queries = {
        'held{namespace="team"}': 1,
        'held{namespace!="kube-system"}': 3,
        'held{namespace=~"team|kube.*"}': 5,
        "held{namespace!~`team-\\d`, zone!='x'}": 4,
        'held{zone=""}': 2,
        'outer{zone=~".+"}': 10,
    }
    records = {"held": "cards", "outer": 'held{resource!="b"} * 2'}
    methods = (querying(f"M{n}", query) for n, query in enumerate(queries))

    assert bill(lab, hour, records, *methods) == {f"M{n}": 60 * cards for n, cards in enumerate(queries.values())}


def test_history_of_a_record_that_cannot_be_written_out_is_not_billed_as_nothing(lab, hour):
    """It is recorded from the second hour on, with a label that its expr does not give."""
    first = hour - HOUR
    lab.prometheus.load(card("a").between(first - HOUR, first + 3 * HOUR))
    lab.prometheus.load(recorded(cluster="east").between(first + HOUR, first + 3 * HOUR))
    start_at(lab, first + 3 * HOUR + MINUTE)
    hours_lacking = {
        '{__name__="held"}': 1,
        'held{cluster="east"}': 1,
        'held{cluster!="west"}': 1,
        "sum_over_time(held[1h]) / 60": 2,
        "held offset 30m": 2,
        "max_over_time(max_over_time(held[1m])[30m:1m])": 2,
    }
    methods = [querying(f"M{n}", query, coverage="count(cards)") for n, query in enumerate(hours_lacking)]
    prices = (price("cards", 1, method["name"]) for method in methods)
    lab.api.apply(billing_item("cards", *methods, records=HELD), cost_model(first, *prices))

    for method, lacking in zip(methods, hours_lacking.values(), strict=True):
        shown = [
            lab.wait_method_hour("cards", method["name"], first + n * HOUR, "Partial" if n < lacking else "Billed")
            for n in range(3)
        ]
        assert "held was not recorded" in shown[0]["message"]
