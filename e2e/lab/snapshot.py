"""Kubernetes objects in a form that another cluster can be given, as if it had had them all along.

A saved object has `manager`, the field manager that wrote it, and in place of its status `statusByManager`, the part
that each manager wrote. So whoever takes it over must keep up or remove those very fields.
"""

import json
from typing import Any

from lab.api import KINDS, Api, Object, Ref

Uids = dict[str, str]
"""For each UID of the cluster that was saved, the one that stands for it now."""

_METADATA = ("name", "namespace", "uid", "labels", "annotations", "ownerReferences")


def content(thing: Object) -> Object:
    """What an object says, without its status and the API server's bookkeeping."""
    metadata = {key: thing["metadata"][key] for key in _METADATA if key in thing["metadata"]}
    body = {key: thing[key] for key in ("spec", "data") if key in thing}
    return {"apiVersion": KINDS[thing["kind"]][0], "kind": thing["kind"], "metadata": metadata, **body}


def save(thing: Object) -> Object:
    entries = sorted(thing["metadata"].get("managedFields", []), key=lambda entry: str(entry["manager"]))
    manager = next((entry["manager"] for entry in entries if "subresource" not in entry), "lab")
    parts = {
        entry["manager"]: _owned(thing["status"], entry["fieldsV1"]["f:status"])
        for entry in entries
        if entry.get("subresource") == "status"
    }
    return {**content(thing), "manager": manager, **({"statusByManager": parts} if parts else {})}


def restore(api: Api, saved: list[Object]) -> Uids:
    """Owners must come first. Every `observedGeneration` is 0, so a status that was not written again can be told."""
    uids: Uids = {}
    for thing in saved:
        ref, body = Ref.of(thing), json.loads(translate(json.dumps(content(thing)), uids))
        former = body["metadata"].pop("uid")
        uids[former] = _apply(api, ref.path, thing["manager"], body)["metadata"]["uid"]
        for manager, part in thing.get("statusByManager", {}).items():
            _apply(api, f"{ref.path}/status", manager, ref.new(status=_unobserved(part)))
    return uids


def translate(text: str, uids: Uids) -> str:
    for former, present in uids.items():
        text = text.replace(former, present)
    return text


def _apply(api: Api, path: str, manager: str, body: Object) -> Object:
    query = f"fieldManager={manager}&force=true&fieldValidation=Strict"
    return dict(api.request("PATCH", f"{path}?{query}", body, {"Content-Type": "application/apply-patch+yaml"}).json())


def _owned(value: Any, fields: Object) -> Any:
    """The part of the value that a `fieldsV1` tree names: members as `f:NAME`, and a list's entries as `k:KEYS`."""
    named = {name[2:]: below for name, below in fields.items() if name != "."}
    if not named:
        return value
    if isinstance(value, dict):
        return {name: _owned(member, named[name]) for name, member in value.items() if name in named}
    return [
        _owned(entry, below)
        for entry in value
        for keys, below in named.items()
        if json.loads(keys).items() <= entry.items()
    ]


def _unobserved(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: 0 if key == "observedGeneration" else _unobserved(member) for key, member in value.items()}
    return [_unobserved(entry) for entry in value] if isinstance(value, list) else value
