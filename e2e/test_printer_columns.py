"""What `kubectl get` shows."""

import re
from decimal import Decimal

from lab.api import Ref
from lab.clock import HOUR, MINUTE, hours_ago, now, rfc3339
from lab.gateway import Gateway, fail
from lab.history import correction
from lab.objects import MODEL, billing_item, cost_model, item_ref, method, price
from lab.operator import command
from lab.process import ROOT
from lab.samples import card


def table(lab, *arguments):
    """Each row's cells by heading, keyed by the row's name. A cell may be blank, so columns are cut by position."""
    header, *lines = lab.cluster.kubectl("get", *arguments).splitlines()
    columns = {found[0].strip(): slice(*found.span()) for found in re.finditer(r"\S+ *", header)}
    rows = [{heading: line[cut].strip() for heading, cut in columns.items()} for line in lines]
    return {row["NAME"]: row for row in rows}


def condition(kind, status, reason):
    since = rfc3339(now())
    return {"type": kind, "status": status, "reason": reason, "message": reason.lower(), "lastTransitionTime": since}


def test_a_cost_model_shows_its_last_hour_and_the_amount_of_the_month(lab):
    # Not the last hour of a day, after which the newest month might be an empty one.
    hour = next(start for start in (hours_ago(2), hours_ago(3)) if "T23" not in rfc3339(start))
    lab.prometheus.load(card("a").during(hour, 3))
    lab.start_operator(lab.clock_at(hour + HOUR + MINUTE).environment)
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", "1.25")))
    lab.wait_hour(hour)

    row = table(lab, "costmodels")["gpu"]

    assert (row["READY"], row["LAST-HOUR"], row["BILLED-THROUGH"]) == ("True", "Billed", rfc3339(hour + HOUR))
    assert (row["MONTH"], Decimal(row["AMOUNT"]), row["CURRENCY"]) == (rfc3339(hour)[:7], Decimal("3.75"), "USD")


def test_a_billing_item_shows_readiness_and_whether_its_metrics_are_found(lab):
    minute = now() // MINUTE * MINUTE
    lab.prometheus.load(card("a").between(minute - 10 * MINUTE, minute + 5 * MINUTE))
    lab.start_operator(slark="false")
    lab.api.apply(billing_item("cards"), billing_item("absent"), billing_item("invalid", records={"a": "$(b)"}))
    lab.wait_condition(item_ref("cards"), "MetricsFound")
    lab.wait_condition(item_ref("absent"), "MetricsFound", False)
    for name, ready in (("cards", True), ("absent", True), ("invalid", False)):
        lab.wait_condition(item_ref(name), "Ready", ready)

    rows = table(lab, "billingitems")

    assert (rows["cards"]["READY"], rows["cards"]["METRICS"]) == ("True", "True")
    assert (rows["absent"]["READY"], rows["absent"]["METRICS"]) == ("True", "False")
    assert rows["invalid"]["READY"] == "False"
    assert [rows[name]["REASON"] for name in ("cards", "absent", "invalid")] == ["", "NotScraped", "InvalidSpec"]


def test_unloaded_rules_and_a_model_that_is_not_ready_show_their_reasons(lab):
    lab.start_operator(slark="false")
    records = {"cards": 'label_replace(vector(1), "resource", "a", "", "")'}
    lab.api.apply(billing_item("cards", method("cards", mappers={"name": "resource"}), records=records))
    lab.api.apply(cost_model(None, price("crads", 1)))
    lab.wait_condition(item_ref("cards"), "MetricsFound")
    lab.wait_condition(item_ref("cards"), "RulesLoaded", False)
    lab.wait_condition(MODEL, "Ready", False)

    row = table(lab, "billingitems")["cards"]

    assert (row["RULES"], row["REASON"]) == ("False", "RulesNotLoaded")
    assert table(lab, "costmodels")["gpu"]["REASON"] == "UnresolvedPrice"


