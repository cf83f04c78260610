"""For scenarios that span hours: usage that tells them apart, an operator in the past, and the ledger's records."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from lab import objects
from lab.api import Object
from lab.clock import HOUR, Clock, hours_ago, rfc3339
from lab.operator import Operator, report_rows
from lab.samples import card
from lab.scenario import Lab

LAST_YEAR = datetime.now(UTC).year - 1
"""For scenarios that need a calendar. A fixed year would in time be further back than `billFrom` may go."""


def load_ramp(lab: Lab, hours: int = 6, first: int | None = None) -> int:
    """Returns the first of some past hours in which one resource holds 1, 2, 3… cards."""
    first = first or hours_ago(hours + 1)
    lab.prometheus.load(*(card("a").during(first + n * HOUR, n + 1) for n in range(hours)))
    return first


def start_at(lab: Lab, moment: int, **flags: str | Path) -> tuple[Clock, Operator]:
    """An operator that believes it is `moment`, and tries unfinished hours again every second."""
    clock = lab.clock_at(moment)
    flags.setdefault("retry_interval", "1s")
    return clock, lab.start_operator(clock.environment, **flags)


def querying(name: str, query: str, **meter: str) -> Object:
    """A method whose usage and labels both come from `query`."""
    method = objects.method("cards", name, meter=dict(meter))
    method["usage"]["query"] = method["labels"]["query"] = query
    return method


def covered_cards() -> Object:
    """The item `cards`, trusted wherever there is a series `exporter_info`."""
    return objects.billing_item("cards", querying("Use", "cards", coverage="exporter_info"))


def rows(lab: Lab, *arguments: str) -> list[dict[str, str]]:
    """What `report` gives for these arguments."""
    return report_rows(lab.ledger, *arguments)


def hourly(lab: Lab, first: int, hours: int) -> list[Decimal | None]:
    """The amount of each hour; None where it has no line."""
    amounts = lab.amounts("hour")
    return [amounts.get(rfc3339(first + n * HOUR)) for n in range(hours)]


def revisions(lab: Lab, hour: int) -> list[dict[str, str]]:
    return rows(lab, "--revisions", "--where", f"hour={rfc3339(hour)}")


def correction(name: str, first: int, hours: int = 1, **fields: object) -> Object:
    span = {"from": rfc3339(first), "to": rfc3339(first + hours * HOUR)}
    return {"name": name, **span, "reason": "Agreed with finance", **fields}


def wait_correction(lab: Lab, name: str, phase: str = "Done") -> Object:
    """Returns the correction's entry in the CostModel's status."""

    def pick(status: Object) -> Object:
        return next((c for c in status.get("corrections", []) if (c["name"], c["phase"]) == (name, phase)), {})

    return dict(lab.wait_status(objects.MODEL, f"correction {name} as {phase}", pick))
