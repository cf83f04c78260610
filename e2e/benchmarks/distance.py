"""A PostgreSQL ledger that is 5 ms away, and shared with other clusters."""

import select
import socket
import socketserver
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from benchmarks import aging, fleet
from benchmarks.figures import Figure, megabytes
from benchmarks.lifetime import METHODS, Timeline
from benchmarks.metering import wait_billed
from lab import objects
from lab.api import Object
from lab.budgets import budget, budget_ref
from lab.clock import DAY, HOUR, MINUTE, rfc3339
from lab.cluster import Cluster
from lab.history import correction, wait_correction
from lab.objects import MODEL, billing_item, cost_model, method, price
from lab.operator import command
from lab.postgresql import PostgreSQL
from lab.process import LOOPBACK
from lab.sample_month import month_start
from lab.scenario import Lab

DELAY = 0.005


class Distance(socketserver.ThreadingTCPServer):
    """Passes connections on to the server, and delays and counts each turn from request to reply."""

    daemon_threads = True

    def __init__(self, server: PostgreSQL) -> None:
        super().__init__((LOOPBACK, 0), socketserver.BaseRequestHandler)
        self._target = server.address
        self.trips: list[list[bytes]] = []
        """For each connection, what was sent in each."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def url(self, direct: str) -> str:
        return direct.replace(self._target, f"{LOOPBACK}:{self.server_address[1]}")

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        host, _, port = self._target.partition(":")
        trips: list[bytes] = []
        self.trips.append(trips)
        with socket.create_connection((host, int(port))) as server, suppress(ConnectionResetError):
            for end in (request, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            asking = False
            while data := (source := select.select([request, server], [], [])[0][0]).recv(1 << 20):
                if source is server and asking:
                    time.sleep(DELAY)
                elif source is request and not asking:
                    trips.append(data[:1000])
                asking = source is request
                (server if asking else request).sendall(data)

    def clear(self) -> None:
        for trips in self.trips:
            trips.clear()


def _transaction_with(connections: list[list[bytes]], words: bytes) -> int:
    """The round trips of the first transaction that has these words."""
    for trips in connections:
        begins = [n for n, sent in enumerate(trips) if b"BEGIN" in sent]
        for begin, end in zip(begins, [*begins[1:], len(trips)], strict=False):
            if any(words in sent for sent in trips[begin:end]):
                return end - begin
    raise AssertionError(f"no transaction has {words!r}")


def _another(lab: Lab) -> Lab:
    (folder := lab.folder / "other").mkdir()
    return lab.enter_context(Lab(lab.enter_context(Cluster(folder)), folder))


def _start(
    lab: Lab, url: str, first: int, allocations: int, methods: list[str], spec: Object | None = None, **flags: str
) -> Timeline:
    lab.ledger = url  # type: ignore[assignment]
    fleet.load_slices(lab, allocations, first - MINUTE, first)
    timeline = Timeline(lab, lab.clock_at(first + HOUR + MINUTE), first + HOUR)
    lab.start_operator(timeline.clock.environment, **flags)
    made = (method("last_over_time(slices[2d])", n, item=n, divisor=fleet.GIB, meter={"step": "1h"}) for n in methods)
    lab.apply_ready(billing_item("slices", *made), _model(first, methods, **spec or {}))
    wait_billed(lab, timeline.present)
    return timeline


def _model(start: int, methods: list[str], value: str = "0.05", **spec: Any) -> Object:
    return cost_model(start, *(price("slices", value, name) for name in methods), **spec)


def trips(lab: Lab) -> Iterator[Figure]:
    """10,000 allocations in 1,000 accounts."""
    server = lab.enter_context(PostgreSQL(lab.folder / "postgresql.log"))
    distance = lab.enter_context(Distance(server))
    first, url = month_start(1) + 5 * DAY, distance.url(server.new_ledger())
    timeline = _start(lab, url, first, 10_000, METHODS[:1])
    timeline.next_hour()

    distance.clear()
    corrected = _model(first, METHODS[:1], "0.07", corrections=[correction("dearer", first)])
    began = time.perf_counter()
    lab.api.apply(corrected)
    wait_correction(lab, "dearer")
    took = time.perf_counter() - began
    timeline.rest()
    own = sum(_transaction_with(distance.trips, words) for words in (b"INTO corrections", b"FROM line_blocks"))
    yield Figure("PostgreSQL: correcting an hour, its two transactions", own, "trips", 20)
    yield Figure("PostgreSQL: with the edit, statuses and Bills", sum(map(len, distance.trips)), "trips")
    yield Figure("PostgreSQL: from the apply until Done", took, "s")

    lab.operators[-1].stop()
    distance.clear()
    began = time.perf_counter()
    rows = command("report", "--ledger", url, "--lines", "--to", rfc3339(timeline.present), "-o", "csv").stdout
    assert rows.count("\n") == 20_001
    yield Figure("PostgreSQL: 20,000 lines, time", time.perf_counter() - began, "s")
    yield Figure("PostgreSQL: 20,000 lines, with connecting", sum(map(len, distance.trips)), "trips", 20)


def _hour_seconds(timeline: Timeline) -> float:
    """From when the operator notices the new hour, which it does on the second, until it has stored its result."""
    operator = timeline.lab.operators[-1]
    time.sleep(1.9 - time.time() % 1)
    timeline.move()
    began = time.time() // 1 + 1
    while f"{rfc3339(timeline.present - HOUR)} slices" not in operator.log():
        time.sleep(0.005)
    return time.time() - began


def sharing(lab: Lab) -> Iterator[Figure]:
    """One cluster's hours, while another saves 5,000 namespaces and while it corrects a month of 6 methods."""
    server = lab.enter_context(PostgreSQL(lab.folder / "postgresql.log"))
    direct = server.new_ledger()
    url, first = lab.enter_context(Distance(server)).url(direct), month_start(1) + 27 * DAY
    busy = _start(lab, url, first, fleet.NAMESPACES, METHODS)
    lab.operators[-1].stop()
    server.execute(direct, aging.copies(f"start = {first}", aging.hourly_shifts(first, month_start(1), first)))
    server.execute(direct, "ANALYZE")
    lab.api.apply(_model(month_start(1), METHODS), *(objects.namespace(f"n{n}") for n in range(5000)))

    bystander = _start(_another(lab), url, first, 10_000, METHODS[:1], cluster_name="other")
    usual = statistics.median(_hour_seconds(bystander) for _ in range(5))

    def slowest_beside(action: Callable[[], object]) -> float:
        threading.Timer(1, action).start()
        return max(_hour_seconds(bystander) for _ in range(6))

    saving = slowest_beside(busy.start)
    assert int(server.execute(direct, "SELECT COUNT(*) FROM namespace_spans")) > 5000
    busy.rest()
    month = _model(month_start(1), METHODS, "0.07", corrections=[correction("month", month_start(1), 27 * 24)])
    correcting = slowest_beside(lambda: lab.api.apply(month))
    assert lab.status(MODEL)["corrections"][0]["delta"] != "0"
    yield Figure("PostgreSQL: a cluster's usual hour", usual, "s")
    yield Figure("PostgreSQL: its slowest while another saves 5,000 namespaces", saving / usual, "x", 2)
    yield Figure("PostgreSQL: and while another corrects a month", correcting / usual, "x", 2)


