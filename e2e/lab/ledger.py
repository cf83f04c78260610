"""What a ledger file holds, as the operator's commands tell it, and accepting one that it has refused."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from lab.objects import MODEL
from lab.operator import command, report_rows
from lab.scenario import Lab

BACK_ENDS = ("sqlite", "postgresql")
ACCEPT_ANNOTATION = "cost.slark.io/accept-ledger"


def history(ledger: Path | str, *flags: str) -> dict[str, list[dict[str, str]]]:
    """Every revision and all their lines, without the time at which each was recorded."""

    def rows(*view: str) -> list[dict[str, str]]:
        found = report_rows(ledger, *view, *flags)
        return [{column: value for column, value in row.items() if column != "recorded"} for row in found]

    return {"revisions": rows("--revisions"), "lines": rows("--revisions", "--lines")}


def verify(ledger: Path | str) -> str:
    return command("ledger", "verify", "--ledger", ledger).stdout


def execute(ledger: Path, script: str) -> None:
    """Runs SQL behind the operator's back."""
    with closing(sqlite3.connect(ledger)) as database:
        database.executescript(script)


def select(ledger: Path, sql: str, *arguments: object) -> list[tuple[Any, ...]]:
    """For what no command tells, such as an hour's tries."""
    with closing(sqlite3.connect(f"file:{ledger}?mode=ro", uri=True)) as database:
        return database.execute(sql, arguments).fetchall()


def wait_token(lab: Lab, reason: str) -> str:
    """Waits until billing has stopped for the reason, and returns the token that would let it go on."""
    message = lab.wait_condition(MODEL, "Billing", False, reason)["message"]
    found = re.search(rf"{ACCEPT_ANNOTATION}=(\w+)", message)
    assert found, message
    return found[1]


def accept(lab: Lab, token: str) -> None:
    lab.cluster.kubectl("annotate", "--overwrite", "costmodel", MODEL.name, f"{ACCEPT_ANNOTATION}={token}")