def test_the_reason_is_the_gravest_fault_and_empty_if_nothing_needs_doing(lab):
    """Each case is a list of conditions in the order of their writing, and what should show."""
    ready = "Ready True Accepted"
    cases = {
        "billingitems": [
            ([ready, "SlarkReloaded False RestartPending", "MetricsFound False NotScraped"], "NotScraped"),
            ([ready, "RulesLoaded False RulesNotLoaded", "MetricsFound False NoMatch"], "NoMatch"),
            (["SlarkReloaded False NotApplied", "Ready False Forbidden"], "Forbidden"),
            ([ready, "RulesLoaded Unknown NotYetEvaluated", "SlarkReloaded False NoController"], "NoController"),
        ],
        "costmodels": [
            ([ready, "Invoicing False HoursUnfinished", "Billing False LedgerBehind"], "LedgerBehind"),
            ([ready, "Billing True Billing", "Invoicing False MonthNotOver"], ""),
            ([ready, "Invoicing False MonthNotOver", "BillsWritten False WriteFailed"], "WriteFailed"),
        ],
        "contracts": [([ready], ""), (["Ready False NotInvoiced"], "NotInvoiced")],
        "budgets": [
            ([ready, "WithinBudget True OnTrack", "Blocking False NotNeeded"], ""),
            (["WithinBudget True OnTrack", "Ready False LedgerUnavailable"], "LedgerUnavailable"),
            ([ready, "WithinBudget True OnTrack", "Blocking False NotEnforced"], "NotEnforced"),
            ([ready, "WithinBudget False Exhausted", "Blocking True Blocked"], "Exhausted"),
        ],
    }
    # A CostModel's column has no filter for any other fault, so each one in the manual is tried.
    manual = (ROOT / "docs/costmodel.md").read_text() + (ROOT / "docs/invoices.md").read_text().partition("## Closing")[
        2
    ]
    faults = set(re.findall(r"\w+", " ".join(re.findall(r"\| False \| ([^|]+)", manual)))) - {"MonthNotOver"}
    assert faults >= {"UnresolvedPrice", "NoIssuer"}
    cases["costmodels"] += [([f"Any False {fault}"], fault) for fault in sorted(faults)]
    specs = {
        "billingitems": ("BillingItem", None, billing_item("cards")["spec"]),
        "costmodels": ("CostModel", None, {"currency": "USD"}),
        "contracts": ("Contract", None, {"model": "gpu"}),
        "budgets": ("Budget", "default", {"model": "gpu", "amount": 1}),
    }

    for plural, (kind, namespace, spec) in specs.items():
        for number, (conditions, _) in enumerate(cases[plural]):
            ref = Ref(kind, f"case-{number:02}", namespace)
            lab.api.apply(ref.new(spec=spec))
            status = {"conditions": [condition(*one.split()) for one in conditions]}
            lab.api.try_patch(ref, {"status": status}, "status").check()

        rows = table(lab, plural, "--output=wide").values()
        assert [row["REASON"] for row in rows] == [shown for _, shown in cases[plural]]
        assert all(row["MESSAGE"] == row["REASON"].lower() for row in rows if row["REASON"])


def test_the_category_billing_lists_both_kinds(lab):
    lab.api.apply(billing_item("cards"), cost_model(None))

    names = lab.cluster.kubectl("get", "billing", "-o", "name").split()

    assert sorted(names) == ["billingitem.cost.slark.io/cards", "costmodel.cost.slark.io/gpu"]


def test_an_older_hour_that_failed_and_a_failed_correction_show_as_the_reason(lab):
    first, broken = hours_ago(30), hours_ago(28)
    lab.prometheus.load(card("a").between(first + HOUR + 10 * MINUTE, hours_ago(-1)))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503), lambda asked: ("end", str(broken + HOUR)) in asked.parameters)
    lab.start_operator(prometheus_url=gateway.url, retry_interval="1s")
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 1)))

    assert "HTTP 503" in lab.wait_condition(MODEL, "History", False, "OlderHourFailed")["message"]
    lab.wait_condition(MODEL, "Billing")
    assert table(lab, "costmodels")["gpu"]["REASON"] == "OlderHourFailed"
    assert "HTTP 503" in command("report", "--ledger", lab.ledger).stderr

    gateway.heal()
    lab.wait_for("no reason", lambda: table(lab, "costmodels")["gpu"]["REASON"] == "")
    lab.api.apply(cost_model(first, price("cards", 1), corrections=[correction("slip", broken, items=["crads"])]))

    assert "slip" in lab.wait_condition(MODEL, "History", False, "CorrectionFailed")["message"]
    assert table(lab, "costmodels")["gpu"]["REASON"] == "CorrectionFailed"
