"""A real Prometheus that accepts history in any order, and scrapes nothing unless it is told to."""

import math
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlencode

from lab import objects
from lab.api import Object
from lab.process import Process, free_address
from lab.samples import WRITE_HEADERS, Span, write_request
from lab.web import fetch


class Prometheus(Process):
    def __init__(self, folder: Path, program: str | Path = "prometheus") -> None:
        folder.mkdir()
        address = free_address()
        self.url = f"http://{address}"
        self._rule_file = objects.dump(folder / "rules.yaml", {"groups": []})
        self._config = {"rule_files": [str(self._rule_file)], "storage": {"tsdb": {"out_of_order_time_window": "90d"}}}
        self._config_file = objects.dump(folder / "config.yaml", self._config)
        arguments = [
            program,
            f"--config.file={self._config_file}",
            f"--web.listen-address={address}",
            "--web.enable-remote-write-receiver",
            "--web.enable-lifecycle",
            "--rules.alert.resend-delay=1s",
            f"--storage.tsdb.path={folder}/data",
            # Keeps all history in memory, so that no compaction or retention runs in the middle of a scenario.
            "--storage.tsdb.retention.time=1y",
            "--storage.tsdb.min-block-duration=30d",
            "--storage.tsdb.max-block-duration=30d",
        ]
        super().__init__(arguments, folder / "prometheus.log")

    def wait_ready(self) -> None:
        self.wait_until("to be ready", lambda: fetch(f"{self.url}/-/ready").ok)

    def version(self) -> str:
        return str(fetch(f"{self.url}/api/v1/status/buildinfo").json()["data"]["version"])

    def release(self) -> tuple[int, ...]:
        """Such as (2, 42)."""
        return tuple(map(int, self.version().split(".")[:2]))

    def load(self, *spans: Span, after: float = -math.inf, until: float = math.inf) -> None:
        """Stores the samples, or those within (after, until]. Spans that continue one another go in one call."""
        if body := write_request(spans, after, until):
            self.write(body)

    def write(self, request: bytes) -> None:
        fetch(f"{self.url}/api/v1/write", "POST", request, WRITE_HEADERS).check()

    def use_rules(self, rules: Iterable[Object]) -> None:
        """Does prometheus-operator's job: these PrometheusRules run from now on, and no others."""
        objects.dump(self._rule_file, {"groups": [group for rule in rules for group in rule["spec"]["groups"]]})
        fetch(f"{self.url}/-/reload", "POST").check()

    def monitor(self, jobs: list[Object], alertmanager: str) -> None:
        """Scrapes these jobs from now on, runs its rules every second, and sends their alerts to that address."""
        alerting = {"alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]}
        more = {"global": {"evaluation_interval": "1s"}, "scrape_configs": jobs, "alerting": alerting}
        objects.dump(self._config_file, {**self._config, **more})
        fetch(f"{self.url}/-/reload", "POST").check()

    def query(self, query: str) -> list[Object]:
        return list(fetch(f"{self.url}/api/v1/query?{urlencode({'query': query})}").json()["data"]["result"])

    def query_range(self, query: str, start: int, end: int, step: int) -> list[Object]:
        form = urlencode({"query": query, "start": start, "end": end, "step": step})
        return list(fetch(f"{self.url}/api/v1/query_range?{form}").json()["data"]["result"])
