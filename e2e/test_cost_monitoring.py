"""From the ledger to a webhook and to Grafana's queries, by what the chart renders."""

import json
import re
from collections import defaultdict
from decimal import Decimal

from lab import objects
from lab.api import Ref
from lab.chart import chart, only
from lab.clock import DAY, HOUR, MINUTE, hours_ago
from lab.invoices import own_cluster
from lab.monitoring import Alertmanager, scrape_configs
from lab.objects import OPERATOR_NAMESPACE, billing_item, cost_model, method, price
from lab.samples import Series, card
from lab.web import fetch

VALUES = {
    "replicas": 2,
    "ledger": {"postgresql": {"secret": "ledger"}},
    "serviceMonitor": {"enabled": True, "costs": {"enabled": True}},
    "alerts": {"enabled": True},
    "grafanaDashboard": {"enabled": True},
}
ACCOUNT = "slark-operator-costs"

NOON = hours_ago(0) // DAY * DAY - 12 * HOUR
"""Yesterday's, so that the three hours before it are in one month. The first of them has no data."""
FIRST, LAST = NOON - 3 * HOUR, NOON - HOUR

BUDGETS = {
    Ref("Budget", "vision", OPERATOR_NAMESPACE): {"model": "gpu", "amount": 16, "where": {"project": ["vision"]}},
    Ref("Budget", "own", "s"): {"model": "gpu", "amount": 100000},
    Ref("Budget", "disks", OPERATOR_NAMESPACE): {"model": "storage", "amount": 100},
    Ref("Budget", "misspelt", "s"): {"model": "gpus", "amount": 1},
}


def bill(lab):
    """Two currencies, a namespace without a project and a project's quota without a namespace. Returns two replicas."""
    lab.api.apply(*(objects.namespace(*pair) for pair in [("v1", "vision"), ("v2", "vision"), ("s", "speech"), ("x",)]))
    held = {
        card("a", "v1"): 1,
        card("b", "v2"): 2,
        card("c", "s"): 4,
        card("d", "x"): 8,
        Series("quotas", resource="q", project="speech"): 16,
        Series("disks", resource="d", namespace="s", cluster="east"): 32,
    }
    lab.prometheus.load(*(one.during(LAST - n * HOUR, size / (n + 1)) for one, size in held.items() for n in (0, 1)))
    clock = lab.clock_at(NOON + MINUTE)
    leader = lab.start_operator(clock.environment, leader_elect="true")
    lab.api.apply(
        billing_item("cards"),
        billing_item("disks"),
        billing_item("quotas", method("quotas", mappers={"name": "resource", "project": "project"})),
        cost_model(FIRST, price("cards", 3), price("quotas", 1)),
        cost_model(FIRST, price("disks", 5), name="storage", currency="EUR", clusters=own_cluster(lab, "east")),
        *(ref.new(spec=spec) for ref, spec in BUDGETS.items()),
    )
    for model in ("gpu", "storage"):
        for hour, phase in [(FIRST, "NoData"), (LAST - HOUR, "Billed"), (LAST, "Billed")]:
            lab.wait_hour(hour, phase, Ref("CostModel", model))
    return leader, lab.start_operator(clock.environment, leader_elect="true")


def expected_panels(lab, currency, **filters):
    """The answers to each panel's queries, from the ledger's report and the Budgets' statuses."""

    def sums(by, *span):
        found = defaultdict(Decimal)
        for row in lab.report("model,cluster,project,namespace,item", *span):
            if row["currency"] == currency and filters.items() <= row.items():
                found["/".join(row[column] or f"(no {column})" for column in by)] += Decimal(row["amount"])
        return {key: float(amount) for key, amount in found.items()}

    statuses = {f"{ref.name}/{ref.namespace}": lab.status(ref) for ref in BUDGETS}
    amount, spent, forecast = (
        {name: float(status[field]) for name, status in statuses.items() if status.get("currency") == currency}
        for field in ("amount", "spent", "forecast")
    )
    used, heading_for = ({name: part[name] / amount[name] for name in amount} for part in (spent, forecast))
    return {
        "This month": [sums([])],
        "Last billed hour": [sums([], LAST)],
        "Budgets spent": [{"": sum(share >= 1 for share in used.values())}],
        "Budgets not ready": [{"": 1}],
        "Incomplete hours": [{"": 1}],
        "Folded series": [{"": 0}],
        "Scrape": [{"": 1}],
        "Month so far by project": [sums(["project"])],
        "Cost of an hour by project": [sums(["project"], LAST)],
        "Projects this month": [sums(["project"])],
        "Namespaces this month": [sums(["cluster", "namespace"])],
        "Items this month": [sums(["item"])],
        "Budgets": [amount, spent, used, forecast, heading_for],
    }


def asking(lab, dashboard, **chosen):
    """Fills in the variables as Grafana does. Those that are not chosen are at All."""
    variables = {variable["name"]: variable.get("allValue") for variable in dashboard["templating"]["list"]} | chosen
    return lambda query: lab.prometheus.query(re.sub(r"\$(\w+)", lambda found: variables[found[1]], query))


def panels(dashboard, ask):
    def answer(query):
        return {"/".join(v for _, v in sorted(s["metric"].items())): float(s["value"][1]) for s in ask(query)}

    return {
        panel["title"].removesuffix(", $currency"): [answer(target["expr"]) for target in panel["targets"]]
        for panel in dashboard["panels"]
    }


