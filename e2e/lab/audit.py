"""What the API server was asked by anyone but the lab. It shows even a write that changed nothing."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lab.api import Object
from lab.wait import wait_for

ADMINISTRATOR = "administrator"

POLICY: Object = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived", "ResponseStarted"],
    "rules": [{"level": "None", "users": [ADMINISTRATOR, "system:apiserver"]}, {"level": "Metadata"}],
}


@dataclass(frozen=True)
class Request:
    user: str
    verb: str
    resource: str
    """With its subresource, as in `pods/eviction`."""
    name: str
    status: int

    @property
    def is_write(self) -> bool:
        return self.verb not in ("get", "list", "watch")


class AuditLog:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._start = 0
        self._cleared = datetime.now(UTC)

    def clear(self) -> None:
        """A request is logged after its effects show, so those that came before now are left out by their time too."""
        self._start += len(self._whole_lines())
        self._cleared = datetime.now(UTC)

    def requests(self) -> list[Request]:
        """Those that have come and been answered since `clear`."""
        return [_parse(event) for event in self.events()]

    def events(self) -> list[Object]:
        """The same, as the API server wrote them."""
        logged = map(json.loads, self._whole_lines().splitlines())
        return [event for event in logged if received(event) >= self._cleared]

    def writes(self) -> list[Request]:
        return [request for request in self.requests() if request.is_write]

    def wait_quiet(self, seconds: float) -> None:
        """Waits until there has been no request for so long, and clears the log."""

        def requests_in_a_spell() -> list[Request]:
            self.clear()
            time.sleep(seconds)
            return self.requests()

        wait_for(f"{seconds:g} s without a request", requests_in_a_spell, lambda requests: not requests)

    def _whole_lines(self) -> bytes:
        with self.file.open("rb") as log:
            log.seek(self._start)
            text = log.read()
        return text[: text.rfind(b"\n") + 1]


def received(event: Object) -> datetime:
    return datetime.fromisoformat(event["requestReceivedTimestamp"])


def _parse(event: Object) -> Request:
    target = event.get("objectRef", {})
    return Request(
        user=event["user"].get("username", ""),
        verb=event["verb"],
        resource="/".join(target[key] for key in ("resource", "subresource") if key in target),
        name=target.get("name", ""),
        status=event.get("responseStatus", {}).get("code", 0),
    )
