"""One HTTP request, with no proxy, no redirect and no exception for an error status."""

import http.client
import json
import socket
import ssl
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from lab.wait import PATIENCE


@dataclass(frozen=True)
class Reply:
    status: int
    """0 when nothing answered; `text` is then the reason."""
    text: str
    headers: Message = field(default_factory=Message, compare=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def check(self) -> "Reply":
        if not self.ok:
            raise AssertionError(f"HTTP status {self.status}: {self.text[:2000]}")
        return self

    def json(self) -> Any:
        return json.loads(self.check().text)


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path: Path) -> None:
        super().__init__("localhost", timeout=PATIENCE)
        self._path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(str(self._path))


def fetch(
    url: str,
    method: str = "GET",
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    tls: ssl.SSLContext | None = None,
) -> Reply:
    parts = urlsplit(url)
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=PATIENCE, context=tls)
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=PATIENCE)
    )
    with closing(connection):
        return exchange(connection, url, method, body, headers)


def exchange(
    connection: http.client.HTTPConnection, url: str, method: str, body: bytes | None, headers: Mapping[str, str] | None
) -> Reply:
    """A failure closes the connection, which its next request opens again."""
    try:
        connection.request(method, urlsplit(url)._replace(scheme="", netloc="").geturl(), body, dict(headers or {}))
        response = connection.getresponse()
        return Reply(response.status, response.read().decode(errors="replace"), response.headers)
    except (OSError, http.client.HTTPException) as error:
        connection.close()
        return Reply(0, f"{url}: {error}")
