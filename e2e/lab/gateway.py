"""A proxy on loopback in front of a real server. It records requests, makes demands of them, and injects faults."""

import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from lab.clock import HOUR
from lab.pki import KeyPair
from lab.process import LOOPBACK

_NOT_FORWARDED = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding", "expect"}


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: bytes

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """Those of the URL, then those of a form."""
        is_form = self.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
        return parse_qsl(urlsplit(self.target).query) + parse_qsl(self.body.decode() if is_form else "")

    @property
    def is_watch(self) -> bool:
        return dict(self.parameters).get("watch") in ("true", "1")

    @property
    def is_count(self) -> bool:
        """A query for how many samples an hour's own queries could read."""
        return '"input"' in self.query

    @property
    def is_measurement(self) -> bool:
        """A range query that ends with an hour, as those for billing do and those for diagnosis do not."""
        asked = dict(self.parameters)
        return self.path.endswith("/query_range") and asked["start"] != asked["end"] and int(asked["end"]) % HOUR == 0

    @property
    def query(self) -> str:
        return dict(self.parameters).get("query", "")

    @property
    def is_sizing(self) -> bool:
        """It counts series, so that the operator can choose how to ask for an hour."""
        return self.query.startswith("(count(") and self.query.endswith("\n) or vector(0))")


Action = Callable[["Exchange"], None]
"""Answers a request in the gateway's place."""


@dataclass
class Fault:
    action: Action
    when: Callable[[Request], object]
    nth: int | None
    matched: int = 0
    struck: int = 0

    def strikes(self, request: Request) -> bool:
        if not self.when(request):
            return False
        self.matched += 1
        if self.nth not in (None, self.matched):
            return False
        self.struck += 1
        return True


class Gateway(ExitStack):
    """Serves `url` until it is closed, as by `lab.enter_context(Gateway(…))`.

    It has nothing outside `prefix`, and answers 401 unless a request has every header of `demands`, which a test may
    change. With `tls` it speaks HTTPS, and with `client_authority` only to holders of that authority's certificates.
    """

    def __init__(
        self,
        upstream: str,
        *,
        upstream_authority: Path | None = None,
        prefix: str = "",
        demands: Mapping[str, str] | None = None,
        tls: KeyPair | None = None,
        client_authority: Path | None = None,
    ) -> None:
        super().__init__()
        self.prefix = prefix
        self.demands = dict(demands or {})
        self.requests: list[Request] = []
        self.closed = threading.Event()
        self._upstream = urlsplit(upstream).netloc
        self._upstream_tls = ssl.create_default_context(cafile=upstream_authority) if upstream_authority else None
        self._faults: list[Fault] = []
        self._sockets: set[socket.socket] = set()
        self._lock = threading.Lock()

        server = _Server(self, _server_tls(tls, client_authority) if tls else None)
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{server.server_port}{prefix}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for step in (server.server_close, self.sever, server.shutdown, self.closed.set):
            self.callback(step)

    def inject(self, action: Action, when: Callable[[Request], object] = bool, nth: int | None = None) -> Fault:
        """Has `action` answer every request that `when` accepts, or only the `nth` of them from now, from 1."""
        fault = Fault(action, when, nth)
        with self._lock:
            self._faults.append(fault)
        return fault

    def heal(self) -> None:
        """Withdraws every fault."""
        with self._lock:
            self._faults.clear()

    def sever(self) -> None:
        """Breaks every connection of this moment."""
        with self._lock:
            for connection in self._sockets:
                with suppress(OSError):
                    # Not SSLSocket's own, which takes the TLS state away from under the thread that is reading.
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def decide(self, request: Request) -> Action:
        with self._lock:
            self.requests.append(request)
            if not request.path.startswith(f"{self.prefix}/"):
                return fail(404, "no such path")
            if any(request.headers.get(name.lower()) != value for name, value in self.demands.items()):
                return fail(401, "who are you?")
            return next((fault.action for fault in self._faults if fault.strikes(request)), Exchange.relay)

    @contextmanager
    def tracking(self, connection: socket.socket) -> Iterator[None]:
        with self._lock:
            self._sockets.add(connection)
        try:
            yield
        finally:
            with self._lock:
                self._sockets.discard(connection)

    @contextmanager
    def ask_upstream(self, request: Request) -> Iterator[HTTPResponse]:
        tls = self._upstream_tls
        with closing(HTTPSConnection(self._upstream, context=tls) if tls else HTTPConnection(self._upstream)) as peer:
            headers = {name: value for name, value in request.headers.items() if name not in _NOT_FORWARDED}
            peer.request(request.method, request.target.removeprefix(self.prefix), request.body or None, headers)
            with self.tracking(peer.sock):
                yield peer.getresponse()


