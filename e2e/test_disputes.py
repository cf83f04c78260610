"""Someone who disputes a day's bill can be shown each line, work it out by hand, and see how it came to change."""

from decimal import ROUND_HALF_EVEN, Decimal

import pytest

from lab import objects
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import LAST_YEAR, correction, rows, start_at, wait_correction
from lab.invoices import first_hour
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import card

APRIL = first_hour(4)
END_OF_MARCH = APRIL - HOUR
DISPUTED = ("--where", f"day={LAST_YEAR}-04-01", "--where", "namespace=vision")


def model(a100_price, **spec):
    overrides = [{"namespaces": ["search"], "price": 1}, {"labels": {"modelName": ["A100"]}, "price": a100_price}]
    return cost_model(END_OF_MARCH, price("cards", "0.7", overrides=overrides), **spec)


@pytest.fixture
def billed(lab):
    """The last hour of March and the first two of April, by the pair of cards and for at least five minutes."""
    lab.prometheus.load(
        card("index", "search").between(END_OF_MARCH, APRIL + 2 * HOUR, 2),
        card("march", "vision").during(END_OF_MARCH, 2),
        card("two", "vision").during(APRIL, 2, (10, 12)),
        card("seven", "vision", label_modelName="A100").during(APRIL, 6, (20, 27)),
        card("fifteen", "vision", label_modelName="T4").during(APRIL, 4, (48, 63)),
    )
    start_at(lab, APRIL + 2 * HOUR + MINUTE)
    method = objects.method("cards", divisor=2, meter={"minimumDuration": "5m"})
    lab.api.apply(billing_item("cards", method), model("12"))
    lab.wait_billed_through(APRIL + 2 * HOUR)


pytestmark = pytest.mark.usefixtures("billed")


def test_month_and_where_narrow_a_report(lab):
    def names(*arguments):
        return {row["name"] for row in rows(lab, "--by", "name", *arguments)}

    assert names("--month", f"{LAST_YEAR}-03") == {"index", "march"}
    assert names("--month", f"{LAST_YEAR}-05") == set()
    assert names("--month", f"{LAST_YEAR}-04", "--where", "namespace=vision") == {"two", "seven", "fifteen"}
    assert names("--where", "label:modelName=A100", "--where", "label:modelName=T4") == {"seven", "fifteen"}
    assert names(*DISPUTED, "--where", "label:modelName=") == {"two"}
    assert names("--where", "price=12.00") == {"seven"}
    assert names("--where", "namespace=Vision") == set()
    for mistake, named in (("--where=team=vision", "team"), ("--month=2025-13", "2025-13")):
        assert named in command("report", "--ledger", lab.ledger, mistake, status=2).stderr


def test_each_line_can_be_worked_out_by_hand(lab):
    """A short job must be billed for its own minutes, or the stated minimum, even where it crosses an hour.

    https://github.com/opencost/opencost-helm-chart/issues/232
    """
    lines = rows(lab, *DISPUTED, "--lines")

    assert {(line["hour"], line["name"]): (line["minutesSeen"], line["mean"], line["price"]) for line in lines} == {
        (rfc3339(APRIL), "two"): ("2", "2", "0.7"),
        (rfc3339(APRIL), "seven"): ("7", "6", "12"),
        (rfc3339(APRIL), "fifteen"): ("12", "4", "0.7"),
        (rfc3339(APRIL + HOUR), "fifteen"): ("3", "4", "0.7"),
    }
    for line in lines:
        assert (line["minimumMinutes"], line["divisor"]) == ("5", "2")
        quantity = Decimal(line["mean"]) * max(int(line["minutesSeen"]), 5) / 60 / 2
        quantity = quantity.quantize(Decimal("1e-9"), ROUND_HALF_EVEN)
        amount = (quantity * Decimal(line["price"])).quantize(Decimal("1e-6"), ROUND_HALF_EVEN)
        assert (Decimal(line["quantity"]), Decimal(line["amount"])) == (quantity, amount)
    (overridden,) = (line for line in lines if line["override"])
    assert "A100" in overridden["labels"]
    assert "overrides[1]" in overridden["override"]
    (total,) = rows(lab, *DISPUTED, "--by", "day")
    assert Decimal(total["amount"]) == sum(Decimal(line["amount"]) for line in lines)


def test_revisions_show_a_tenant_what_changed_and_why(lab):
    lab.api.apply(model("1.2", corrections=[correction("typo", APRIL, 2, reason="The A100 price was 1.20")]))
    assert Decimal(wait_correction(lab, "typo")["delta"]) == Decimal("-3.78")

    history = rows(lab, *DISPUTED, "--revisions")

    old, new = (row for row in history if row["hour"] == rfc3339(APRIL))
    assert Decimal(new["delta"]) == Decimal(new["amount"]) - Decimal(old["amount"]) == Decimal("-3.78")
    assert "The A100 price was 1.20" in new["reason"]
    assert old["recorded"] <= new["recorded"]
    (total,) = rows(lab, *DISPUTED, "--by", "day")
    assert sum(Decimal(row["delta"]) for row in history) == Decimal(total["amount"])
    lines = rows(lab, "--where", "name=seven", "--lines", "--revisions")
    assert [(line["revision"], line["price"]) for line in lines] == [("1", "12"), ("2", "1.2")]
    assert [line["price"] for line in rows(lab, "--where", "name=seven", "--lines")] == ["1.2"]
