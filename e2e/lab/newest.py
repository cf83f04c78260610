"""Proof that a run is on the metric stores and the SQLite that scripts/install-newest.sh has fetched."""

import ctypes
import re

from lab.clock import hours_ago
from lab.objects import billing_item, cost_model, price
from lab.process import ROOT, find_program, run
from lab.samples import card
from lab.scenario import Lab

FOLDER = ROOT / ".tools/newest"
LEAST_PROMETHEUS = (3, 0)
LEAST_SQLITE = 3_046_000

_LAST_WRITER = slice(96, 100)
"""Where the header of a database has the version of the library that wrote it."""


def prove(lab: Lab) -> None:
    """Bills an hour, and asks the server and the ledger's file which versions took part."""
    hour = hours_ago(2)
    lab.prometheus.load(card("a").during(hour))
    operator = lab.start_operator()
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)
    operator.stop()

    prometheus = lab.prometheus.version()
    fetched = re.findall(r"version (\S+)", run([FOLDER / "bin/prometheus", "--version"]).stdout)[:1]
    assert [prometheus] == fetched, f"Prometheus {prometheus} ran, and not the one in {FOLDER}/bin"
    assert lab.prometheus.release() >= LEAST_PROMETHEUS, f"{FOLDER} has the old Prometheus {prometheus}"
    # Debian's VictoriaMetrics does not tell its version.
    assert find_program("victoria-metrics") == str(FOLDER / "bin/victoria-metrics")

    number = int.from_bytes(lab.ledger.read_bytes()[_LAST_WRITER])
    sqlite = f"{number // 1_000_000}.{number // 1000 % 1000}.{number % 1000}"
    library = ctypes.CDLL(str(FOLDER / "lib/libsqlite3.so.0"))
    assert number == library.sqlite3_libversion_number(), f"SQLite {sqlite} ran, and not the one in {FOLDER}/lib"
    assert number >= LEAST_SQLITE, f"{FOLDER} has the old SQLite {sqlite}"
