"""`report -o focus`: the ledger as a FinOps FOCUS dataset."""

import json
from datetime import UTC, datetime
from decimal import Decimal

from lab import objects
from lab.clock import HOUR, MINUTE, rfc3339
from lab.focus import export, parse
from lab.history import LAST_YEAR, start_at
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import Series, card
from lab.web import fetch

COSTS = ["BilledCost", "ContractedCost", "EffectiveCost", "ListCost"]
PARTIES = ["HostProviderName", "InvoiceIssuerName", "ProviderName", "PublisherName", "ServiceProviderName"]


def test_a_line_is_a_row_with_the_mandatory_columns(lab, hour):
    lab.api.apply(objects.namespace("vision", "research"))
    lab.prometheus.load(
        card("train", "vision", label_modelName='A100, "显卡"').during(hour, 2, (0, 15)),
        card("=1+1", "search").during(hour),
    )
    operator = lab.start_operator(issuer="AI 平台")
    dearer = {"labels": {"modelName": ['A100, "显卡"']}, "price": "3"}
    item = billing_item("cards", objects.method("cards", meter={"minimumDuration": "30m"}))
    lab.api.apply(item, cost_model(hour, price("cards", "1.25", overrides=[dearer])))
    lab.wait_hour(hour)

    rows = {row["SubAccountName"]: row for row in export(lab, "--issuer", "@Platform")}

    expected = {
        **dict.fromkeys(COSTS, "3"),
        **dict.fromkeys(PARTIES, "'@Platform"),
        "BillingAccountId": "research",
        "BillingAccountName": "research",
        "BillingCurrency": "USD",
        "BillingPeriodStart": f"{rfc3339(hour)[:7]}-01T00:00:00Z",
        "ChargeCategory": "Usage",
        "ChargeClass": "",
        "ChargeDescription": "cards Use",
        "ChargePeriodStart": rfc3339(hour),
        "ChargePeriodEnd": rfc3339(hour + HOUR),
        "ConsumedQuantity": "0.5",
        "ListUnitPrice": "3",
        "PricingQuantity": "1",
        "PricingUnit": "Card-Hours",
        "ResourceId": "local/vision/train",
        "ServiceCategory": "Compute",
        "ServiceName": "cards",
        "SkuPriceDetails": "",
        "SkuPriceId": 'cardsUse modelName=A100, "显卡"',
    }
    assert {column: rows["vision"][column] for column in expected} == expected
    assert json.loads(rows["vision"]["Tags"]) == {"modelName": 'A100, "显卡"'}
    plain = [rows["search"][column] for column in ("ResourceName", "BillingAccountId", "BillingAccountName", "Tags")]
    assert plain == ["'=1+1", "__unattributed__", "", ""]
    custom = [column.startswith("x_") for column in rows["search"]]
    assert custom == sorted(custom)
    assert sum(Decimal(row["BilledCost"]) for row in rows.values()) == lab.amounts("model")["gpu"]
    assert [row["ResourceName"] for row in export(lab, "--where", "project=research")] == ["train"]

    headers = {"Authorization": f"Bearer {lab.cluster.operator_token}"}
    url = f"{operator.url}/api/v1/report?format=focus&limit=1"
    pages = [parse(fetch(f"{url}&offset={offset}", headers=headers).check().text) for offset in range(3)]
    assert pages == [[row] for row in export(lab, "--issuer", "AI 平台")] + [[]]
    assert {row["InvoiceIssuerName"] for row in export(lab)} == {"Kubernetes platform"}


def test_billing_periods_are_the_months_of_the_zone_in_utc(lab):
    midnight = int(datetime(LAST_YEAR, 11, 30, 16, tzinfo=UTC).timestamp())
    lab.prometheus.load(card("a").during(midnight - HOUR, 1, (0, 120)))
    start_at(lab, midnight + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(midnight - HOUR, price("cards", 1), timeZone="Asia/Shanghai"))
    lab.wait_billed_through(midnight + HOUR)

    periods = [(row["BillingPeriodStart"], row["BillingPeriodEnd"]) for row in export(lab)]

    november, december, january = (f"{LAST_YEAR}-{day}T16:00:00Z" for day in ("10-31", "11-30", "12-31"))
    assert periods == [(november, december), (december, january)]
    assert [row["ChargePeriodStart"] for row in export(lab, "--month", f"{LAST_YEAR}-12")] == [december]


def test_revisions_are_refused_as_they_would_be_summed(tmp_path):
    done = command("report", "--ledger", tmp_path / "ledger.db", "-o", "focus", "--revisions", status=2)

    assert "focus cannot have --revisions" in done.stderr


def test_a_resource_without_a_namespace_is_told_apart_by_its_project(lab, hour):
    lab.prometheus.load(*(Series("cards", resource="quota", team=team).during(hour) for team in ("a", "b")))
    lab.start_operator()
    quota = objects.method("cards", mappers={"name": "resource", "project": "team"})
    lab.api.apply(billing_item("cards", quota), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)

    assert [row["ResourceId"] for row in export(lab)] == ["local/project:a/quota", "local/project:b/quota"]
