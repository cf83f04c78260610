"""Stands in for a sick Prometheus: a function makes up its replies, or leaves a query hanging."""

import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from lab.api import Object
from lab.process import LOOPBACK

Query = dict[str, str]
"""The parameters of a request."""


def one_card(query: Query) -> Object:
    """A sound reply, in which one resource holds a card at every step."""
    start, end, step = (int(query[name]) for name in ("start", "end", "step"))
    points = [[moment, "1"] for moment in range(start, end + 1, step)]
    series = {"metric": {"resource": "a", "namespace": "team"}, "values": points}
    return {"status": "success", "data": {"resultType": "matrix", "result": [series]}}


class Stub(ThreadingHTTPServer):
    def __init__(self, answer: Callable[[Query], Object | None]) -> None:
        """Where `answer` gives None, the query is taken and never answered."""
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_port}"
        self.answer = answer
        self.queries: list[Query] = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.closing.set()
        self.shutdown()
        super().server_close()

    def cluster(self, name: str) -> Object:
        """An entry for a CostModel's `clusters`."""
        return {"name": name, "prometheus": {"url": self.url}}


class _Handler(BaseHTTPRequestHandler):
    server: Stub

    def do_POST(self) -> None:
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = dict(parse_qsl(form or urlsplit(self.path).query))
        self.server.queries.append(query)
        if (reply := self.server.answer(query)) is None:
            self.server.closing.wait()
            return
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, format: str, *arguments: object) -> None:
        pass
