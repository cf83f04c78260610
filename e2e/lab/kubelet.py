"""Stands in for the nodes. No container runs: pods are only said to be ready."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lab.api import Api, Object, Ref

_READY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}


def is_ready(pod: Object) -> bool:
    return bool(pod["status"].get("phase") == "Running")


class Kubelet:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._turn = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="kubelet", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """New pods stay pending until the block ends."""
        with self._turn:
            yield

    def _run(self) -> None:
        while not self._stopping.wait(0.25):
            # A scenario may take the API server away for a while.
            with self._turn, suppress(AssertionError):
                for pod in self._api.find("Pod", fields="status.phase=Pending"):
                    self._api.try_patch(Ref.of(pod), _READY, "status")
