"""The shipped alert rules, evaluated by promtool, and the metrics that they depend on."""

import re

import pytest

from lab import objects
from lab.chart import CHART
from lab.clock import DAY
from lab.objects import billing_item, cost_model, price
from lab.process import run
from lab.samples import card
from lab.web import fetch

RULES, COST_RULES = CHART / "alerts.yaml", CHART / "cost-alerts.yaml"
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
    'closing_held{model="gpu",reason="Drafting",pod="a"}': steady(0),
    'watch_failures_total{resource="pods",pod="a"}': steady(3),
    'ledger_until_full_seconds{pod="a"}': steady(400 * DAY),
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
    "a month that is named early": ({'closing_held{model="gpu",reason="MonthNotOver",pod="a"}': steady(1)}, {}),
    "a month that waits an hour": ({'closing_held{model="gpu",reason="HoursUnfinished",pod="a"}': "1x60 stale"}, {}),
    "a month that cannot close": (
        {'closing_held{model="gpu",reason="InvalidContract",pod="a"}': steady(1)},
        {"SlarkMonthCannotClose": ',model="gpu",reason="InvalidContract"'},
    ),
    "a volume that fills up": ({'ledger_until_full_seconds{pod="a"}': steady(12 * DAY)}, {"SlarkLedgerFillingUp": ""}),
    "a missing permission": (
        {'watch_failures_total{resource="pods",pod="a"}': f"0+2x{MINUTES}"},
        {"SlarkOperatorWatchFailing": ',resource="pods"'},
    ),
}


UP, INCOMPLETE = 'up{job="slark-costs"}', 'slark_cost_incomplete_hours{model="gpu"}'
B = ',budget="b"'


def budget(**figures):
    return {f'slark_budget_{name}{{budget="b"}}': values for name, values in figures.items()}


WITHIN = {UP: steady(1), INCOMPLETE: steady(0)} | budget(
    amount=steady(100), spent=steady(50), forecast=steady(90), threshold_passed=steady(0), ready=steady(1)
)

COST_SCENARIOS = {
    "within its budget": ({}, []),
    "a forecast that settles": (budget(forecast="120x30 90x210"), []),
    "a forecast overrun, across restarts": (
        budget(forecast="120x40 stale _x4 " * 5),
        [("SlarkBudgetForecastOverrun", B)],
    ),
    "one threshold after another": (
        budget(spent="80x20 100x220", forecast=steady(120), threshold_passed="80x20 100x220"),
        [("SlarkBudgetThresholdPassed", f'{B},threshold="{percent}"') for percent in (80, 100)],
    ),
    "an unknown model": (budget(ready=steady(0)), [("SlarkBudgetNotReady", B)]),
    "hours that late data completes": ({INCOMPLETE: "1x90 0x150"}, []),
    "hours that stay incomplete": ({INCOMPLETE: steady(2)}, [("SlarkMonthIncomplete", ',model="gpu"')]),
    "a restart": ({UP: "1x100 0x5 1x140"}, []),
    "a refused token": ({UP: steady(0)}, [("SlarkCostScrapeFailing", ',job="slark-costs"')]),
    "no target": (dict.fromkeys(WITHIN, "_"), [("SlarkCostScrapeFailing", ',job="slark-costs"')]),
}


@pytest.mark.parametrize(("changes", "alerts"), SCENARIOS.values(), ids=SCENARIOS)
def test_exactly_these_alerts_fire(tmp_path, changes, alerts):
    history = {f"slark_operator_{name}": values for name, values in (HEALTHY | changes).items()}
    assert_fired(tmp_path, RULES, history, alerts.items())


@pytest.mark.parametrize(("changes", "alerts"), COST_SCENARIOS.values(), ids=COST_SCENARIOS)
def test_exactly_these_alerts_on_costs_fire(tmp_path, changes, alerts):
    assert_fired(tmp_path, COST_RULES, WITHIN | changes, alerts)


def assert_fired(tmp_path, rules, history, alerts):
    series = [{"series": name, "values": values} for name, values in history.items()]
    ever_fired = f'group without (alertstate, severity) (count_over_time(ALERTS{{alertstate="firing"}}[{MINUTES}m]))'
    expected = [{"labels": f'{{alertname="{name}"{labels}}}', "value": 1} for name, labels in alerts]
    check = {"expr": ever_fired, "eval_time": f"{MINUTES}m", "exp_samples": expected}
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}

    file = objects.dump(tmp_path / "test.yaml", {"rule_files": [str(rules)], "tests": [test]})

    assert "SUCCESS" in run(["promtool", "test", "rules", file]).stdout


def test_the_operator_exports_every_metric_that_an_alert_reads(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    # It may not watch rules there, so a watch fails.
    operator = lab.start_operator(rule_namespace="default")
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1), invoicing={}))
    wanted = set(re.findall(r"slark_operator_\w+", RULES.read_text()))

    def missing():
        return wanted - set(re.findall(r"^\w+", fetch(f"{operator.url}/metrics").text, re.MULTILINE))

    assert wanted
    lab.wait_equal("the metrics that are missing", missing, set())

    def held():
        return re.findall(r"^slark_operator_closing_held(.*)", fetch(f"{operator.url}/metrics").text, re.MULTILINE)

    lab.wait_equal("a draft", held, ['{model="gpu",reason="Drafting"} 0'])
    lab.api.patch(objects.MODEL, {"spec": {"invoicing": {"cluster": "elsewhere"}}})
    lab.wait_equal("a month that nobody closes", held, ['{model="gpu",reason="NoIssuer"} 1'])
    lab.api.delete(objects.MODEL)
    lab.wait_equal("the series of a model that is gone", held, [])
