"""The operator beside the API server: at rest, and from an apply to the generated objects."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks import fleet
from benchmarks.figures import Figure, cpu_seconds, megabytes, moments, stay_within_the_hour
from lab import objects
from lab.api import Ref
from lab.clock import HOUR, hours_ago
from lab.objects import SLARK_NAMESPACE, billing_item, cost_model, display_ref
from lab.scenario import Lab

UNRELATED = 5000
REST_SECONDS = 90
"""Long enough for every watch to be renewed and every item to be probed again."""


def rest(lab: Lab) -> Iterator[Figure]:
    pod = {"containers": [{"name": "main", "image": "main"}], "automountServiceAccountToken": False}
    things = [Ref("ConfigMap", f"other-{n}", SLARK_NAMESPACE).new(data={"text": "x" * 1000}) for n in range(UNRELATED)]
    things += (Ref("Pod", f"other-{n}", SLARK_NAMESPACE).new({"app": "other"}, spec=pod) for n in range(UNRELATED))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lab.api.apply, things))
    stay_within_the_hour(3)
    hour = hours_ago(2)
    fleet.load_slices(lab, 100, hour, hours_ago(0))
    operator = lab.start_operator()
    lab.apply_ready(fleet.slices_item(), *objects.load(objects.HAMI_CATALOG), cost_model(hour, fleet.fleet_price()))
    lab.wait_billed_through(hour + 2 * HOUR)
    lab.cluster.audit.wait_quiet(3)

    before = cpu_seconds(operator)
    time.sleep(REST_SECONDS)
    yield Figure("at rest: memory", megabytes(operator, "VmRSS"), "MB", 20)
    yield Figure("at rest: writes", len(lab.cluster.audit.writes()), "", 0)
    yield Figure("at rest: one processor", 100 * (cpu_seconds(operator) - before) / REST_SECONDS, "%", 0.1)


def _beyond_the_server(lab: Lab, name: str, applied: float) -> float:
    """Seconds from the apply's reply to the last generated object, less what the server took over the requests."""
    spans = [
        moments(event)
        for event in lab.cluster.audit.events()
        if event.get("objectRef", {}).get("resource") in ("configmaps", "prometheusrules")
        and name in event["objectRef"].get("name", "")
    ]
    return (
        max(end for _, end in spans) - applied - sum(end - max(start, applied) for start, end in spans if end > applied)
    )


def apply(lab: Lab) -> Iterator[Figure]:
    def item(name: str) -> dict[str, object]:
        return billing_item(name, records={f"{name}:{n}": f"sum by (resource) (raw_{n})" for n in range(5)})

    lab.start_operator()
    lab.api.apply(*(item(f"old{n}") for n in range(200)))
    lab.wait_condition(objects.item_ref("old199"), "Ready")
    delays = []
    for n in range(40):
        name = f"new{n:02}"
        lab.cluster.audit.wait_quiet(0.5)
        lab.api.apply(item(name))
        applied = time.time()
        lab.wait_present(display_ref(name))
        lab.wait_condition(objects.item_ref(name), "Ready")
        delays.append(1000 * _beyond_the_server(lab, name, applied))
    yield Figure(
        "apply to generated objects, 200 items: 95th percentile", statistics.quantiles(delays, n=20)[-1], "ms", 100
    )
