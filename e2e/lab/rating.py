"""The arithmetic of a month's invoices in exact fractions. It shares no code with the operator, which it judges."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from math import floor
from typing import NamedTuple

from lab.api import Object
from lab.clock import HOUR

UNATTRIBUTED, IDLE = "__unattributed__", "__idle__"
DECIMALS = {"JPY": 0, "USD": 2, "KWD": 3, "CLF": 4}


@dataclass(frozen=True)
class Charge:
    """A ledger line."""

    hour: int
    payer: str
    namespace: str
    item: str
    method: str
    labels: Mapping[str, str]
    price: Fraction
    quantity: Fraction
    amount: Fraction


class Line(NamedTuple):
    type: str
    what: str
    """The clause's name; ITEM/METHOD@PRICE for Usage; the month for a Correction."""
    amount: Fraction


Invoices = dict[str, list[Line]]
"""By payer."""


def exact(figure: object) -> Fraction:
    return Fraction(str(figure))


def total(lines: Iterable[Line]) -> Fraction:
    return _sum(line.amount for line in lines)


def _sum(values: Iterable[Fraction]) -> Fraction:
    return sum(values, Fraction())


def _holds(span: Object, month: str) -> bool:
    return bool(span.get("from", "") <= month < span.get("to", "9999"))


def _matches(clause: Object, charge: Charge) -> bool:
    labelled = all(charge.labels.get(key) in values for key, values in clause.get("labels", {}).items())
    return labelled and (clause["item"], clause["method"]) == (charge.item, charge.method)


def _admits(clause: Object, item: str) -> bool:
    return item in clause.get("items", [item])


def _is_reserved(reservation: Object, hour: int) -> bool:
    start, end = (
        reservation.get(key) and datetime.fromisoformat(reservation[key]).timestamp() for key in ("from", "to")
    )
    return (not start or start <= hour) and (not end or hour < end)


def _free_quantity(bands: Sequence[Object], quantity: Fraction) -> Fraction:
    free = below = Fraction()
    for band in bands:
        top = min(quantity, exact(band.get("upTo", quantity)))
        free += (top - below) * exact(band["percentOff"]) / 100
        below = top
    return free


@dataclass(frozen=True)
class Month:
    """A month and its terms."""

    name: str
    start: int
    end: int
    decimals: int
    shares: Sequence[Object] = ()
    contracts: Sequence[Object] = ()
    """Their specs."""

    def rounded(self, value: Fraction) -> Fraction:
        return round(value, self.decimals)

    def contract_of(self, payer: str) -> Object:
        holding = [contract for contract in self.contracts if _holds(contract, self.name)]
        named = [contract for contract in holding if payer in contract.get("payers", [])]
        general = [contract for contract in holding if "payers" not in contract and payer not in (UNATTRIBUTED, IDLE)]
        return next(iter(named + general), {})

    def rate(self, charges: Iterable[Charge]) -> Invoices:
        """Lines 1 to 7."""
        own: dict[str, list[Charge]] = defaultdict(list)
        pools: dict[str, Fraction] = defaultdict(Fraction)
        for charge in (charge for charge in charges if self.start <= charge.hour < self.end):
            share: Object = next(
                (s for s in self.shares if charge.namespace in s["namespaces"] and _admits(s, charge.item)), {}
            )
            if share:
                pools[share["name"]] += charge.amount
            else:
                own[charge.payer or UNATTRIBUTED].append(charge)
        parts: Invoices = defaultdict(list)
        for share in self.shares:
            for payer, part in self._split(share, pools[share["name"]], own).items():
                if part:
                    parts[payer].append(Line("Share", share["name"], part))
        named = [payer for c in self.contracts if _holds(c, self.name) for payer in c.get("payers", [])]
        return {
            payer: self._lines(self.contract_of(payer), own[payer], parts[payer]) for payer in {*own, *parts, *named}
        }

    def _split(self, share: Object, pool: Fraction, own: Mapping[str, list[Charge]]) -> dict[str, Fraction]:
        weights = {payer: _sum(c.amount for c in charges if _admits(share, c.item)) for payer, charges in own.items()}
        weights.pop(IDLE, None)
        if "weights" in share:
            weights = {payer: exact(weight) for payer, weight in share["weights"].items()}
        elif share.get("split") == "Even":
            weights = {payer: Fraction(weight > 0) for payer, weight in weights.items()}
        weights = {payer: weight for payer, weight in weights.items() if weight} or {UNATTRIBUTED: Fraction(1)}
        units = round(pool * 10**self.decimals)
        due = {payer: units * weight / _sum(weights.values()) for payer, weight in weights.items()}
        parts = {payer: floor(part) for payer, part in due.items()}
        for payer in sorted(due, key=lambda payer: (parts[payer] - due[payer], payer))[: units - sum(parts.values())]:
            parts[payer] += 1
        return {payer: Fraction(part, 10**self.decimals) for payer, part in parts.items()}

    def _lines(self, contract: Object, charges: list[Charge], shares: list[Line]) -> list[Line]:
        lines: list[Line] = []
        by_item: dict[str, Fraction] = defaultdict(Fraction)

        def add(kind: str, what: str, amount: Fraction, item: str = "") -> None:
            if (printed := self.rounded(amount)) or kind == "Usage":
                lines.append(Line(kind, what, printed))
            if item:
                by_item[item] += printed

        for item, method, price in sorted({(c.item, c.method, c.price) for c in charges}):
            amount = _sum(c.amount for c in charges if (c.item, c.method, c.price) == (item, method, price))
            add("Usage", f"{item}/{method}@{price}", amount, item)

        left = [(charge, Fraction(1)) for charge in charges]
        done: list[tuple[Charge, Fraction]] = []
        for reservation in contract.get("reservations", []):
            reserved, covered = exact(reservation["quantity"]), Fraction()
            hours = [hour for hour in range(self.start, self.end, HOUR) if _is_reserved(reservation, hour)]
            for hour in set(hours) & {charge.hour for charge in charges}:
                matched = [c for c, _ in left if c.hour == hour and _matches(reservation, c)]
                left = [(c, rest) for c, rest in left if c.hour != hour or not _matches(reservation, c)]
                held = _sum(c.quantity for c in matched)
                part = reserved / held if held > reserved else Fraction(1)
                covered += part * _sum(c.amount for c in matched)
                done += [(c, 1 - part) for c in matched]
            add("Reservation", reservation["name"], reserved * exact(reservation["price"]) * len(hours))
            add("Covered", reservation["name"], -covered, reservation["item"])

        left += done
        for tier in contract.get("tiers", []):
            quantity = _sum(c.quantity * rest for c, rest in left if _matches(tier, c))
            amount = _sum(c.amount * rest for c, rest in left if _matches(tier, c))
            left = [(c, rest) for c, rest in left if not _matches(tier, c)]
            if quantity:
                add("Tier", tier["name"], -amount / quantity * _free_quantity(tier["bands"], quantity), tier["item"])

        for discount in contract.get("discounts", []):
            base = _sum(by_item.pop(item) for item in list(by_item) if _admits(discount, item))
            add("Discount", discount["name"], -base * exact(discount["percent"]) / 100)

        lines += shares
        base = total(lines)
        for fee in contract.get("fees", []):
            add("Fee", fee["name"], exact(fee["amount"]) if "amount" in fee else base * exact(fee["percent"]) / 100)
        if "minimum" in contract:
            add("Minimum", "", max(Fraction(), exact(contract["minimum"]) - total(lines)))
        return lines


