"""Runs the benchmarks that are named, or all. Exits with 1 if a target is missed."""

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    access,
    asking,
    attribution,
    budgets,
    closing,
    compute,
    control,
    distance,
    history,
    lifetime,
    metering,
    month,
)
from lab.cluster import Cluster
from lab.scenario import Lab

BENCHMARKS = {
    "hour": metering.hour,
    "million": metering.million,
    "history": history.hami,
    "history-newest": history.hami_on_prometheus_3,
    "history-catalog": history.catalog,
    "hami": metering.hami,
    "gpu": metering.gpu,
    "compute": compute.effective,
    "catch-up": metering.catch_up,
    "first-day": asking.first_day,
    "partial": asking.partial,
    "rest": control.rest,
    "apply": control.apply,
    "month": month.month,
    "dimensions": attribution.dimensions,
    "month-of-teams": attribution.month,
    "closing": closing.closing,
    "budgets": budgets.budgets,
    "age": lifetime.age,
    "churn": lifetime.churn,
    "trips": distance.trips,
    "sharing": distance.sharing,
    "clusters": distance.clusters,
    "reviews": access.reviews,
}


def main(names: list[str]) -> int:
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"usage: make bench [ONLY='NAME ...'], where the names are {', '.join(BENCHMARKS)}")
    missed = 0
    for name in names or BENCHMARKS:
        with (
            tempfile.TemporaryDirectory() as folder,
            Cluster(Path(folder)) as cluster,
            Lab(cluster, Path(folder)) as lab,
        ):
            for figure in BENCHMARKS[name](lab):
                print(figure, flush=True)
                missed += figure.missed
    return int(missed > 0)


sys.exit(main(sys.argv[1:]))
