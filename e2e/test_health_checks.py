"""Argo CD's health checks. test_stacks.py also runs them on objects as the operator leaves them."""

import re

import pytest

from lab import objects
from lab.argocd import CHECKS, health
from lab.process import ROOT

READY = "Ready=True"


def shown(kind, *conditions, observed=2):
    """Of an object at generation 2. A condition is TYPE=STATUS[/REASON][@GENERATION], which is also its message."""
    status = {"observedGeneration": observed, "conditions": []}
    for text in conditions:
        parts = re.fullmatch(r"(?P<type>\w+)=(?P<status>\w+)/?(?P<reason>\w*)@?(?P<at>\d?)", text).groupdict()
        status["conditions"].append({"observedGeneration": int(parts.pop("at") or 2), "message": text, **parts})
    return health({"kind": kind, "metadata": {"generation": 2}, "status": status})


def test_every_kind_has_a_check_that_waits_for_a_status():
    crds = [thing for file in (ROOT / "crds").glob("*.yaml") for thing in objects.load(file) if "spec" in thing]

    assert CHECKS.keys() == {crd["spec"]["names"]["kind"] for crd in crds}
    assert {health({"kind": kind, "metadata": {"generation": 1}})[0] for kind in CHECKS} == {"Progressing"}


@pytest.mark.parametrize(
    ("kind", "condition", "expected"),
    [
        ("BillingItem", "MetricsFound=False/NotScraped", "Degraded"),
        ("BillingItem", "RulesLoaded=False/RulesNotLoaded", "Degraded"),
        ("BillingItem", "RulesLoaded=Unknown/NotYetEvaluated", "Progressing"),
        ("BillingItem", "RulesLoaded=Unknown/RulesUnlisted", "Healthy"),
        ("BillingItem", "SlarkReloaded=False/Restarting", "Progressing"),
        ("BillingItem", "SlarkReloaded=False/NoController", "Degraded"),
        ("CostModel", "Billing=False/Partial", "Degraded"),
        ("CostModel", "BillsWritten=False/WriteFailed", "Degraded"),
        ("CostModel", "InvoicesWritten=False/WriteFailed", "Degraded"),
        ("CostModel", "Invoicing=False/InvalidContract", "Degraded"),
        ("CostModel", "Invoicing=False/HoursUnfinished", "Progressing"),
        ("CostModel", "Invoicing=False/MonthNotOver", "Healthy"),
        ("Budget", "WithinBudget=False/Exhausted", "Healthy"),
        ("Budget", "Blocking=False/NotNeeded", "Healthy"),
        ("Budget", "Blocking=False/NotEnforced", "Degraded"),
        ("Budget", "EventsWritten=False/WriteFailed", "Degraded"),
    ],
)
def test_a_condition_beside_ready_counts_wherever_it_stands(kind, condition, expected):
    outcome = (expected, f"{condition.partition('=')[0]}: {condition}")

    assert shown(kind, READY, condition) == shown(kind, condition, READY) == outcome


@pytest.mark.parametrize(
    ("conditions", "expected", "message"),
    [
        ([READY], "Healthy", READY),
        ([READY, "MetricsFound=True", "RulesLoaded=True", "SlarkReloaded=True"], "Healthy", READY),
        (["MetricsFound=True"], "Progressing", "Waiting"),
        ([READY, "MetricsFound=True@1"], "Progressing", "Waiting"),
        ([READY, "MetricsFound=False/NotScraped@1"], "Progressing", "Waiting"),
        ([READY, "SlarkReloaded=False/Restarting", "RulesLoaded=False/RuleFailing"], "Degraded", "RuleFailing"),
        (["SlarkReloaded=False/NotApplied", "Ready=False/Conflict", "Stalled=True"], "Degraded", "Conflict"),
    ],
)
def test_the_worst_of_the_present_conditions_decides(conditions, expected, message):
    status, text = shown("BillingItem", *conditions)

    assert (status, message in text) == (expected, True)


def test_an_edit_is_progressing_and_a_contract_follows_ready():
    assert shown("Contract", READY, observed=1)[0] == "Progressing"
    assert shown("Contract", READY)[0] == "Healthy"
    assert shown("Contract", "Ready=False/NotInvoiced")[0] == "Degraded"


def test_every_exception_names_a_condition_and_reasons_that_exist():
    known = set(re.findall(r'"(\w+)"', (ROOT / "operator/api/conditions.h").read_text()))
    exceptions = CHECKS["BillingItem"].partition("local exceptions =")[2].partition("local")[0]

    assert set() < set(re.findall(r"(\w+) = ", exceptions)) <= known
