"""A month that is ready to be closed: three payers in the last two hours of last January."""

from collections.abc import Iterable
from typing import Any

from lab.api import Object
from lab.clock import HOUR, MINUTE, Clock
from lab.history import start_at
from lab.invoices import first_hour, held, issued, item, month, totals
from lab.objects import MODEL, cost_model, price
from lab.operator import Operator
from lab.scenario import Lab

JANUARY, FEBRUARY, MARCH = month(1), month(2), month(3)
END = first_hour(2)
FIRST = END - 2 * HOUR
OWED = {"a": "20.00", "b": "40.00", "c": "60.00"}


def model(
    *more_prices: Object, each: int = 10, name: str = MODEL.name, corrections: Iterable[Object] = (), **invoicing: Any
) -> Object:
    prices = price("cards", each), *more_prices
    return cost_model(FIRST, *prices, name=name, corrections=list(corrections), invoicing=invoicing)


def begin(lab: Lab) -> tuple[Clock, Operator]:
    """The payers a, b and c hold 1, 2 and 3 cards in those hours, which have just ended. Returns once drafts show."""
    lab.prometheus.load(*(held(payer).between(FIRST, END, n + 1) for n, payer in enumerate(OWED)))
    clock, operator = start_at(lab, END + MINUTE)
    lab.api.apply(item(), model())
    lab.wait_equal("the drafts", lambda: totals(lab, JANUARY), OWED)
    return clock, operator


def close(lab: Lab, through: str = JANUARY) -> None:
    lab.api.patch(MODEL, {"spec": {"invoicing": {"closeThrough": through}}})


def numbered(lab: Lab) -> list[tuple[str, str, str]]:
    return [(invoice["number"], invoice["payer"], invoice["total"]) for invoice in issued(lab.ledger)]
