"""What dimensions and workloads add to an hour and to a month."""

from collections.abc import Iterator

from benchmarks import fleet
from benchmarks.figures import Figure, median_seconds, stay_within_the_hour
from benchmarks.metering import ALLOCATIONS, measure, wait_billed
from benchmarks.month import DAYS, LINES
from lab.clock import DAY, HOUR, MINUTE, hours_ago
from lab.objects import cost_model
from lab.operator import command
from lab.scenario import Lab


def dimensions(lab: Lab) -> Iterator[Figure]:
    stay_within_the_hour(4)
    start, listed = hours_ago(1), fleet.kube_state(ALLOCATIONS)
    fleet.load(lab, [*fleet.held_slices(ALLOCATIONS), *listed], start, start + HOUR)
    fleet.label_namespaces(lab)
    queries = ["slices", *sorted({labels["__name__"] for labels, _ in listed})]

    run = measure(
        lab, fleet.slices_item(pods=True), fleet.fleet_price(), queries, start, ALLOCATIONS, 7, fleet.DIMENSIONS
    )

    lines = lab.report("namespace,dim:team,dim:unit,dim:pool,workload")
    assert len(lines) >= ALLOCATIONS // fleet.REPLICAS
    assert all(all(line.values()) for line in lines)
    yield Figure("three dimensions and workloads: baseline", run.baseline, "s")
    yield Figure("three dimensions and workloads: one hour, over the baseline", run.seconds / run.baseline, "x", 1.5)
    yield Figure("three dimensions and workloads: peak memory", run.peak, "MB", 60)


def month(lab: Lab) -> Iterator[Figure]:
    """It is billed as month.fill() does. A pod's label, which is scraped once an hour, splits each namespace in two."""
    stay_within_the_hour(6)
    end = hours_ago(0)
    start = end - DAYS * DAY
    labels = [series for series in fleet.kube_state(ALLOCATIONS) if series[0]["__name__"] == "kube_pod_labels"]
    fleet.load(lab, fleet.held_slices(ALLOCATIONS, 60), start - MINUTE, start)
    for day in range(start, end, DAY):
        fleet.load(lab, labels, day + HOUR // 2, day + DAY, interval=HOUR)
    operator = lab.start_operator()
    item = fleet.slices_item(f"last_over_time(slices[{DAYS + 1}d])", "1h", 60 * fleet.GIB, pods=True)
    lab.apply_ready(item, cost_model(start, fleet.fleet_price(), dimensions=fleet.DIMENSIONS[:1]))
    wait_billed(lab, end)
    operator.stop()

    teams = lab.amounts("dim:team", start, DAYS * 24)
    assert "" not in teams
    assert sum(teams.values()) == fleet.hourly_amount(ALLOCATIONS) * DAYS * 24

    def by(column: str) -> float:
        return median_seconds(lambda: command("report", "--ledger", lab.ledger, "--by", column))

    namespaces = by("namespace")
    yield Figure("a month with teams: ledger, for each line", lab.ledger.stat().st_size / LINES, "bytes", 80)
    yield Figure("a month with teams: by namespace", namespaces, "s")
    yield Figure("a month with teams: by team, over by namespace", by("dim:team") / namespaces, "x", 1.5)