class Exchange(BaseHTTPRequestHandler):
    """One client's connection, and the request that is being answered on it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Server"

    def _answer(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.asked = Request(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.gateway.decide(self.asked)(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _answer

    def log_message(self, format: str, *args: Any) -> None:
        """`Gateway.requests` is the log."""

    def amend(self, **fields: object) -> None:
        """Changes these fields of the request's form, before it is passed on."""
        self.asked = replace(self.asked, body=urlencode({**dict(self.asked.parameters), **fields}).encode())

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in _NOT_FORWARDED:
                self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def send(self, data: bytes) -> None:
        if data:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def end(self) -> None:
        self.wfile.write(b"0\r\n\r\n")

    def reply(self, status: int, headers: Mapping[str, str], body: bytes) -> None:
        self.begin(status, headers)
        self.send(body)
        self.end()

    def relay(self) -> None:
        with self.server.gateway.ask_upstream(self.asked) as response:
            self.begin(response.status, dict(response.getheaders()))
            while data := response.read1():
                self.send(data)
        self.end()


def fail(status: int, body: str | dict[str, Any] = "", headers: Mapping[str, str] | None = None) -> Action:
    """Gives this reply, and the server never hears of the request. A dictionary is sent as JSON."""
    media, text = ("text/plain", body) if isinstance(body, str) else ("application/json", json.dumps(body))
    return lambda exchange: exchange.reply(status, {"Content-Type": media, **(headers or {})}, text.encode())


def cut(exchange: Exchange) -> None:
    """The server does the work, but the connection breaks halfway through its reply, or as a watch begins."""
    with exchange.server.gateway.ask_upstream(exchange.asked) as response:
        body = b"" if exchange.asked.is_watch else response.read()
        exchange.begin(response.status, dict(response.getheaders()))
        exchange.send(body[: len(body) // 2])
    exchange.close_connection = True


def hang(exchange: Exchange) -> None:
    """Says nothing for as long as the gateway lives."""
    exchange.server.gateway.closed.wait()
    exchange.close_connection = True


def rewrite(edit: Callable[[Any], object]) -> Action:
    """Lets `edit` change the server's JSON reply in place. Not for a watch."""

    def action(exchange: Exchange) -> None:
        with exchange.server.gateway.ask_upstream(exchange.asked) as response:
            document = json.load(response)
        edit(document)
        exchange.reply(response.status, dict(response.getheaders()), json.dumps(document).encode())

    return action


def make_hours_seem_large(gateway: Gateway) -> None:
    """From now on the operator asks for a few series as it would for many."""

    def inflate(reply: Any) -> None:
        reply["data"]["result"][0]["values"][0][1] = "10000"

    gateway.inject(rewrite(inflate), lambda request: request.is_sizing)


def _server_tls(pair: KeyPair, client_authority: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pair.certificate, pair.key)
    if client_authority:
        context.load_verify_locations(client_authority)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, gateway: Gateway, tls: ssl.SSLContext | None) -> None:
        super().__init__((LOOPBACK, 0), Exchange)
        self.gateway = gateway
        self._tls = tls

    def finish_request(self, request: Any, client_address: Any) -> None:
        """On the connection's own thread. If either side goes away, the other loses its connection."""
        with suppress(OSError, HTTPException):
            connection = self._tls.wrap_socket(request, server_side=True) if self._tls else request
            with connection, self.gateway.tracking(connection):
                super().finish_request(connection, client_address)
