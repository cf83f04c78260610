"""Budgets: what they count, their forecast and Events, what a tenant's can tell, blocking, and the cost metrics."""

import json
import re
from decimal import Decimal

import pytest

from lab import objects, tenants
from lab.api import Ref
from lab.budgets import budget, budget_ref, wait_spent, warnings
from lab.chart import chart
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import correction, covered_cards, rows, start_at, wait_correction
from lab.invoices import first_hour, own_cluster
from lab.objects import MODEL, OPERATOR_NAMESPACE, billing_item, cost_model, price
from lab.operator import command
from lab.process import ROOT, Process
from lab.samples import Series, card
from lab.web import fetch

ZONE = "Asia/Kolkata"
APRIL = first_hour(4, ZONE)
FIRST = APRIL - 6 * HOUR
VISION = budget_ref("vision")
GPU, MIG = "requests.nvidia.com/gpu", "requests.nvidia.com/mig-1g.5gb"


def model(*overrides, **spec):
    return cost_model(FIRST, price("cards", 1, overrides=list(overrides)), timeZone=ZONE, **spec)


def furnish(lab):
    """Each hour, the project vision spends 1 + 2 and speech 4."""
    lab.api.apply(*(objects.namespace(*pair) for pair in (("v1", "vision"), ("v2", "vision"), ("s", "speech"))))
    held = {card("a", "v1"): 1, card("b", "v2"): 2, card("c", "s"): 4}
    lab.prometheus.load(*(series.between(FIRST, APRIL + 2 * HOUR, value) for series, value in held.items()))
    lab.api.apply(billing_item("cards"), model())


def budget_writes(lab):
    return [w for w in lab.cluster.audit.writes() if w.resource.startswith(("budgets", "resourcequotas", "events"))]


@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger")
def test_a_budget_follows_hours_and_corrections_and_warns_once_in_each_period(lab):
    furnish(lab)
    clock, operator = start_at(lab, FIRST + 2 * HOUR + MINUTE)
    lab.api.apply(budget(VISION, 15, where={"project": ["vision"]}, thresholds=[50, 100]))

    status = wait_spent(lab, VISION, 6, forecast="18", incompleteHours=0)
    assert (status["percent"], status["exhaustedAt"]) == ("40", rfc3339(FIRST + 5 * HOUR))
    assert (status["from"], status["to"]) == (rfc3339(first_hour(3, ZONE)), rfc3339(APRIL))
    header, row = lab.cluster.kubectl("get", "budgets", "-A").splitlines()
    assert row.split()[:10] == [
        *(OPERATOR_NAMESPACE, "vision", "15", "6", "40", "18", "USD", status["exhaustedAt"], "True", "ForecastOverrun")
    ], header
    assert warnings(lab, VISION) == []

    clock.set(FIRST + 5 * HOUR + MINUTE)
    wait_spent(lab, VISION, 15, notified=[50, 100], incompleteHours=0)
    lab.wait_condition(VISION, "WithinBudget", False, "Exhausted")
    assert warnings(lab, VISION) == ["passed 100%", "passed 50%"]
    for event in lab.api.find("Event", OPERATOR_NAMESPACE):
        lab.api.purge(Ref.of(event))

    free = {"namespaces": ["v2"], "price": 0}
    lab.api.apply(model(free, corrections=[correction("free", FIRST, 5)]))
    wait_correction(lab, "free")
    wait_spent(lab, VISION, 5, forecast="6", exhaustedAt=None)
    lab.wait_condition(VISION, "WithinBudget", True, "OnTrack")
    lab.api.apply(model(corrections=[correction("again", FIRST, 5)]))
    wait_correction(lab, "again")
    wait_spent(lab, VISION, 15, forecast="18", incompleteHours=0)

    operator.kill()
    lab.cluster.audit.clear()
    lab.start_operator(clock.environment)
    lab.stays_equal("writes for Budgets", lambda: [w for w in budget_writes(lab) if w.name == VISION.name], [])
    assert warnings(lab, VISION) == []

    clock.set(APRIL + HOUR + MINUTE)
    wait_spent(lab, VISION, 3, notified=None, **{"from": rfc3339(APRIL)})
    lab.api.apply(budget(VISION, 5, where={"project": ["vision"]}, thresholds=[50, 100]))
    wait_spent(lab, VISION, 3, notified=[50])
    assert warnings(lab, VISION) == ["passed 50%"]
    lab.api.apply(budget(VISION, 5, where={"project": ["vision"]}, thresholds=[50, 100], period="Quarter"))
    wait_spent(lab, VISION, 3, notified=[50])
    assert warnings(lab, VISION) == ["passed 50%"] * 2


