"""Rules that Prometheus has loaded in another form than we wrote, as under enforcedNamespaceLabel."""

import re

import pytest

from lab import objects
from lab.clock import HOUR, MINUTE
from lab.exporters import whole_catalog
from lab.history import querying, start_at
from lab.objects import billing_item, cost_model, item_ref, price, rule_ref
from lab.samples import Series, card

pytestmark = pytest.mark.on_newest

ITEM = item_ref("cards")


def enforced(rule):
    for entry in rule["spec"]["groups"][0]["rules"]:
        entry["expr"] = re.sub(r"\bcards\b", 'cards{namespace="kube-system"}', entry["expr"])
        entry["labels"] = {"namespace": "kube-system"}
    return rule


def hastened(rule):
    rule["spec"]["groups"][0]["interval"] = "1s"
    return rule


@pytest.mark.on_sanitizers
def test_hours_are_measured_from_the_exporter_until_the_rules_have_been_sound_for_a_whole_one(lab, hour):
    """Every recorded series is of the wrong namespace, so the bill tells which series were read."""
    first = hour - HOUR
    wrong = Series("held", resource="a", namespace="kube-system")
    lab.prometheus.load(*(series.between(first, first + 3 * HOUR) for series in (card("a"), wrong)))
    clock, _ = start_at(lab, first + HOUR + MINUTE)
    lab.api.apply(billing_item("cards", querying("Use", "held", coverage="count(held)"), records={"held": "cards"}))
    lab.prometheus.use_rules([enforced(hastened(lab.wait_present(rule_ref("cards"))))])

    message = lab.wait_condition(ITEM, "RulesLoaded", False, "RuleRewritten")["message"]
    assert 'cards{namespace="kube-system"}' in message
    assert "excludedFromEnforcement" in message
    lab.prometheus.use_rules([hastened(lab.api.get(rule_ref("cards")))])
    lab.wait_condition(ITEM, "RulesLoaded")
    lab.api.apply(cost_model(first, price("cards", 1)))
    lab.wait_hour(first)
    clock.set(first + 3 * HOUR + MINUTE)
    lab.wait_billed_through(first + 3 * HOUR)
    assert [row["namespace"] for row in lab.report("hour,namespace")] == ["team", "team", "kube-system"]


def test_an_edit_that_has_yet_to_load_loses_no_hour_where_only_records_are_kept(lab, hour):
    def item(expr):
        return billing_item("cards", querying("Use", "held", coverage="exporter_info"), records={"held": expr})

    lab.prometheus.load(
        Series("held", resource="a", namespace="team").during(hour), Series("exporter_info").during(hour)
    )
    start_at(lab, hour + HOUR + MINUTE)
    lab.apply_ready(item("cards"))
    lab.prometheus.use_rules([hastened(lab.api.get(rule_ref("cards")))])
    lab.apply_ready(item("cards > 0"), cost_model(hour, price("cards", 1)))
    assert "not loaded as they are written" in lab.wait_hour(hour, "Partial")["message"]

    lab.prometheus.use_rules([hastened(lab.api.get(rule_ref("cards")))])

    assert lab.wait_hour(hour)["amount"] == "1"


def test_prometheus_own_spelling_of_an_expr_is_no_rewrite(lab):
    odd = {
        "numbers": "cards * 1073741824 + 0x10 - 1e-3 + .5 > bool -Inf",
        "times": "max_over_time(rate(cards[90s] offset 60m)[3600s:60s]) or min_over_time(cards[2h:]) or cards @ 100",
        "lists": "SUM(cards) BY (b, a) * ON (a) GROUP_LEFT count without () (cards) / ignoring () sum by () (cards)",
        "strings": r"""label_replace(cards{z=~`\d+"`, a='it\'s', m="显卡\t\x41"}, "l", "$1", 'a', "(.+)") # why""",
        "names": '{__name__="cards"} or cards{} or (((cards)))',
    }
    items = [*whole_catalog(), billing_item("odd", records=odd)]
    lab.start_operator(retry_interval="1s")
    lab.apply_ready(*items)

    rules = [rule for rule in lab.api.find("PrometheusRule") if objects.records_of(rule)]
    lab.prometheus.use_rules(map(hastened, rules))

    for item in items:
        lab.wait_condition(item_ref(item["metadata"]["name"]), "RulesLoaded")
