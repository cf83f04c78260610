"""The arithmetic of a bill in exact fractions. It shares no code with the operator, whose results it judges."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from lab.api import Object
from lab.clock import HOUR, MINUTE

Number = int | str | Decimal | Fraction


def _round(value: Fraction, decimals: int) -> Decimal:
    """Half to even, as Python rounds. Built from text, which no Decimal context shortens."""
    return Decimal(f"{round(value * 10**decimals)}e-{decimals}")


def _sum(points: Sequence[Number]) -> Fraction:
    return sum((Fraction(point) for point in points), Fraction())


def gauge_quantity(points: Sequence[Number], step: int = MINUTE, minimum: int = 0, divisor: int = 1) -> Decimal:
    mean = _sum(points) / len(points)
    return _round(mean * max(len(points) * step, minimum) / HOUR / divisor, 9)


def amount(quantity: Decimal, price: Number) -> Decimal:
    return _round(Fraction(quantity) * Fraction(price), 6)


def unit_price(entry: Object, project: str, namespace: str, labels: Mapping[str, str]) -> Decimal:
    """What one of a CostModel's `prices` asks of a resource."""

    def matches(override: Object) -> bool:
        return (
            project in override.get("projects", [project])
            and namespace in override.get("namespaces", [namespace])
            and all(labels.get(key) in values for key, values in override.get("labels", {}).items())
        )

    return Decimal(str(next(filter(matches, entry.get("overrides", [])), entry)["price"]))
