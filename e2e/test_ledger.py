"""A ledger that is lost, stale, full, damaged or shared: billing stops, says why, and loses nothing."""

import resource
import shutil
import subprocess
from decimal import Decimal

import pytest

from lab import ledger
from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.gateway import Gateway, fail
from lab.objects import MODEL, billing_item, cost_model, price
from lab.operator import BINARY, command
from lab.samples import card


class Books:
    """Past hours in which one resource holds 1, 2, 3… cards at 10 each, and an operator that has billed the first."""

    def __init__(self, lab):
        self.lab = lab
        self.first = hours_ago(5)
        lab.prometheus.load(*(card("a").during(self.first + n * HOUR, n + 1) for n in range(4)))
        self.clock = lab.clock_at(self.first + HOUR + MINUTE)
        self.start()
        lab.api.apply(billing_item("cards"), cost_model(self.first, price("cards", 10)))
        self.expect_hours(1)

    def start(self):
        self.operator = self.lab.start_operator(self.clock.environment, retry_interval="1s")

    def end_hours(self, count):
        self.clock.set(self.first + count * HOUR + MINUTE)

    def expect_hours(self, count):
        """Billing works, and has each of these hours once."""
        self.lab.wait_billed_through(self.first + count * HOUR)
        self.lab.wait_condition(MODEL, "Billing")
        expected = {rfc3339(self.first + n * HOUR): 10 * (n + 1) for n in range(count)}
        self.lab.wait_equal("the ledger's hours", lambda: self.lab.amounts("hour"), expected)
        assert len(ledger.history(self.lab.ledger)["revisions"]) == count
        ledger.verify(self.lab.ledger)

    def move_aside(self, name):
        folder = self.lab.folder / name
        folder.mkdir()
        for file in self.lab.folder.glob("ledger.db*"):
            file.rename(folder / file.name)
        return folder

    def put_back(self, folder):
        for file in folder.iterdir():
            file.rename(self.lab.folder / file.name)

    def back_up(self):
        copy = self.lab.folder / "backup.db"
        command("ledger", "backup", "--ledger", self.lab.ledger, copy)
        return copy


@pytest.fixture
def books(lab):
    return Books(lab)


def figures(lab):
    return {key: lab.status(MODEL)[key] for key in ("billedThrough", "hours", "months")}


def unavailable(lab):
    return lab.wait_condition(MODEL, "Billing", False, "LedgerUnavailable")["message"]


def test_a_lost_ledger_stops_billing_until_the_right_one_is_back(lab, books):
    shown = figures(lab)
    books.operator.stop()
    right = books.move_aside("right")
    books.end_hours(3)
    books.start()

    ledger.wait_token(lab, "LedgerBehind")
    lab.stays_equal("the new ledger's lines", lambda: lab.report("name"), [], seconds=1.5)
    assert figures(lab) == shown

    books.operator.stop()
    books.move_aside("empty")
    books.put_back(right)
    books.start()
    books.expect_hours(3)


@pytest.mark.on_newest
def test_the_documented_restore_of_an_older_backup(lab, books):
    backup = books.back_up()
    books.end_hours(3)
    books.expect_hours(3)

    books.operator.stop()
    books.move_aside("damaged")
    shutil.copy(backup, lab.ledger)
    ledger.verify(lab.ledger)
    books.start()
    token = ledger.wait_token(lab, "LedgerBehind")
    assert lab.amounts("hour") == {rfc3339(books.first): 10}

    ledger.accept(lab, token)
    books.expect_hours(3)


def test_a_backup_that_lacks_nothing_needs_no_accepting(lab, books):
    backup = books.back_up()
    books.operator.kill()
    books.move_aside("damaged")
    shutil.copy(backup, lab.ledger)
    books.end_hours(2)

    books.start()

    books.expect_hours(2)