def test_late_data_and_a_method_that_cannot_be_billed_show(lab):
    exporter = Series("exporter_info")
    lab.prometheus.load(*(series.between(FIRST, FIRST + 90 * MINUTE, 2) for series in (card("a"), exporter)))
    start_at(lab, FIRST + 2 * HOUR + MINUTE)
    lab.api.apply(covered_cards(), model(), budget(VISION, 100, period="Quarter"))
    wait_spent(lab, VISION, 3, incompleteHours=1)

    late = card("b"), Series("exporter_info", replica="b")
    lab.prometheus.load(*(series.during(FIRST + HOUR, 2, (30, 60)) for series in late))
    wait_spent(lab, VISION, 4, incompleteHours=0, forecast="12")

    lab.api.apply(cost_model(FIRST, price("cards", 1), price("typo", 1, **{"from": rfc3339(FIRST)}), timeZone=ZONE))
    wait_spent(lab, VISION, 4, incompleteHours=2)

    lab.api.apply(cost_model(FIRST - 9 * HOUR, price("cards", 1), timeZone=ZONE))
    wait_spent(lab, VISION, 4, incompleteHours=9, forecast="12")
    for namespace in (OPERATOR_NAMESPACE, "default"):
        lab.api.apply(budget(budget_ref("slip", namespace), 1, where={"project": ["vsion"]}))
        lab.wait_condition(budget_ref("slip", namespace), "WithinBudget", True, "NoMatch")


def test_any_column_counts_what_a_report_does_and_a_tenant_learns_only_of_its_own(lab):
    lab.api.apply(objects.namespace("mine", "vision"), objects.namespace("theirs", "vision"))
    held = {
        card("a", "mine", cluster="local", label_model="A"): 1,
        card("b", "mine", cluster="local", label_model="B"): 2,
        card("a", "theirs", cluster="local", label_model="A"): 4,
        card("a", "mine", cluster="far", label_model="A"): 8,
    }
    lab.prometheus.load(*(series.between(FIRST, APRIL, value) for series, value in held.items()))
    clock, operator = start_at(lab, FIRST + 2 * HOUR + MINUTE, prometheus_selector='cluster="local"')
    team = {"name": "team", "sources": [{"value": "eyes", "projects": ["vision"]}]}
    lab.api.apply(
        billing_item("cards"), model(clusters=[{"name": "local"}, *own_cluster(lab, "far")], dimensions=[team])
    )
    lab.wait_billed_through(FIRST + 2 * HOUR)
    lab.cluster.kubectl(
        "-n", "mine", "create", "rolebinding", "admin", "--clusterrole=admin", "--serviceaccount=default:ada"
    )
    token = tenants.account(lab, "ada")
    admin = lab.cluster.api_as(token)
    lab.wait_for("the right to write Budgets", lambda: admin.try_apply(budget(budget_ref("b0", "mine"), 1)).ok)
    assert admin.try_apply(budget(VISION, 1)).status == 403
    assert admin.try_patch(budget_ref("b0", "mine"), {"status": {"spent": "0"}}, "status").status == 403

    wheres = [
        {},
        {"namespace": ["theirs"]},
        {"namespace": ["theirs", "mine", "mine"]},
        {"project": ["vision"], "name": ["a"]},
        {"cluster": ["far"]},
        {"label:model": ["A"], "item": ["cards"]},
        {"dim:team": ["eyes"], "price": ["1.0"]},
        {"hour": [rfc3339(FIRST)]},
        {"model": ["other"]},
    ]
    for number, where in enumerate(wheres):
        admin.apply(budget(budget_ref(f"b{number}", "mine"), 100, where=where))
        lab.api.apply(budget(budget_ref(f"b{number}"), 100, where=where))
    clock.set(FIRST + 3 * HOUR + MINUTE)
    lab.wait_billed_through(FIRST + 3 * HOUR)
    for number, where in enumerate(wheres):
        flags = [f"--where={column}={value}" for column, values in where.items() for value in values]
        found = rows(lab, "--by", "cluster,namespace", *flags)
        own = [row for row in found if (row["cluster"], row["namespace"]) == ("local", "mine")]
        for namespace, charges in ((OPERATOR_NAMESPACE, found), ("mine", own)):
            wait_spent(lab, budget_ref(f"b{number}", namespace), sum(Decimal(row["amount"]) for row in charges))
    assert lab.status(budget_ref("b0"))["spent"] == "45"
    assert "spec.where.namespace leaves out" in lab.wait_condition(budget_ref("b1", "mine"), "Ready")["message"]
    listed = fetch(f"{operator.url}/api/v1/budgets", headers={"Authorization": f"Bearer {token}"}).json()
    assert [each["namespace"] for each in listed] == ["mine"] * len(wheres)

    for number in range(len(wheres)):
        lab.api.purge(budget_ref(f"b{number}", "mine"))
    lab.api.purge(Ref("Namespace", "mine"))
    lab.api.apply(objects.namespace("mine", "newcomer"), budget(budget_ref("heir", "mine"), 100))
    wait_spent(lab, budget_ref("heir", "mine"), 0, forecast="0")


