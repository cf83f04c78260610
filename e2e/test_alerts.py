"""The shipped alert rules, evaluated by promtool, and the metrics that they depend on."""

import re

import pytest

from lab import objects
from lab.objects import billing_item, cost_model, price
from lab.process import ROOT, run
from lab.samples import card
from lab.web import fetch

RULES = ROOT / "manifests/chart/alerts.yaml"
MINUTES = 240


def steady(value):
    return f"{value}x{MINUTES}"


HEALTHY = {
    'leader{pod="a"}': steady(1),
    'leader{pod="standby"}': steady(0),
    'billing_lag_seconds{model="gpu",pod="a"}': " ".join(["360+60x59"] * 5),
    'periods{model="gpu",phase="Billed",pod="a"}': steady(23),
    'periods{model="gpu",phase="Pending",pod="a"}': steady(1),
    'periods{model="gpu",phase="Partial",pod="a"}': steady(0),
    'model_condition{model="gpu",condition="Billing",pod="a"}': steady(1),
    'watch_failures_total{resource="pods",pod="a"}': steady(3),
}

SCENARIOS = {
    "healthy": ({}, {}),
    "a failover": ({'leader{pod="a"}': "1x100 stale", 'leader{pod="standby"}': "0x102 1x140"}, {}),
    "only standbys": ({'leader{pod="a"}': steady(0)}, {"SlarkOperatorNoLeader": ""}),
    "no operator": (dict.fromkeys(HEALTHY, "_"), {"SlarkOperatorNoLeader": ""}),
    "stalled": (
        {'billing_lag_seconds{model="gpu",pod="a"}': f"360+60x{MINUTES}"},
        {"SlarkBillingStalled": ',model="gpu"'},
    ),
    "an hour that late data completes": ({'periods{model="gpu",phase="Partial",pod="a"}': "0x60 1x15 0x170"}, {}),
    "an incomplete hour, across a new pod": (
        {
            'periods{model="gpu",phase="Partial",pod="a"}': "0x200 1x20 stale",
            'periods{model="gpu",phase="Partial",pod="b"}': "_x221 1x30",
        },
        {"SlarkBillingIncomplete": ',model="gpu",phase="Partial"'},
    ),
    "a lost ledger": (
        {'model_condition{model="gpu",condition="Billing",pod="a"}': steady(0)},
        {"SlarkCostModelUnhealthy": ',model="gpu",condition="Billing"'},
    ),
    "a missing permission": (
        {'watch_failures_total{resource="pods",pod="a"}': f"0+2x{MINUTES}"},
        {"SlarkOperatorWatchFailing": ',resource="pods"'},
    ),
}


@pytest.mark.parametrize(("changes", "alerts"), SCENARIOS.values(), ids=SCENARIOS)
def test_exactly_these_alerts_fire(tmp_path, changes, alerts):
    series = [{"series": f"slark_operator_{name}", "values": values} for name, values in (HEALTHY | changes).items()]
    ever_fired = f'group without (alertstate, severity) (count_over_time(ALERTS{{alertstate="firing"}}[{MINUTES}m]))'
    expected = [{"labels": f'{{alertname="{name}"{labels}}}', "value": 1} for name, labels in alerts.items()]
    check = {"expr": ever_fired, "eval_time": f"{MINUTES}m", "exp_samples": expected}
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}

    file = objects.dump(tmp_path / "test.yaml", {"rule_files": [str(RULES)], "tests": [test]})

    assert "SUCCESS" in run(["promtool", "test", "rules", file]).stdout


def test_the_operator_exports_every_metric_that_an_alert_reads(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    # It may not watch rules there, so a watch fails.
    operator = lab.start_operator(rule_namespace="default")
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))
    wanted = set(re.findall(r"slark_operator_\w+", RULES.read_text()))

    def missing():
        return wanted - set(re.findall(r"^\w+", fetch(f"{operator.url}/metrics").text, re.MULTILINE))

    assert wanted
    lab.wait_equal("the metrics that are missing", missing, set())
