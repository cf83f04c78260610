"""Budgets in few words, and what they show."""

from decimal import Decimal
from typing import Any

from lab.api import Object, Ref
from lab.objects import MODEL, OPERATOR_NAMESPACE
from lab.scenario import Lab


def budget_ref(name: str, namespace: str = OPERATOR_NAMESPACE) -> Ref:
    return Ref("Budget", name, namespace)


def budget(ref: Ref, amount: float | str, **spec: Any) -> Object:
    return ref.new(spec={"model": MODEL.name, "amount": amount, **spec})


def wait_spent(lab: Lab, ref: Ref, spent: int | Decimal, **shown: object) -> Object:
    """Returns the status, once it has that much spent and these fields."""

    def pick(status: Object) -> Object:
        holds = Decimal(status.get("spent", -1)) == spent and all(status.get(k) == v for k, v in shown.items())
        return status if holds else {}

    return dict(lab.wait_status(ref, f"{spent} as spent, and {shown}", pick))


def warnings(lab: Lab, ref: Ref) -> list[str]:
    """The start of each Event's note, such as "passed 80%"."""
    found = lab.api.find("Event", ref.namespace, fields=f"type=Warning,involvedObject.name={ref.name}")
    return sorted(event["message"].partition(":")[0] for event in found)