def test_only_the_right_token_accepts_a_ledger_and_only_once(lab, books):
    backup = books.back_up()
    books.end_hours(2)
    books.expect_hours(2)

    def restore():
        books.operator.stop()
        books.move_aside(f"aside-{len(lab.operators)}")
        shutil.copy(backup, lab.ledger)
        books.start()
        return ledger.wait_token(lab, "LedgerBehind")

    token = restore()
    ledger.accept(lab, "true")
    lab.stays_equal("the ledger's hours", lambda: len(lab.report("hour")), 1, seconds=1.5)
    ledger.accept(lab, token)
    books.expect_hours(2)

    assert restore() != token
    assert len(lab.report("hour")) == 1


def test_another_clusters_ledger_is_refused_until_it_is_accepted(lab, books):
    books.operator.stop()
    ledger.execute(lab.ledger, "UPDATE meters SET cluster_uid = 'of-another-cluster'")
    books.end_hours(2)
    books.start()

    token = ledger.wait_token(lab, "LedgerMismatch")
    assert len(lab.report("hour")) == 1

    ledger.accept(lab, token)
    books.expect_hours(2)


@pytest.mark.on_newest
def test_a_file_deleted_under_the_operator_is_noticed(lab, books):
    for file in sorted(lab.folder.glob("ledger.db*"), reverse=True):
        file.unlink()

    token = ledger.wait_token(lab, "LedgerBehind")

    books.end_hours(2)
    lab.stays_equal("the token", lambda: ledger.wait_token(lab, "LedgerBehind"), token, 2)
    ledger.accept(lab, token)
    books.expect_hours(2)


