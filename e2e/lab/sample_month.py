"""Last month on a second cluster, with the deal of docs/invoices.md."""

from datetime import UTC, datetime

from lab import objects
from lab.api import Object, Ref
from lab.clock import DAY, HOUR, now, rfc3339
from lab.samples import Series, Span

MODEL = Ref("CostModel", "east")


def month_start(months_ago: int) -> int:
    today = datetime.fromtimestamp(now(), UTC)
    year, month = divmod(today.year * 12 + today.month - 1 - months_ago, 12)
    return int(datetime(year, month + 1, 1, tzinfo=UTC).timestamp())


def first_hour() -> int:
    return month_start(0) - DAY


def spans() -> list[Span]:
    held = [("vision", 3, 0, 4), ("vision", 1, 4, 10), ("speech", 1, 0, 8), ("platform", 1, 0, 5)]
    first = first_hour()
    return [
        Series("east_cards", resource=team, namespace=team).between(first + begin * HOUR, first + end * HOUR, cards)
        for team, cards, begin, end in held
    ]


def resources(prometheus_url: str) -> tuple[Object, Object, Object]:
    """The BillingItem, the CostModel and the Contract."""
    first, use = first_hour(), {"item": "card", "method": "Use"}
    month = rfc3339(first)[:7]
    mappers = {"name": "resource", "namespace": "namespace", "project": "namespace"}
    method = objects.method("east_cards", mappers=mappers, meter={"coverage": "vector(1)"})
    model = objects.cost_model(
        first,
        objects.price("card", "2.113"),
        name=MODEL.name,
        clusters=[{"name": "east", "prometheus": {"url": prometheus_url}}],
        invoicing={"shares": [{"name": "platform", "namespaces": ["platform"]}], "closeThrough": month},
    )
    period = {"from": rfc3339(first), "to": rfc3339(first + 10 * HOUR)}
    bands = [{"upTo": 1, "percentOff": 100}, {"upTo": 3, "percentOff": 0}, {"percentOff": 50}]
    deal = {
        "model": MODEL.name,
        "payers": ["vision"],
        "reservations": [{"name": "base", **use, "quantity": 2, "price": "1.5", **period}],
        "tiers": [{"name": "volume", **use, "bands": bands}],
        "discounts": [{"name": "partner", "percent": 10}],
        "fees": [{"name": "overhead", "percent": 5}],
        "adjustments": [{"name": "outage", "month": month, "amount": -4, "reason": "A node was down"}],
        "credits": [{"name": "grant", "amount": 10}],
    }
    return objects.billing_item("card", method, slark=False), model, Ref("Contract", "vision").new(spec=deal)
