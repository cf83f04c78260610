"""What the catalog's tests need: its items, exporters that can be scraped, and rules run over past hours."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby

from lab import objects
from lab.api import Object
from lab.clock import MINUTE
from lab.operator import command
from lab.process import LOOPBACK, ROOT
from lab.prometheus import Prometheus
from lab.samples import Span
from lab.web import fetch

CATALOG = ROOT / "manifests/catalog"


def catalog_items(file: str, **parameters: str) -> list[Object]:
    """The items of a catalog file, with those of the parameters that they have. KAI gets the queues that it lacks."""
    items = objects.load(CATALOG / f"{file}.yaml")
    for item in items:
        own = item["spec"].get("parameters", {})
        own.update({name: value for name, value in {"queues": "leaf-.*", **parameters}.items() if name in own})
    return items


def whole_catalog() -> list[Object]:
    return [item for file in sorted(CATALOG.glob("*.yaml")) for item in catalog_items(file.stem)]


def generated_records(prometheus: Prometheus, items: Iterable[Object]) -> list[tuple[str, str]]:
    """The (record, expr) pairs that `render` makes of the items."""
    file = objects.dump(prometheus.log_file.with_name("items.yaml"), *items)
    return [pair for thing in objects.parse(command("render", "-f", file).stdout) for pair in objects.records_of(thing)]


class Unmarked(Span):
    """Samples that carry their own timestamps, after which Prometheus writes no stale marker."""

    def samples(self) -> Iterator[tuple[int, bytes]]:
        return (sample for sample in super().samples() if sample[0] < self.end)


def shifted(spans: Iterable[Span], seconds: int) -> list[Span]:
    return [replace(span, start=span.start + seconds, end=span.end + seconds) for span in spans]


def replay(prometheus: Prometheus, records: Iterable[tuple[str, str]], start: int, end: int) -> list[Span]:
    """Evaluates the records in their order at each minute of (start, end], stores the results and returns them."""
    recorded: list[Span] = []
    for record, expr in records:
        found = prometheus.query_range(expr, start + MINUTE, end, MINUTE)
        spans = [span for series in found for span in _spans(record, series)]
        prometheus.load(*spans)
        recorded += spans
    return recorded


def _spans(record: str, series: Object) -> Iterator[Span]:
    """One for each run of consecutive minutes with the same value."""
    labels = tuple(sorted({**series["metric"], "__name__": record}.items()))
    for (_, value), run in groupby(enumerate(series["values"]), lambda p: (p[1][0] - p[0] * MINUTE, p[1][1])):
        moments = [moment for _, (moment, _) in run]
        yield Span(labels, float(value), moments[0] - MINUTE, moments[-1])


@contextmanager
def exporter(page: list[str]) -> Iterator[str]:
    """Serves the lines that `page` holds at the time of each scrape, and gives its HOST:PORT."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write("".join(f"{line}\n" for line in page).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


def scrape_both_ways(prometheus: Prometheus, address: str, **target_labels: str) -> None:
    """Scrapes the address every second, once with honorLabels and once without, as two ServiceMonitors would."""
    file = prometheus.log_file.with_name("config.yaml")
    (config,) = objects.load(file)
    config["scrape_configs"] = [
        {
            "job_name": f"honor-{honor}",
            "honor_labels": honor,
            "scrape_interval": "1s",
            "static_configs": [{"targets": [address], "labels": dict(target_labels)}],
        }
        for honor in (True, False)
    ]
    objects.dump(file, config)
    fetch(f"{prometheus.url}/-/reload", "POST").check()
