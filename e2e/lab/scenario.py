"""Everything that one scenario works with, and the questions that scenarios ask most."""

from collections.abc import Callable
from contextlib import ExitStack
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lab import wait
from lab.api import Object, Ref
from lab.clock import HOUR, Clock, rfc3339
from lab.cluster import Cluster
from lab.objects import MODEL, item_ref
from lab.operator import Flags, Operator, report_rows
from lab.process import Environment
from lab.prometheus import Prometheus
from lab.slark import AGENT, SERVER, Slark
from lab.victoria import VictoriaMetrics

T = TypeVar("T")

RESTART_DELAY = 1
QUIET = RESTART_DELAY + 1.5
"""Seconds within which an operator that was going to act, even after its delay, would have done so."""


class Lab(ExitStack):
    """A cluster, with a Prometheus, a ledger and operators of this scenario's own, which end with the `with`."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        super().__init__()
        self.cluster = cluster
        self.api = cluster.api
        self.folder = folder
        self.ledger = folder / "ledger.db"
        self.operators: list[Operator] = []

    @cached_property
    def prometheus(self) -> Prometheus:
        server = Prometheus(self.folder / "prometheus")
        self.callback(server.kill)
        server.wait_ready()
        return server

    def start_victoria(self, *flags: str) -> VictoriaMetrics:
        server = VictoriaMetrics(self.folder / "victoria", *flags)
        self.callback(server.kill)
        server.wait_ready()
        return server

    def start_slark(self, replicas: dict[str, int] | None = None) -> Slark:
        slark = Slark(self.cluster, replicas or {AGENT: 2, SERVER: 1})
        self.callback(slark.kubelet.stop)
        slark.wait_ready()
        return slark

    def clock_at(self, moment: int) -> Clock:
        """Start an operator with its `environment`."""
        return Clock(self.folder / "clock", moment)

    def default_flags(self) -> Flags:
        token = {"token": self.cluster.operator_token}
        return {
            "kubeconfig": self.cluster.write_kubeconfig(self.folder / "operator-kubeconfig", token),
            "prometheus_url": self.prometheus.url,
            "ledger": self.ledger,
            "settle_delay": "0s",
            "restart_delay": f"{RESTART_DELAY}s",
        }

    def spawn_operator(self, environment: Environment | None = None, **flags: str | Path | None) -> Operator:
        """Returns at once. The flags add to `default_flags`, and None takes one away."""
        log_file = self.folder / f"operator-{len(self.operators) + 1}.log"
        operator = Operator({**self.default_flags(), **flags}, log_file, environment or {})
        self.operators.append(operator)
        self.callback(operator.finish)
        return operator

    def start_operator(self, environment: Environment | None = None, **flags: str | Path | None) -> Operator:
        """Like `spawn_operator`, but returns when it is ready."""
        operator = self.spawn_operator(environment, **flags)
        operator.wait_ready()
        return operator

    def has_logged(self, text: str) -> bool:
        """Any of the operators, at any time."""
        return any(text in operator.log() for operator in self.operators)

    def operator_logs(self) -> str:
        """The end of each, for a failure's report."""
        return "\n".join(f"--- {operator.log_file}\n{operator.log_tail()}" for operator in self.operators)

    # Waiting. These are the functions of `wait`, but give up as soon as an operator has died.

    def wait_for(self, what: str, probe: Callable[[], T], accept: Callable[[T], object] = bool) -> T:
        return wait.wait_for(what, self._watching_operators(probe), accept)

    def wait_equal(self, what: str, probe: Callable[[], T], expected: T) -> None:
        wait.wait_equal(what, self._watching_operators(probe), expected)

    def stays_equal(self, what: str, probe: Callable[[], T], expected: T, seconds: float = QUIET) -> None:
        wait.stays_equal(what, self._watching_operators(probe), expected, seconds)

    def _watching_operators(self, probe: Callable[[], T]) -> Callable[[], T]:
        def checked() -> T:
            for operator in self.operators:
                operator.check_alive()
            return probe()

        return checked

    def wait_present(self, ref: Ref) -> Object:
        return self.wait_for(f"{ref} to exist", lambda: self.api.get(ref))

    def wait_absent(self, ref: Ref) -> None:
        self.wait_for(f"{ref} to go", lambda: self.api.get(ref), lambda found: not found)

    # Statuses.

    def status(self, ref: Ref) -> Object:
        return dict(self.api.get(ref).get("status", {}))

    def wait_status(self, ref: Ref, what: str, pick: Callable[[Object], Any]) -> Any:
        """Waits until `pick` finds something in a status that reflects the present spec, and returns that."""
        generation = self.api.get(ref)["metadata"]["generation"]
        status: Object = self.wait_for(
            f"{ref} at generation {generation} to show {what}",
            lambda: self.status(ref),
            lambda status: status.get("observedGeneration", -1) >= generation and pick(status),
        )
        return pick(status)

    def wait_condition(self, ref: Ref, kind: str, holds: bool = True, reason: str | None = None) -> Object:
        """Several controllers write one status, so a condition may be older than the rest of it."""
        wanted = {"type": kind, "status": str(holds), **({"reason": reason} if reason else {})}

        def pick(status: Object) -> Object:
            return _entry(status.get("conditions", []), {**wanted, "observedGeneration": status["observedGeneration"]})

        return dict(self.wait_status(ref, str(wanted), pick))

    def apply_ready(self, *things: Object) -> None:
        """Applies BillingItems or CostModels, and waits until each is Ready."""
        self.api.apply(*things)
        for thing in things:
            self.wait_condition(Ref.of(thing), "Ready")

    def wait_hour(self, hour: int, phase: str = "Billed", model: Ref = MODEL) -> Object:
        """Returns the hour's entry in the CostModel's status."""
        wanted = {"start": rfc3339(hour), "phase": phase}
        return dict(self.wait_status(model, str(wanted), lambda status: _entry(status.get("hours", []), wanted)))

    def wait_method_hour(self, item: str, method: str, hour: int, phase: str = "Billed") -> Object:
        """Returns the hour's entry in the BillingItem's status."""
        wanted = {"start": rfc3339(hour), "phase": phase}

        def pick(status: Object) -> Object:
            return _entry(_entry(status.get("methods", []), {"name": method}).get("hours", []), wanted)

        return dict(self.wait_status(item_ref(item), f"{wanted} for {method}", pick))

    def wait_billed_through(self, end: int, model: Ref = MODEL) -> None:
        moment = rfc3339(end)
        self.wait_status(model, f"billedThrough {moment}", lambda status: status.get("billedThrough", "") >= moment)

    # The ledger.

    def report(self, by: str, hour: int | None = None, hours: int = 1) -> list[dict[str, str]]:
        """The rows for `hours` from `hour`, or for all time."""
        span = [] if hour is None else ["--from", rfc3339(hour), "--to", rfc3339(hour + hours * HOUR)]
        return report_rows(self.ledger, "--by", by, *span)

    def amounts(self, by: str, hour: int | None = None, hours: int = 1) -> dict[str, Decimal]:
        """Keyed by the values of the columns, joined with "/"."""
        rows = self.report(by, hour, hours)
        return {"/".join(row[column] for column in by.split(",")): Decimal(row["amount"]) for row in rows}

    def charges(self, hour: int) -> dict[str, tuple[Decimal, Decimal]]:
        """The quantity and amount of each resource, by its name."""
        rows = self.report("item,method,name", hour)
        return {row["name"]: (Decimal(row["quantity"]), Decimal(row["amount"])) for row in rows}


def _entry(entries: list[Object], wanted: Object) -> Object:
    return next((entry for entry in entries if wanted.items() <= entry.items()), {})
