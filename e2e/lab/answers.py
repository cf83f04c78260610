"""What commands and routes answer, and whether an answer still says what an earlier release's said.

A later release may add columns, keys, conditions and words. It may not change or drop any, nor add or drop a row.
"""

import csv
import http.client
import io
import json
import shlex
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from lab.api import Object
from lab.clock import Clock
from lab.operator import Operator, command
from lab.wait import PATIENCE

_HEADERS = ("Content-Type", "X-Incomplete-Hours", "X-Billed-Until", "X-Next-Offset", "Link")
_BYTE_ORDER_MARK = "\ufeff"


def of_command(line: str, ledger: Path | str, folder: Path, clock: Clock) -> Object:
    """A word of `line` that ends in .yaml names a file in `folder`."""
    words = [str(folder / word) if word.endswith(".yaml") else word for word in shlex.split(line)]
    done = command(*words, "--ledger", ledger, environment=clock.environment)
    return {**_body(done.stdout), "stderr": done.stderr}


def of_route(line: str, operator: Operator, tokens: dict[str, str]) -> Object:
    """`line` is a caller, who is a key of `tokens`, and a path."""
    caller, path = line.split()
    with closing(http.client.HTTPConnection(operator.url.removeprefix("http://"), timeout=PATIENCE)) as connection:
        connection.request("GET", path, headers={"Authorization": f"Bearer {tokens[caller]}"})
        reply = connection.getresponse()
        headers = {name: reply.headers[name] for name in _HEADERS if name in reply.headers}
        return {"status": reply.status, "headers": headers, **_body(reply.read().decode().replace("\r\n", "\n"))}


def _body(text: str) -> Object:
    """Under a key that tells how to compare it."""
    if text.startswith(_BYTE_ORDER_MARK):
        return {"csv": text.removeprefix(_BYTE_ORDER_MARK)}
    return {"json": json.loads(text)} if text.startswith(("[", "{")) else {"text": text}


def differences(released: Any, present: Any, path: str = "") -> Iterator[str]:
    """Each place where `present` does not say what `released` does."""
    if isinstance(released, dict) and isinstance(present, dict):
        for key, value in released.items():
            if key not in present:
                yield f"{path}/{key}: is gone"
            elif key in ("text", "stderr"):
                yield from _text_differences(value, present[key], f"{path}/{key}")
            else:
                yield from differences(_parsed(key, value), _parsed(key, present[key]), f"{path}/{key}")
    elif isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        for index, (old, new) in enumerate(zip(released, present, strict=True)):
            yield from differences(old, new, f"{path}/{index}")
    elif path.endswith(("/ListCost", "/ContractedCost")):
        # 0.1.0 rounded these, which FOCUS does not allow.
        if Decimal(released) != round(Decimal(present), 6):
            yield f"{path}: was {released!r}, is {present!r}"
    elif released != present:
        yield f"{path}: was {released!r}, is {present!r}"


def _parsed(key: str, value: Any) -> Any:
    if key == "csv":
        return list(csv.DictReader(io.StringIO(value)))
    return {condition["type"]: condition for condition in value} if key == "conditions" else value


def _text_differences(released: str, present: str, path: str) -> Iterator[str]:
    """Each line must still have its words, in their order."""
    old_lines, new_lines = released.splitlines(), present.splitlines()
    if len(old_lines) != len(new_lines):
        yield f"{path}: was\n{released}is\n{present}"
        return
    for old, new in zip(old_lines, new_lines, strict=True):
        remaining = (word.rstrip(",") for word in new.split())
        if not all(word.rstrip(",") in remaining for word in old.split()):
            yield f"{path}: was {old!r}, is {new!r}"