def choices(dashboard, ask):
    queries = (
        re.fullmatch(r"label_values\((.*), (\w+)\)", one["query"]) for one in dashboard["templating"]["list"][1:]
    )
    return {query[2]: {series["metric"].get(query[2]) for series in ask(query[1])} - {None} for query in queries}


def test_costs_reach_prometheus_a_webhook_and_the_dashboards_queries(lab):
    things = chart(**VALUES)
    lab.api.apply(*(thing for thing in things if thing["metadata"]["name"] == ACCOUNT))
    leader, standby = (operator.url.removeprefix("http://") for operator in bill(lab))
    hosts = {f"slark-operator.{OPERATOR_NAMESPACE}.svc:8080": standby}
    own, costs = scrape_configs(lab.api, only("ServiceMonitor", things), [leader, standby], hosts)
    # As in a store that several clusters write to, whose operators share a ledger.
    marking = [*costs["relabel_configs"], {"target_label": "prometheus", "replacement": "other"}]
    again = costs | {"job_name": "again", "relabel_configs": marking}
    alertmanager = lab.enter_context(Alertmanager(lab.folder / "alertmanager"))
    lab.prometheus.use_rules([only("PrometheusRule", things)])
    lab.prometheus.monitor([own, costs, again], alertmanager.address)

    def delivered():
        alerts = (alert for alert in alertmanager.delivered if "prometheus" not in alert["labels"])
        return {(a["labels"]["namespace"], a["labels"]["currency"], a["annotations"]["summary"]) for a in alerts}

    def targets():
        return sorted((s["metric"]["job"], s["value"][1]) for s in lab.prometheus.query('up{prometheus=""}'))

    lab.wait_equal("the targets", targets, [("slark-costs", "1"), ("slark-operator", "1"), ("slark-operator", "1")])
    passed = {
        (OPERATOR_NAMESPACE, "USD", "Budget slark-operator/vision has passed 80% of its amount."),
        (OPERATOR_NAMESPACE, "EUR", "Budget slark-operator/disks has passed 100% of its amount."),
    }
    lab.wait_for("the alerts at the webhook", delivered, passed.issubset)
    lab.wait_equal(
        "the alerts that hold, be they pending",
        lambda: sorted(
            (s["metric"]["alertname"], s["metric"].get("budget") or s["metric"].get("model", ""))
            for s in lab.prometheus.query('ALERTS{job="slark-costs", prometheus="", budget!="vision"}')
        ),
        [
            ("SlarkBudgetNotReady", "misspelt"),
            ("SlarkBudgetThresholdPassed", "disks"),
            ("SlarkMonthIncomplete", "gpu"),
            ("SlarkMonthIncomplete", "storage"),
        ],
    )

    [dashboard] = map(json.loads, only("ConfigMap", things)["data"].values())
    assert only("ConfigMap", things)["metadata"]["labels"]["grafana_dashboard"] == "1"
    [currency] = (variable for variable in dashboard["templating"]["list"] if variable["name"] == "currency")
    assert (currency["multi"], currency["includeAll"]) == (False, False)
    lab.wait_for("the second job", lambda: lab.prometheus.query('slark_cost_month{prometheus="other"}'))
    for ref, spent in zip(BUDGETS, ("13.5", "18", "240"), strict=False):
        lab.wait_status(ref, f"{spent} spent", lambda status, spent=spent: status.get("spent") == spent)
    for chosen in [
        {"currency": "USD"},
        {"currency": "EUR"},
        {"currency": "USD", "project": "speech"},
        {"currency": "USD", "cluster": "local", "namespace": "v2"},
    ]:
        lab.wait_for(
            f"the panels for {chosen} to agree with the ledger",
            lambda chosen=chosen: (panels(dashboard, asking(lab, dashboard, **chosen)), expected_panels(lab, **chosen)),
            lambda both: both[0] == both[1],
        )
    lab.wait_equal(
        "the choices of the variables",
        lambda: choices(dashboard, asking(lab, dashboard, currency="USD", project="vision")),
        {
            "currency": {"USD", "EUR"},
            "model": {"gpu"},
            "cluster": {"local"},
            "project": {"vision", "speech"},
            "namespace": {"v1", "v2"},
        },
    )

    vision = next(iter(BUDGETS))
    lab.api.patch(vision, {"spec": {"amount": 13}})
    spent = (OPERATOR_NAMESPACE, "USD", "Budget slark-operator/vision has passed 100% of its amount.")
    lab.wait_for("the next threshold at the webhook", delivered, lambda alerts: spent in alerts)

    def health():
        groups = fetch(f"{lab.prometheus.url}/api/v1/rules").json()["data"]["groups"]
        return {rule["health"] for group in groups for rule in group["rules"]}

    lab.wait_equal("the health of the rules", health, {"ok"})
    scraper = lab.cluster.api_as(costs["authorization"]["credentials"])
    for path in ("/apis/cost.slark.io/v1alpha1/costmodels", f"/api/v1/namespaces/{OPERATOR_NAMESPACE}/secrets"):
        assert scraper.request("GET", path).status == 403


def test_a_token_of_your_own_replaces_the_account():
    monitor = {"enabled": True, "costs": {"enabled": True, "tokenSecret": "mine"}}
    things = chart(serviceMonitor=monitor, tls={"secret": "web"})
    own, costs = only("ServiceMonitor", things)["spec"]["endpoints"]

    assert ACCOUNT not in json.dumps(things)
    assert costs["authorization"]["credentials"] == {"name": "mine", "key": "token"}
    assert (costs["scheme"], costs["tlsConfig"]) == ("https", own["tlsConfig"])
