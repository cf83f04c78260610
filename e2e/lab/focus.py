"""The FOCUS export, and the rules of FOCUS 1.2 on nulls and sums."""

import csv
import io
from collections import defaultdict
from fractions import Fraction

from lab.api import Object
from lab.operator import command
from lab.scenario import Lab

Row = dict[str, str]

_COSTS = ("BilledCost", "EffectiveCost", "ListCost", "ContractedCost")
_PRICING = ("PricingQuantity", "PricingUnit", "ListUnitPrice", "ContractedUnitPrice", "SkuId", "SkuPriceId")
_CONSUMED = ("ConsumedQuantity", "ConsumedUnit")
_COMMITTED = ("CommitmentDiscountQuantity", "CommitmentDiscountUnit")
_ALWAYS = (
    *("BillingAccountId", "BillingCurrency", "BillingPeriodStart", "BillingPeriodEnd", "ChargePeriodStart"),
    *("ChargePeriodEnd", "ChargeFrequency", "InvoiceId", "InvoiceIssuerName", "ServiceCategory", "ServiceName"),
)


def parse(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def export(lab: Lab, *flags: str) -> list[Row]:
    return parse(command("report", "--ledger", lab.ledger, "-o", "focus", *flags).stdout)


def _check_nulls(row: Row) -> None:
    category, status = row["ChargeCategory"], row["CommitmentDiscountStatus"]
    assert category in ("Usage", "Purchase", "Credit", "Adjustment"), row
    needed, forbidden = [*_ALWAYS, *_COSTS], list[str]()
    if category in ("Usage", "Purchase") and not row["ChargeClass"]:
        needed += [*_PRICING, "PricingCategory"]
        needed += _COMMITTED if row["CommitmentDiscountId"] else ()
        needed += _CONSUMED if category == "Usage" and status != "Unused" else ()
    forbidden += _CONSUMED if category != "Usage" or status == "Unused" else ()
    forbidden += _COMMITTED if category not in ("Usage", "Purchase") or not row["CommitmentDiscountId"] else ()
    assert not (null := [column for column in needed if not row[column]]), (null, row)
    assert not (given := [column for column in forbidden if row[column]]), (given, row)
    assert (category, row["ChargeFrequency"]) != ("Purchase", "Usage-Based"), row
    assert (row["ChargeClass"] == "Correction") == (row["ChargePeriodStart"] < row["BillingPeriodStart"]), row


def _check_costs(row: Row) -> None:
    for kind in ("List", "Contracted"):
        if price := row[f"{kind}UnitPrice"]:
            assert Fraction(price) >= 0, row
            assert Fraction(row[f"{kind}Cost"]) == Fraction(price) * Fraction(row["PricingQuantity"]), row
    if row["ChargeCategory"] == "Credit":
        assert len({Fraction(row[cost]) for cost in _COSTS}) == 1, row
    if not row["CommitmentDiscountId"]:
        assert Fraction(row["EffectiveCost"]) == Fraction(row["BilledCost"]), row
    elif row["ChargeCategory"] == "Purchase":
        assert Fraction(row["EffectiveCost"]) == 0, row
    else:
        assert Fraction(row["BilledCost"]) == 0, row
        assert row["PricingCategory"] == "Committed", row
        assert row["CommitmentDiscountStatus"] == "Used" or row["ResourceId"] == row["CommitmentDiscountId"], row


def check(rows: list[Row], invoices: list[Object]) -> None:
    """Holds the export of closed months to the rules, and to their invoices."""
    billed: dict[str, Fraction] = defaultdict(Fraction)
    unspent: dict[tuple[str, str], Fraction] = defaultdict(Fraction)
    for row in rows:
        _check_nulls(row)
        _check_costs(row)
        billed[row["InvoiceId"]] += Fraction(row["BilledCost"])
        if commitment := row["CommitmentDiscountId"]:
            unspent[row["InvoiceId"], commitment] += Fraction(row["BilledCost"]) - Fraction(row["EffectiveCost"])
    due = {invoice["number"]: Fraction(invoice["total"]) for invoice in invoices}
    assert billed == due, {number: (billed.get(number), due.get(number)) for number in {*billed, *due}}
    assert not any(unspent.values()), f"used and unused do not sum to the purchase: {unspent}"
