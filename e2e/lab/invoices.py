"""Contracts and months in few words, and the invoices that a ledger and a cluster hold."""

import json
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from lab import objects
from lab.api import Object, Ref
from lab.clock import HOUR
from lab.history import LAST_YEAR, rows
from lab.objects import MODEL
from lab.operator import command
from lab.rating import Charge, Invoices, Line
from lab.samples import Series
from lab.scenario import Lab


def month(number: int) -> str:
    return f"{LAST_YEAR}-{number:02}"


def first_hour(number: int, zone: str = "UTC") -> int:
    """The first UTC hour that starts in that month of last year."""
    midnight = int(datetime(LAST_YEAR, number, 1, tzinfo=ZoneInfo(zone)).timestamp())
    return -(-midnight // HOUR) * HOUR


def contract(name: str, *payers: str, model: str = MODEL.name, **spec: Any) -> Object:
    return Ref("Contract", name).new(spec={"model": model, **({"payers": list(payers)} if payers else {}), **spec})


def item(name: str = "cards", coverage: str = "vector(1)", **spec: Any) -> Object:
    """Meters what `held` makes. An hour without usage is Billed, so that none is tried again."""
    mappers = {"name": "resource", "namespace": "namespace", "project": "project"}
    return objects.billing_item(name, objects.method(name, mappers=mappers, meter={"coverage": coverage}), **spec)


def held(project: str, namespace: str = "team", metric: str = "cards", **labels: str) -> Series:
    stated = {"resource": project or "nameless", "namespace": namespace, "project": project, **labels}
    return Series(metric, **{key: value for key, value in stated.items() if value})


def own_cluster(lab: Lab, name: str) -> list[Object]:
    """The `clusters` of one of several models: the series whose label `cluster` is this name."""
    return [{"name": name, "prometheus": {"url": lab.prometheus.url, "selector": f'cluster="{name}"'}}]


def printed(ledger: Path | str, *flags: str) -> str:
    return command("invoice", "--ledger", ledger, *flags).stdout


def stored(ledger: Path | str, *flags: str) -> list[Object]:
    return list(json.loads(printed(ledger, "-o", "json", *flags)))


def issued(ledger: Path | str, *flags: str) -> list[Object]:
    return [invoice for invoice in stored(ledger, *flags) if invoice["phase"] == "Issued"]


def totals(lab: Lab, name: str) -> dict[str, str]:
    """Of the month, by payer."""
    return {invoice["payer"]: invoice["total"] for invoice in stored(lab.ledger, "--month", name)}


def lines_of(invoices: list[Object]) -> Invoices:
    """In the terms of `rating`."""

    def what(line: Object) -> str:
        if line["type"] == "Usage":
            return f"{line['item']}/{line['method']}@{Fraction(line['price'])}"
        return str(line["month"] if line["type"] == "Correction" else line.get("name", ""))

    return {
        invoice["payer"]: [Line(line["type"], what(line), Fraction(line["amount"])) for line in invoice["lines"]]
        for invoice in invoices
    }


def charges(lab: Lab, model: str) -> list[Charge]:
    """The model's ledger lines, paid by project, with the price label `model`."""
    columns = "hour,project,namespace,item,method,name,price,label:model"
    return [
        Charge(
            int(datetime.fromisoformat(row["hour"]).timestamp()),
            row["project"],
            row["namespace"],
            row["item"],
            row["method"],
            {"model": row["label:model"]},
            Fraction(row["price"]),
            Fraction(row["quantity"]),
            Fraction(row["amount"]),
        )
        for row in rows(lab, "--by", columns, "--where", f"model={model}")
    ]


def wait_open(lab: Lab, name: str, model: Ref = MODEL) -> None:
    """Waits until the months before this one are closed."""

    def pick(status: Object) -> bool:
        return any(c["type"] == "Invoicing" and c["message"].startswith(name) for c in status.get("conditions", []))

    lab.wait_status(model, f"{name} as the first open month", pick)


def wait_held(lab: Lab, reason: str, words: str = "", model: Ref = MODEL) -> None:
    """Waits until closing waits for this."""
    lab.wait_for(
        f"closing to wait with {reason} for {words!r}",
        lambda: lab.wait_condition(model, "Invoicing", False, reason),
        lambda condition: words in str(condition),
    )


def wait_shown(lab: Lab) -> list[Object]:
    """Waits until the Invoice objects say what the ledger does, and returns them."""

    def ordered(invoices: list[Object]) -> list[Object]:
        return sorted(invoices, key=lambda one: [one.get(key, "") for key in ("model", "month", "payer")])

    def agree(found: list[Object]) -> bool:
        return ordered([thing.get("status", {}) for thing in found]) == ordered(stored(lab.ledger))

    return lab.wait_for("the Invoice objects to follow the ledger", lambda: lab.api.find("Invoice"), agree)
