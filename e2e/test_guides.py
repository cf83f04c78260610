"""The guides, in their order, on one cluster that has nothing of the operator's."""

import csv
import json
from contextlib import closing
from decimal import Decimal

from lab import hami, objects
from lab.api import Ref
from lab.clock import DAY, HOUR, MINUTE, rfc3339
from lab.invoices import first_hour, month
from lab.process import ROOT
from lab.reader import GUIDES, Reader, blocks
from lab.web import UnixConnection

START = first_hour(12) - DAY
NOON = first_hour(12) + 12 * HOUR
END = NOON + 3 * HOUR
ALWAYS = (END - START) // MINUTE
JOBS = [
    hami.Job("vision", "chat-5d8f", hami.A100, 40, START, ALWAYS, "Deployment/chat", cores=4),
    hami.Job("vision", "notebook-0", hami.A100, 20, START + 18 * HOUR + 15 * MINUTE, 345, "StatefulSet/notebook"),
    hami.Job("speech", "transcribe-7c4b", hami.T4, 8, START, ALWAYS, "Deployment/transcribe", cores=2),
    hami.Job("search", "rank-66f9", hami.T4, 4, START, ALWAYS, "Deployment/rank", cores=2),
]
ORDER = ["first-bill", "charge-by-team", "close-a-month", "answer-a-dispute", "set-a-budget", "let-people-sign-in"]


def ask(socket, group, path):
    """As the sign-in proxy does for a member of the group."""
    with closing(UnixConnection(socket)) as connection:
        connection.request("GET", f"/api/v1/{path}", headers={"X-Forwarded-User": "a", "X-Forwarded-Groups": group})
        return json.load(connection.getresponse())


def total(file, column):
    rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    return sum(Decimal(row[column]) for row in rows)


def test_each_command_prints_what_its_guide_shows(first_day):
    assert {page.stem for page in GUIDES.iterdir()} == set(ORDER)
    lab = first_day
    lab.api.apply(*(objects.namespace(name) for name in hami.PROJECTS))
    lab.prometheus.load(*hami.exported(JOBS, START, END), *hami.listed(JOBS, START, END))
    clock = lab.clock_at(NOON + 10 * MINUTE)
    reader = Reader(lab, clock, {"CLIENT_SECRET": "secret"})

    for guide in ORDER:
        reader.follow(guide)

    assert total(reader.folder / "focus.csv", "BilledCost") == total(reader.folder / "invoices.csv", "amount") > 0
    # The fixed rules have ended by this hour, so it has its teams from the labels.
    clock.set(NOON + 2 * HOUR + 10 * MINUTE)
    lab.wait_billed_through(NOON + 2 * HOUR, Ref("CostModel", "main"))
    socket, report = reader.flags["proxy_socket"], f"report?by=dim:team&from={rfc3339(NOON + HOUR)}"
    for group, teams in {"finance": ["product", "research"], "research-leads": ["research"], "staff": []}.items():
        assert [row["dim:team"] for row in ask(socket, group, report)] == teams
        assert [invoice["payer"] for invoice in ask(socket, group, f"invoices?month={month(11)}")] == teams
    assert len(ask(socket, "research-leads", "budgets")) == 1


def test_the_readme_has_the_commands_of_the_first_guide():
    def commands(page):
        lines = (line for language, text in blocks(page) if language == "sh" for line in text.splitlines())
        return {line.partition(" # ")[0].strip() for line in lines if line.startswith(("helm", "kubectl", "operator"))}

    assert len(commands(ROOT / "README.md")) >= 4
    assert commands(ROOT / "README.md") <= commands(GUIDES / "first-bill.md")
