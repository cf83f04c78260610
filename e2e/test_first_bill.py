"""The main job, with the files that the project ships: apply two objects, and read the bill with kubectl."""

from decimal import Decimal

import pytest

from lab import hami, objects
from lab.clock import HOUR, hours_ago, now, rfc3339
from lab.hami import A100, ASCEND, GIB, T4, Job
from lab.objects import MODEL, billing_item, cost_model, item_ref, price
from lab.samples import Series, card

pytestmark = pytest.mark.on_newest


@pytest.mark.on_sanitizers
def test_hami_is_billed_by_team_and_card_model(lab, hour):
    jobs = [
        Job("vision", "train", A100, 20, hour, minutes=60),
        Job("vision", "notebook", T4, 4, hour + 900, minutes=15),
        Job("search", "embed", ASCEND, 12, hour + 3000, minutes=30),
        Job("kube-system", "self-test", T4, 1, hour, minutes=60),
    ]
    lab.api.apply(*(objects.namespace(name, project) for name, project in hami.PROJECTS.items()))
    lab.prometheus.load(*hami.exported(jobs, hour - HOUR, hour + 2 * HOUR))
    lab.start_operator()

    lab.cluster.kubectl("apply", "-f", objects.HAMI_CATALOG)
    overrides = [{"labels": {"modelName": [A100.model]}, "price": "0.25"}]
    lab.api.apply(cost_model(hour, price("hami", "0.04", "MemoryAllocation", overrides=overrides)))

    assert Decimal(lab.wait_hour(hour)["amount"]) == Decimal("5.12")
    assert Decimal(lab.wait_hour(hour + HOUR)["amount"]) == Decimal("0.16")
    assert lab.amounts("project,namespace,label:modelName", hour) == {
        f"research/vision/{A100.model}": Decimal("5"),
        f"research/vision/{T4.model}": Decimal("0.04"),
        f"product/search/{ASCEND.model}": Decimal("0.08"),
    }
    usage = lab.wait_method_hour("hami", "MemoryAllocation", hour)
    assert (Decimal(usage["quantity"]), usage["resources"]) == (23, 3)


def test_hami_project_quota_is_billed_to_the_project(lab, hour):
    quota = {"project": "research", "cluster": "local", "resource": "requests.nvidia.com/gpumem"}
    lab.prometheus.load(
        Series("cpaas_project_resourcequota", type="project-hard", **quota).during(hour, 40 * GIB / 2**20),
        Series("cpaas_project_resourcequota", type="project-used", **quota).during(hour, 999),
    )
    lab.start_operator()
    lab.api.apply(*objects.load(objects.HAMI_CATALOG), cost_model(hour, price("hami", "0.01", "ProjectQuota")))

    lab.wait_hour(hour)
    assert lab.amounts("project,namespace", hour) == {"research/": Decimal("0.4")}


def test_the_example_cost_model_is_ready_beside_the_catalog(lab):
    lab.start_operator()
    lab.cluster.kubectl("apply", "-f", objects.HAMI_CATALOG, "-f", objects.HAMI_COST_MODEL)

    lab.wait_condition(item_ref("hami"), "Ready")
    lab.wait_condition(MODEL, "Ready")


def test_status_lists_the_last_24_hours_and_the_months_hold_the_rest(lab):
    end = hours_ago(0)
    start = end - 30 * HOUR
    lab.prometheus.load(card("a").between(start, end))
    lab.start_operator(lab.clock_at(end + 60).environment)
    lab.api.apply(billing_item("cards"), cost_model(start, price("cards", "1.5")))
    lab.wait_billed_through(end)

    status = lab.status(MODEL)
    newest_first = [rfc3339(end - back * HOUR) for back in range(1, 25)]
    assert [(h["start"], h["phase"], Decimal(h["amount"])) for h in status["hours"]] == [
        (start, "Billed", Decimal("1.5")) for start in newest_first
    ]
    assert sum(Decimal(month["amount"]) for month in status["months"]) == 45
    lab.wait_condition(MODEL, "Billing")
    lab.wait_equal(
        "the BillingItem's hours",
        lambda: [h["start"] for m in lab.status(item_ref("cards")).get("methods", []) for h in m.get("hours", [])],
        newest_first,
    )


def test_an_idle_hour_costs_nothing_but_an_unobserved_one_is_not_a_zero_bill(lab, hour):
    lab.prometheus.load(Series("exporter_info").during(hour))
    lab.start_operator()
    item = billing_item("cards", objects.method("cards", meter={"coverage": "exporter_info"}))
    lab.api.apply(item, cost_model(hour, price("cards", 1)))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 0
    unobserved = lab.wait_hour(hour + HOUR, "NoData")
    assert not unobserved.get("amount")
    assert unobserved["message"]
    lab.wait_condition(MODEL, "Billing", False)


def test_a_model_applied_before_its_item_bills_from_the_start(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    lab.api.apply(cost_model(hour, price("cards", 2)))
    lab.wait_condition(MODEL, "Ready", False)

    lab.api.apply(billing_item("cards"))

    assert Decimal(lab.wait_hour(hour)["amount"]) == 2
    lab.wait_condition(MODEL, "Ready")


def test_only_priced_methods_are_metered(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    item = billing_item("cards", objects.method("cards", "Priced"), objects.method("cards", "Free"))
    lab.api.apply(item, cost_model(hour, price("cards", 2, "Priced")))

    lab.wait_hour(hour)
    assert lab.amounts("item,method") == {"cards/Priced": 2}


def test_the_item_says_at_once_whether_its_metrics_are_there(lab):
    minute = now() // 60 * 60
    lab.prometheus.load(*(s.between(minute - 600, minute + 300) for s in (card("a"), Series("exporter_info"))))
    lab.start_operator()
    methods = [
        objects.method("cards", "Busy"),
        objects.method("spare_cards", "Quiet", meter={"coverage": "exporter_info"}),
        objects.method("crads", "Misspelt"),
    ]
    lab.api.apply(billing_item("cards", *methods))

    lab.wait_equal(
        "the methods' metrics",
        lambda: {m["name"]: m.get("metrics") for m in lab.status(item_ref("cards")).get("methods", [])},
        {"Busy": "Found", "Quiet": "Idle", "Misspelt": "Missing"},
    )
    lab.wait_condition(item_ref("cards"), "MetricsFound")

    lab.api.apply(cost_model(None, price("cards", 1, "Misspelt")))
    assert "Misspelt" in lab.wait_condition(item_ref("cards"), "MetricsFound", False)["message"]