def test_what_is_wrong_with_a_budget_is_refused_or_named(lab):
    lab.start_operator()
    lab.api.apply(billing_item("cards"), cost_model(None, price("cards", 1)))
    cases = [
        ({"amount": 0}, "spec.amount"),
        ({"amount": "0"}, "spec.amount"),
        ({"amount": -1}, "spec.amount"),
        ({"amount": "1,000"}, "spec.amount"),
        ({"period": "Week"}, "spec.period"),
        ({"from": "2026-01-01"}, "spec.to"),
        ({"where": {"team": ["a"]}}, "spec.where.team"),
        ({"where": {"dim:team": ["a"]}}, "spec.where.dim:team"),
        ({"where": {"day": ["yesterday"]}}, "spec.where.day"),
        ({"block": ["nvidia.com/gpu"]}, "spec.block[0]"),
        ({"model": "gpus"}, "spec.model"),
    ]
    things = [budget_ref(f"b{n}").new(spec={"model": "gpu", "amount": 1, **spec}) for n, (spec, _) in enumerate(cases)]
    replies = [lab.api.try_apply(thing) for thing in things]
    for thing, reply, (_, field) in zip(things, replies, cases, strict=True):
        if reply.ok:
            lab.wait_for(
                f"Ready=False for {field}",
                lambda thing=thing: lab.wait_condition(Ref.of(thing), "Ready", False)["message"],
                lambda message, field=field: message.startswith(field),
            )
            assert "spent" not in lab.status(Ref.of(thing))
        else:
            assert field in reply.text
        file = objects.dump(
            lab.folder / "budget.yaml", thing, billing_item("cards"), cost_model(None, price("cards", 1))
        )
        words, status = ("warning: CostModel gpus", 0) if field == "spec.model" else (field, 1)
        assert words in command("render", "-f", file, status=status).stderr


def allow_blocking(lab):
    things = chart(budgets={"enforce": True})
    assert "--enforce-budgets" in json.dumps(things)
    lab.api.apply(*(thing for thing in things if thing["kind"] == "ClusterRole"))
    api = lab.cluster.api_as(lab.cluster.operator_token)
    path = "/api/v1/resourcequotas?fieldSelector=metadata.name%3Dslark-budget"
    lab.wait_for("the right to block", lambda: api.request("GET", path).ok)


