"""Runs the shipped health checks as Argo CD does: in Lua 5.1, with `obj` and few libraries."""

from typing import Any

from lab import objects
from lab.api import Object
from lab.process import ROOT, run

(_PATCH,) = objects.load(ROOT / "manifests/gitops/argocd-health.yaml")
CHECKS: dict[str, str] = {key.rpartition("_")[2]: script for key, script in _PATCH["data"].items()}
"""By kind."""

_RUNNER = """
local check = assert(loadstring(script))
setfenv(check, {obj = obj, ipairs = ipairs, pairs = pairs, table = table})
getmetatable("").__index = nil
local health = check()
io.write(health.status, "\\n", health.message or "")
"""


def _lua(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{_lua(key)}] = {_lua(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(_lua, value)) + "}"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return "nil" if value is None else str(value).lower()


def health(thing: Object) -> tuple[str, str]:
    """Its status and message."""
    program = f"local obj, script = {_lua(thing)}, {_lua(CHECKS[thing['kind']])}{_RUNNER}"
    status, _, message = run(["lua5.1", "-"], stdin=program).stdout.partition("\n")
    return status, message
