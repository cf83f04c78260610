"""Writes fixtures/ledger-vN.sql and its expected report, for the schema version N of the built operator.

Run it once for each new version. A released version's fixture is never made again: it is what migrations start from.
"""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from lab import ledger, objects
from lab.clock import HOUR, MINUTE, rfc3339
from lab.cluster import Cluster
from lab.objects import MODEL, billing_item, cost_model, price
from lab.samples import Series, card
from lab.scenario import Lab

FIXTURES = Path(__file__).with_name("fixtures")
START = int(datetime(2025, 3, 3, tzinfo=UTC).timestamp())


def bill(lab: Lab) -> None:
    """Leaves five hours: one corrected, one completed by late data, one Partial, one Pending and one still open."""
    series = (Series("exporter_info"), card("a", label_model="big"), card("b", "other", label_model="small"))
    spans = [one.between(START, START + 2 * HOUR + 40 * MINUTE, n + 1) for n, one in enumerate(series)]
    delayed = START + HOUR + 30 * MINUTE
    lab.prometheus.load(*spans, until=delayed)
    clock = lab.clock_at(START + 4 * HOUR + MINUTE)
    operator = lab.start_operator(clock.environment, settle_delay="50m", retry_interval="1s")
    item = billing_item("cards", objects.method("cards", meter={"coverage": "exporter_info"}))
    overrides = [{"labels": {"model": ["big"]}, "price": "2.5"}]
    model = cost_model(START, price("cards", "10", overrides=overrides), timeZone="Asia/Shanghai")
    lab.api.apply(objects.namespace("team", "research"), item, model)
    lab.wait_hour(START + HOUR, "Partial")

    lab.prometheus.load(*spans, after=delayed)
    lab.wait_hour(START + HOUR)
    lab.wait_hour(START + 2 * HOUR, "Partial")

    correction = {"name": "typo", "from": rfc3339(START), "to": rfc3339(START + HOUR), "reason": "The price was 0.10"}
    changes = {"prices": [price("cards", "0.10", overrides=overrides)], "corrections": [correction]}
    lab.api.patch(MODEL, {"spec": changes})
    lab.wait_status(MODEL, "the correction", lambda s: [c["phase"] for c in s.get("corrections", [])] == ["Done"])
    lab.wait_hour(START + 3 * HOUR, "Pending")
    operator.stop()


def save(file: Path) -> None:
    with closing(sqlite3.connect(file)) as database:
        (version,) = database.execute("SELECT version FROM ledger").fetchone()
        dump = FIXTURES / f"ledger-v{version}.sql"
        dump.write_text("".join(f"{statement}\n" for statement in database.iterdump()))
    dump.with_suffix(".json").write_text(json.dumps(ledger.history(file), indent=1) + "\n")
    print(f"wrote {dump} and its report")


def main() -> None:
    with TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster, Lab(cluster, Path(folder)) as lab:
        bill(lab)
        save(lab.ledger)


if __name__ == "__main__":
    main()