def blocks(lab):
    found = lab.api.find("ResourceQuota", fields="metadata.name=slark-budget")
    return {quota["metadata"]["namespace"]: quota["spec"]["hard"] for quota in found}


def admits(lab, namespace, cards):
    container = {"name": "c", "image": "c", "resources": {"limits": {"nvidia.com/gpu": cards} if cards else {}}}
    pod = Ref("Pod", "p", namespace).new(spec={"containers": [container]})
    reply = lab.api.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)
    return reply.ok or ("exceeded quota: slark-budget" not in reply.text and reply.text)


@pytest.mark.on_sanitizers
def test_spent_budgets_block_together_and_nothing_stays_blocked(lab):
    furnish(lab)
    allow_blocking(lab)
    arguments = [f"--kubeconfig={lab.cluster.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
    counter = Process(["kube-controller-manager", *arguments, "--controllers=resourcequota"], lab.folder / "quotas.log")
    lab.callback(counter.kill)
    foreign = Ref("ResourceQuota", "slark-budget", "s").new(spec={"hard": {"pods": "9"}})
    own, speech = budget_ref("own", "v1"), budget_ref("speech")
    lab.api.apply(
        foreign,
        budget(VISION, 6, where={"project": ["vision"]}, block=[GPU]),
        budget(own, 1, where={"namespace": ["v1", "v2"]}, block=[GPU, MIG]),
        budget(speech, 1, where={"project": ["speech"]}, block=[GPU]),
    )
    clock, operator = start_at(lab, FIRST + 2 * HOUR + MINUTE, enforce_budgets="true")

    def restart(**flags):
        lab.operators[-1].stop()
        lab.start_operator(clock.environment, retry_interval="1s", **flags)

    both = {"s": {"pods": "9"}, "v1": {GPU: "0", MIG: "0"}, "v2": {GPU: "0"}}
    lab.wait_equal("the blocks", lambda: blocks(lab), both)
    wait_spent(lab, VISION, 6, blocked=["v1", "v2"])
    assert "s/slark-budget" in lab.wait_condition(speech, "Blocking", False, "Conflict")["message"]
    answers = {("v2", 1): False, ("v2", 0): True, ("s", 1): True}
    lab.wait_equal("admission", lambda: {asked: admits(lab, *asked) for asked in answers}, answers)
    lab.api.delete(Ref("ResourceQuota", "slark-budget", "v2"))
    lab.api.apply(objects.namespace("v3", "vision"))
    both["v3"] = {GPU: "0"}
    lab.wait_equal("the blocks", lambda: blocks(lab), both)

    operator.stop()
    lab.api.apply(budget(VISION, 600, where={"project": ["vision"]}, block=[GPU]))
    lab.api.delete(own)
    (broken := lab.folder / "broken.db").write_text("not a ledger" * 1000)
    restart(enforce_budgets="true", ledger=broken)
    lab.wait_condition(VISION, "Ready", False, "LedgerUnavailable")
    assert blocks(lab) == {**both, "v1": {GPU: "0"}}
    assert lab.status(VISION)["spent"] == "6"

    restart(enforce_budgets="true")
    lab.wait_condition(VISION, "Blocking", False, "NotNeeded")
    assert blocks(lab) == {"s": {"pods": "9"}}

    grant = {"from": rfc3339(FIRST), "to": rfc3339(FIRST + 3 * HOUR)}
    lab.api.apply(budget(own, 1, block=[GPU], **grant))
    lab.wait_condition(own, "Blocking", True)
    clock.set(FIRST + 3 * HOUR + MINUTE)
    assert "ended" in lab.wait_condition(own, "Blocking", False, "NotNeeded")["message"]

    lab.api.apply(budget(own, 1, block=[GPU]))
    lab.wait_condition(own, "Blocking", True)
    restart()
    lab.wait_condition(own, "Blocking", False, "NotEnforced")
    assert blocks(lab) == {"s": {"pods": "9"}}

    restart(enforce_budgets="true")
    lab.wait_condition(own, "Blocking", True)
    lab.operators[-1].stop()
    [words] = re.findall(r"^kubectl (delete resourcequota[^#\n]*)", (ROOT / "docs/install.md").read_text(), re.M)
    lab.cluster.kubectl(*words.split())
    assert blocks(lab) == {"s": {"pods": "9"}}


def test_a_tenants_budgets_cannot_keep_its_quota_from_being_written(lab):
    furnish(lab)
    allow_blocking(lab)
    start_at(lab, FIRST + HOUR + MINUTE, enforce_budgets="true")
    many = [[f"requests.{'a' * 244}/{'b' * 57}-{n}-{key}" for key in range(64)] for n in range(14)]
    too_long = [[f"count/{'a' * 64}"], [f"requests.{'a' * 245}/b"]]
    spoilers = {
        budget_ref(f"b{n:02}", namespace): keys
        for namespace, lists in (("v1", many), ("v2", too_long))
        for n, keys in enumerate(lists)
    }
    lab.api.apply(*(budget(ref, 1, block=keys) for ref, keys in spoilers.items()))
    lab.api.apply(budget(VISION, 1, where={"project": ["vision"]}, block=[GPU]))

    wanted = {"v1": {GPU}.union(*many[:4]), "v2": {GPU}}
    lab.wait_equal("the blocks", lambda: {name: set(keys) for name, keys in blocks(lab).items()}, wanted)
    lab.wait_condition(budget_ref("b04", "v1"), "Ready", False, "TooLarge")
    lab.wait_condition(budget_ref("b01", "v2"), "Ready", False, "InvalidSpec")


def test_the_flag_alone_blocks_nothing_and_says_why(lab):
    furnish(lab)
    start_at(lab, FIRST + HOUR + MINUTE, enforce_budgets="true")
    lab.api.apply(budget(VISION, 1, where={"project": ["vision"]}, block=[GPU]))

    wait_spent(lab, VISION, 3)
    assert "forbidden" in lab.wait_condition(VISION, "Blocking", False, "CannotWatch")["message"]
    assert blocks(lab) == {}


def test_cost_metrics_are_the_ledgers_sums_and_past_their_limit_still_add_up(lab):
    odd = 'a"b\\c\nd'
    many = [Series("cards", resource="r", namespace=f"n{n}") for n in range(10_002)]
    lab.prometheus.load(
        card("a", odd).between(APRIL - HOUR, APRIL + 2 * HOUR, 5),
        *(series.during(APRIL, 60, (0, 1)) for series in many),
    )
    _, operator = start_at(lab, APRIL + 2 * HOUR + MINUTE)
    lab.api.apply(
        billing_item("cards"), cost_model(APRIL - HOUR, price("cards", 1), timeZone=ZONE), budget(VISION, 11_000)
    )
    wait_spent(lab, VISION, 10_012, incompleteHours=0)

    headers = {"Authorization": f"Bearer {tenants.finance(lab)}"}
    lab.wait_equal(
        "what the operator has seen of the status",
        lambda: [one["status"].get("spent") for one in fetch(f"{operator.url}/api/v1/budgets", headers=headers).json()],
        ["10012"],
    )
    text = fetch(f"{operator.url}/api/v1/metrics", headers=headers).text

    def samples(name):
        return {labels: Decimal(value) for labels, value in re.findall(rf"^{name}(\S*) (\S+)$", text, re.M)}

    series = '{model="gpu",cluster="local",project="%s",namespace="%s",item="cards",currency="USD"}'
    month = samples("slark_cost_month")
    assert (len(month), sum(month.values()), month[series % ("__other__", "__other__")]) == (10_001, 10_012, 3)
    assert samples("slark_cost_folded_series") == {"": 3}
    assert samples("slark_cost_last_hour") == {series % ("", r"a\"b\\c\nd"): 5}
    labels = f'{{namespace="{OPERATOR_NAMESPACE}",budget="vision",model="{MODEL.name}",currency="USD"}}'
    figures = {
        name: samples(f"slark_budget_{name}")[labels] for name in ("amount", "spent", "threshold_passed", "ready")
    }
    assert figures == {"amount": 11_000, "spent": 10_012, "threshold_passed": 80, "ready": 1}