_OWN_OPERATORS = """
    UPDATE hours SET meter = cluster WHERE meter <> cluster;
    INSERT INTO models SELECT DISTINCT h.meter, name, uid, first_seen, opened_through, fingerprint
        FROM hours h, models WHERE h.meter <> 'local';
    ANALYZE
"""


def _peak_on(lab: Lab, names: list[str]) -> float:
    """13 months of 6 methods on each cluster, with a dimension, Invoices and a Budget. Two namespaces have charges:
    with 500, there would be 280 million subtotals to write. The peak is that of a restart and a new hour, once the
    past months are closed."""
    server = lab.enter_context(PostgreSQL(lab.folder / "postgresql.log"))
    first, start, payers = month_start(1) + 26 * DAY, month_start(13), 2
    spec: Object = {"dimensions": fleet.DIMENSIONS[1:2]}
    fleet.label_namespaces(lab)
    timeline = _start(lab, url := server.new_ledger(), first, payers, METHODS, spec)
    lab.operators[-1].stop()
    places = " UNION ALL ".join(f"SELECT '{name}'" for name in names)
    server.execute(url, aging.copies(f"start = {first}", aging.hourly_shifts(first, start, first, places)))
    server.execute(url, _OWN_OPERATORS)
    spec["invoicing"] = {"by": "namespace", "closeThrough": rfc3339(month_start(2))[:7]}
    spec["clusters"] = [{"name": name} for name in names]
    lab.api.apply(_model(start, METHODS, **spec), budget(budget_ref("all"), 1e9, period="Year"))
    timeline.start()
    while len(lab.api.metadata("Invoice")) < 13 * payers:
        timeline.rest()
    timeline.restart()
    assert Decimal(lab.status(budget_ref("all"))["spent"]) > 0
    assert sum(invoice["status"]["phase"] == "Issued" for invoice in lab.api.find("Invoice")) == 12 * payers
    peak = megabytes(lab.operators[-1], "VmHWM")
    lab.operators[-1].stop()
    return peak


def clusters(lab: Lab) -> Iterator[Figure]:
    one = _peak_on(lab, ["local"])
    yield Figure("PostgreSQL: peak memory on 13 months of one cluster", one, "MB")
    ten = _peak_on(_another(lab), ["local", *(f"far-{n}" for n in range(9))])
    yield Figure("PostgreSQL: of 10 clusters, over that", ten / one, "x", 1.5)