@pytest.mark.on_newest
def test_a_full_disk_is_a_condition_and_loses_nothing(lab, books):
    shown = figures(lab)
    _, hard = unlimited = resource.prlimit(books.operator.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(books.operator.pid, resource.RLIMIT_FSIZE, (4096, hard))
    books.end_hours(3)

    assert str(lab.ledger) in unavailable(lab)
    assert figures(lab) == shown
    assert books.operator.probe("/healthz") == 200

    resource.prlimit(books.operator.pid, resource.RLIMIT_FSIZE, unlimited)
    books.expect_hours(3)


DAMAGE = {
    "not a database": lambda whole: b"some other file\n" * 500,
    "truncated": lambda whole: whole[: len(whole) // 2],
    "overwritten pages": lambda whole: whole[:-16384] + b"\xa5" * 16384,
}


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.on_newest
def test_a_corrupt_file_is_named_and_left_untouched(lab, books, kind):
    backup = books.back_up()
    books.operator.stop()
    damaged = DAMAGE[kind](lab.ledger.read_bytes())
    books.move_aside("whole")
    lab.ledger.write_bytes(damaged)
    books.end_hours(2)
    books.start()

    assert "corrupt" in unavailable(lab)
    assert "corrupt" in command("ledger", "verify", "--ledger", lab.ledger, status=1).stderr
    books.operator.stop()
    assert lab.ledger.read_bytes() == damaged

    books.move_aside("damaged")
    shutil.copy(backup, lab.ledger)
    books.start()
    books.expect_hours(2)


def test_a_newer_schema_is_refused_and_left_untouched(lab, books):
    books.operator.stop()
    ledger.execute(lab.ledger, "UPDATE ledger SET version = version + 1")
    newer = lab.ledger.read_bytes()
    books.end_hours(2)
    books.start()

    assert "upgrade" in unavailable(lab)
    for words in (["report"], ["ledger", "verify"]):
        assert "newer" in command(*words, "--ledger", lab.ledger, status=1).stderr
    books.operator.stop()
    assert lab.ledger.read_bytes() == newer


TAMPERING = {
    "an amount": "UPDATE subtotals SET amount = '1'",
    "the lines": "UPDATE line_blocks SET body = CAST(substr(body, 1, 30) || 'x' || substr(body, 32) AS BLOB)",
    "the lines gone": "DELETE FROM line_blocks",
    "every total to match": "".join(f"UPDATE {t} SET amount = '1';" for t in ("subtotals", "revisions")),
    "who pays": "UPDATE accounts SET namespace = 'other'",
}


@pytest.mark.on_newest
def test_verify_names_the_hour_that_was_tampered_with(lab, books):
    backup, copy = books.back_up(), lab.folder / "tampered.db"
    for what, change in TAMPERING.items():
        shutil.copy(backup, copy)
        ledger.execute(copy, change)

        assert rfc3339(books.first) in command("ledger", "verify", "--ledger", copy, status=1).stderr, what


@pytest.mark.on_newest
def test_a_backup_overwrites_nothing_and_can_go_to_standard_output(lab, books):
    precious, piped = lab.folder / "precious", lab.folder / "piped.db"
    precious.write_text("keep me")
    assert "precious" in command("ledger", "backup", "--ledger", lab.ledger, precious, status=1).stderr
    assert precious.read_text() == "keep me"

    with piped.open("wb") as output:
        subprocess.run([BINARY, "ledger", "backup", "--ledger", lab.ledger, "-"], stdout=output, check=True)

    assert ledger.history(piped) == ledger.history(lab.ledger)
    assert ledger.verify(piped) == ledger.verify(lab.ledger)


@pytest.mark.usefixtures("each_ledger")
def test_backups_taken_while_hours_are_written_are_whole(lab):
    end = hours_ago(0)
    start = end - 96 * HOUR
    lab.prometheus.load(*(card(f"r{n}").between(start, end) for n in range(10)))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(503), lambda request: dict(request.parameters).get("end") == str(end))
    lab.start_operator(prometheus_url=gateway.url, retry_interval="1s")
    lab.api.apply(billing_item("cards"), cost_model(start, price("cards", 1)))
    lab.wait_for("a first query", lambda: any(request.is_measurement for request in gateway.requests))
    copies = []

    def back_up():
        copies.append(lab.folder / f"backup-{len(copies)}.db")
        command("ledger", "backup", "--ledger", lab.ledger, copies[-1])
        gateway.heal()
        return lab.status(MODEL).get("billedThrough", "") >= rfc3339(end)

    lab.wait_for("the last hour", back_up)

    whole = ledger.history(lab.ledger)["lines"]
    for copy in copies:
        ledger.verify(copy)
        lines = ledger.history(copy)["lines"]
        hours = {line["hour"] for line in lines}
        assert lines == [line for line in whole if line["hour"] in hours]
    assert len(ledger.history(copies[0])["lines"]) < len(whole)


@pytest.mark.usefixtures("each_ledger")
@pytest.mark.on_newest
def test_two_operators_on_one_ledger_bill_each_hour_once(lab):
    end = hours_ago(0)
    start = end - 48 * HOUR
    lab.prometheus.load(card("a").between(start, end))
    for operator in [lab.spawn_operator(retry_interval="1s") for _ in range(2)]:
        operator.wait_ready()

    lab.api.apply(billing_item("cards"), cost_model(start, price("cards", 1)))

    lab.wait_billed_through(end)
    assert lab.amounts("name", start, 48) == {"a": 48}
    assert len(ledger.history(lab.ledger, f"--to={rfc3339(end)}")["revisions"]) == 48
    assert not lab.has_logged("billing has stopped")
    ledger.verify(lab.ledger)


@pytest.mark.usefixtures("each_ledger")
def test_operators_of_two_clusters_share_one_ledger(lab, hour):
    lab.prometheus.load(card("a").between(hour, hour + 2 * HOUR))
    for name in ("east", "west"):
        lab.spawn_operator(cluster_name=name, retry_interval="1s")

    clusters = [{"name": "east"}, {"name": "west"}]
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 2), clusters=clusters))

    lab.wait_status(
        MODEL,
        "both clusters' hours",
        lambda s: [Decimal(h.get("amount", 0)) for h in s.get("hours", [])][-2:] == [4, 4],
    )
    assert lab.amounts("cluster", hour, 2) == {"east": 4, "west": 4}
    ledger.verify(lab.ledger)
