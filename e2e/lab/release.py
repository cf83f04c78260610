"""What a release left behind, as e2e/fixtures/release-* keep it, and the hours in which it ran.

The fixtures hold for these times and this usage, so neither may change. Whatever runs on them has its clock set to
`LEFT_AT`, and the CostModel has no `billFrom`, which the API server's clock would limit. So today's date plays no part.
"""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import yaml

from lab import hami, objects, snapshot, tenants
from lab.api import Object, Ref
from lab.clock import HOUR, MINUTE, Clock
from lab.operator import Operator, command
from lab.postgresql import PostgreSQL
from lab.process import ROOT
from lab.samples import Series, Span
from lab.scenario import Lab

FIXTURES = ROOT / "e2e/fixtures"

TIME_ZONE = "Asia/Shanghai"
# The hours, by what became of each. In that zone, April begins with the Partial one.
CORRECTED = int(datetime(2025, 3, 31, 14, tzinfo=UTC).timestamp())
COMPLETED_LATE = CORRECTED + HOUR
PARTIAL = CORRECTED + 2 * HOUR
SETTLING = CORRECTED + 3 * HOUR
OPEN = CORRECTED + 4 * HOUR
NEXT = CORRECTED + 5 * HOUR

LEFT_AT = OPEN + MINUTE
SETTLE_MINUTES = 50
OUTAGE = (PARTIAL + 40 * MINUTE, SETTLING)
"""The release never saw the samples of this time."""


def usage() -> list[Span]:
    """The same in every hour: three jobs on HAMi, a project's quota, and a counter of tokens."""
    start, end = CORRECTED - 10 * MINUTE, NEXT + HOUR
    minutes = (end - start) // MINUTE
    jobs = [
        hami.Job("vision", "train", hami.A100, 48, start, minutes),
        hami.Job("speech", "transcribe", hami.ASCEND, 12, start, minutes),
        hami.Job("search", "embed", hami.ASCEND, 7, start, minutes),
    ]
    key = {"type": "project-hard", "resource": "requests.nvidia.com/gpumem"}
    quota = Series("cpaas_project_resourcequota", cluster="local", project="research", **key)
    tokens = Series("vllm:prompt_tokens_total", namespace="chat", pod="vllm-0", model_name="qwen")
    return [
        *hami.exported(jobs, start, end),
        quota.between(start, end, 64 * 1024),
        *(tokens.between(start + n * MINUTE, start + (n + 1) * MINUTE, (n + 1) * 50_000) for n in range(minutes)),
    ]


def load_usage_seen(lab: Lab) -> None:
    """All that Prometheus had at `LEFT_AT`."""
    lab.prometheus.load(*usage(), until=OUTAGE[0])
    lab.prometheus.load(*usage(), after=OUTAGE[1], until=LEFT_AT)


def start_operator(lab: Lab, clock: Clock) -> Operator:
    return lab.start_operator(clock.environment, settle_delay=f"{SETTLE_MINUTES}m")


def callers(lab: Lab) -> dict[str, str]:
    """The tokens of those who ask the report API."""
    return {"finance": tenants.finance(lab), "tenant": tenants.viewer(lab, "tenant", "vision")}


def scaled(prices: list[Object], factor: str) -> list[Object]:
    """A CostModel's prices and their overrides, multiplied."""

    def scale(entry: Object) -> Object:
        overrides = {"overrides": scaled(entry["overrides"], factor)} if "overrides" in entry else {}
        return {**entry, "price": str(Decimal(entry["price"]) * Decimal(factor)), **overrides}

    return [scale(entry) for entry in prices]


@dataclass(frozen=True)
class Release:
    """A folder of fixtures. make_release_fixtures.py says what each file holds."""

    folder: Path

    @staticmethod
    def every() -> list["Release"]:
        found = [Release(folder) for folder in sorted(FIXTURES.glob("release-*"))]
        if not found:
            raise FileNotFoundError(f"{FIXTURES} has no release")
        return found

    def __str__(self) -> str:
        return self.folder.name

    def text(self, file: str) -> str:
        return (self.folder / file).read_text(encoding="utf-8")

    def saved(self, file: str) -> list[Object]:
        return list(yaml.load_all(self.text(file), yaml.CSafeLoader))

    def answers(self, file: str) -> Object:
        return self.saved(file)[0]

    def rendered(self) -> dict[Ref, Object]:
        """What its `render` printed: the objects that it generated for items, without UIDs."""
        things = [snapshot.content(thing) for thing in self.saved("generated.yaml")]
        for thing in things:
            del thing["metadata"]["uid"]
        return {Ref.of(thing): thing for thing in things if thing["metadata"].pop("ownerReferences", None)}

    def render_again(self) -> dict[Ref, Object]:
        applied = yaml.dump_all([snapshot.content(thing) for thing in self.saved("applied.yaml")], allow_unicode=True)
        return {Ref.of(thing): thing for thing in objects.parse(command("render", "-f", "-", stdin=applied).stdout)}

    def restore_objects(self, lab: Lab) -> snapshot.Uids:
        system, *namespaces = self.saved("namespaces.yaml")
        uids = snapshot.restore(lab.api, [*namespaces, *self.saved("applied.yaml"), *self.saved("generated.yaml")])
        return {**uids, system["metadata"]["uid"]: lab.api.get(Ref.of(system))["metadata"]["uid"]}

    def restore_sqlite(self, file: Path, uids: snapshot.Uids, journal_mode: str = "WAL") -> Path:
        """An operator leaves its file in WAL mode, and `ledger backup` in DELETE mode."""
        with closing(sqlite3.connect(file)) as database:
            database.executescript(snapshot.translate(self.text("ledger.sqlite.sql"), uids))
            database.execute(f"PRAGMA journal_mode = {journal_mode}")
        return file

    def restore_postgresql(self, server: PostgreSQL, uids: snapshot.Uids) -> str:
        url = server.new_ledger()
        server.execute(url, snapshot.translate(self.text("ledger.postgresql.sql"), uids))
        return url