@dataclass
class Books:
    """What closing has handed out so far."""

    closed: list[Month] = field(default_factory=list)
    invoiced: dict[tuple[str, str], Fraction] = field(default_factory=dict)
    """Lines 1 to 7 and their Corrections, by month and payer."""
    adjusted: set[tuple[str, str, str]] = field(default_factory=set)
    drawn: dict[tuple[str, str], Fraction] = field(default_factory=dict)
    """By payer and credit."""

    def close(self, month: Month, charges: Sequence[Charge]) -> Invoices:
        """The invoices of the first open month, when the ledger has these lines."""
        invoices = month.rate(charges)
        self.invoiced.update({(month.name, payer): total(lines) for payer, lines in invoices.items()})
        corrections: Invoices = defaultdict(list)
        for earlier in self.closed:
            right = earlier.rate(charges)
            for payer in {*right, *(payer for name, payer in self.invoiced if name == earlier.name)}:
                due = total(right.get(payer, []))
                if difference := due - self.invoiced.get((earlier.name, payer), Fraction()):
                    corrections[payer].append(Line("Correction", earlier.name, difference))
                self.invoiced[earlier.name, payer] = due
        for payer in {*invoices, *corrections}:
            lines = invoices.setdefault(payer, [])
            lines += [*self._adjustments(month, payer), *corrections[payer]]
            self._draw_credits(month, payer, lines)
        self.closed.append(month)
        return invoices

    def _adjustments(self, month: Month, payer: str) -> list[Line]:
        lines = []
        for adjustment in month.contract_of(payer).get("adjustments", []):
            key = (payer, adjustment["name"], adjustment["month"])
            if adjustment["month"] <= month.name and key not in self.adjusted:
                self.adjusted.add(key)
                lines.append(Line("Adjustment", adjustment["name"], month.rounded(exact(adjustment["amount"]))))
        return [line for line in lines if line.amount]

    def _draw_credits(self, month: Month, payer: str, lines: list[Line]) -> None:
        for credit in month.contract_of(payer).get("credits", []):
            before = self.drawn.get((payer, credit["name"]), Fraction())
            taken = min(total(lines), month.rounded(exact(credit["amount"])) - before)
            if taken > 0 and _holds(credit, month.name):
                self.drawn[payer, credit["name"]] = before + taken
                lines.append(Line("Credit", credit["name"], -taken))
