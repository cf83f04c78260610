"""A real single-node VictoriaMetrics."""

import math
from pathlib import Path

from lab.process import Process, free_address
from lab.samples import WRITE_HEADERS, Series, Span, write_request
from lab.web import fetch


class VictoriaMetrics(Process):
    def __init__(self, folder: Path, *flags: str) -> None:
        folder.mkdir()
        address = free_address()
        self.url = f"http://{address}"
        self._loads = 0
        arguments = [
            "victoria-metrics",
            f"-httpListenAddr={address}",
            f"-storageDataPath={folder}/data",
            "-memory.allowedBytes=256MB",
            *flags,
        ]
        super().__init__(arguments, folder / "victoria-metrics.log")

    def wait_ready(self) -> None:
        self.wait_until("to be ready", lambda: fetch(f"{self.url}/health").ok)

    def load(self, *spans: Span, until: float = math.inf) -> None:
        """Stores the samples, or those up to `until`, and returns when queries see them."""
        self._loads += 1
        start = min(span.start for span in spans)
        receipt = Series(f"lab_load_{self._loads}").between(start, start + 60)
        for body in (write_request(spans, until=until), write_request([receipt])):
            fetch(f"{self.url}/api/v1/write", "POST", body, WRITE_HEADERS).check()
        self.wait_until("to show the samples", lambda: self._shows(f"lab_load_{self._loads}"))

    def _shows(self, metric: str) -> bool:
        fetch(f"{self.url}/internal/force_flush").check()
        return bool(fetch(f"{self.url}/api/v1/export?match[]={metric}").check().text)
