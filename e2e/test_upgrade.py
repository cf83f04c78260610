"""The present operator takes over what each release left. make_release_fixtures.py adds a release."""

from decimal import Decimal

import pytest

from lab import answers, history, ledger, release
from lab.api import Ref
from lab.clock import HOUR, MINUTE, Clock, rfc3339
from lab.cluster import OPERATOR_USER
from lab.objects import MODEL, billing_item, cost_model, price
from lab.operator import command
from lab.release import COMPLETED_LATE, CORRECTED, LEFT_AT, NEXT, OPEN, PARTIAL, SETTLING, Release
from lab.samples import Series
from lab.slark import AGENT, SERVER

pytestmark = pytest.mark.parametrize("left", Release.every(), ids=str)

WHOLE_HISTORY = ("report --revisions -o csv", "report --revisions --lines -o csv")

AN_HOUR_ON_THE_OLD_TERMS = {
    "vision/MemoryAllocation": 48 * Decimal("0.05"),  # by the card's model
    "speech/MemoryAllocation": 12 * Decimal("0.01"),  # by the project
    "search/MemoryAllocation": 7 * Decimal("0.03"),  # with no override
    "/ProjectQuota": 64 * Decimal("0.001"),
    "chat/Input": 3 * Decimal("0.4"),  # by the namespace
}


def assert_same(released, present):
    found = list(answers.differences(released, present))
    assert not found, "\n".join(found)


def assert_same_commands(left, location, clock, only=None):
    released = {line: answer for line, answer in left.answers("commands.yaml").items() if not only or line in only}
    assert_same(released, {line: answers.of_command(line, location, left.folder, clock) for line in released})


def statuses(lab, *kinds):
    return {str(Ref.of(thing)): thing["status"] for kind in kinds for thing in lab.api.find(kind)}


def as_observed(value):
    """What an operator should make of a restored status. It may word a message anew."""
    if isinstance(value, dict):
        keys = value.keys() - {"message", "lastTransitionTime"}
        return {key: 1 if key == "observedGeneration" else as_observed(value[key]) for key in keys}
    return [as_observed(entry) for entry in value] if isinstance(value, list) else value


def written(lab, *resources):
    """The names in the operator's writes, even those that changed nothing."""
    writes = (request for request in lab.cluster.audit.writes() if request.user == OPERATOR_USER)
    return {request.name for request in writes if request.resource.partition("/")[0] in resources}


def assert_late_data_keeps_its_terms(lab, clock):
    """The release left the prices at twice those of its hours. They now become ten times those."""
    finished = ("--to", rfc3339(PARTIAL))
    before, corrections = ledger.history(lab.ledger, *finished), lab.status(MODEL)["corrections"]

    lab.prometheus.load(*release.usage(), after=release.OUTAGE[0], until=release.OUTAGE[1])
    lab.prometheus.load(*release.usage(), after=LEFT_AT)
    lab.api.patch(MODEL, {"spec": {"prices": release.scaled(lab.api.get(MODEL)["spec"]["prices"], "5")}})
    lab.wait_hour(PARTIAL)
    clock.set(NEXT + HOUR + (release.SETTLE_MINUTES + 1) * MINUTE)
    lab.wait_billed_through(NEXT + HOUR)

    factors = {CORRECTED: Decimal("0.5"), COMPLETED_LATE: 1, PARTIAL: 1, SETTLING: 1, OPEN: 1, NEXT: 10}
    for hour, factor in factors.items():
        lab.wait_hour(hour)
        expected = {line: amount * factor for line, amount in AN_HOUR_ON_THE_OLD_TERMS.items()}
        assert lab.amounts("namespace,method", hour) == expected, rfc3339(hour)
    assert {row["reason"] for row in history.revisions(lab, PARTIAL)} == {"first measurement", "late data"}
    assert ledger.history(lab.ledger, *finished) == before
    assert lab.status(MODEL)["corrections"] == corrections
    ledger.verify(lab.ledger)

    bill = Ref("Bill", "gpu-2025-04", "vision")
    owed = (
        sum(factors[hour] for hour in (PARTIAL, SETTLING, OPEN, NEXT))
        * AN_HOUR_ON_THE_OLD_TERMS["vision/MemoryAllocation"]
    )
    lab.wait_equal("April's Bill", lambda: Decimal(lab.status(bill)["amount"]), owed)


@pytest.mark.parametrize("back_end", ["sqlite", "postgresql"])
def test_an_upgrade_changes_nothing_and_bills_on(request, lab, left, back_end):
    # Its pods are older than the ConfigMaps, so only the state that the release kept says that they have read those.
    slark = lab.start_slark()
    pods = slark.ready_pods(AGENT) | slark.ready_pods(SERVER)
    uids = left.restore_objects(lab)
    if back_end == "sqlite":
        left.restore_sqlite(lab.ledger, uids)
    else:
        lab.ledger = left.restore_postgresql(request.getfixturevalue("postgresql"), uids)
    release.load_usage_seen(lab)
    tokens = release.callers(lab)
    generated = [Ref.of(thing) for thing in left.saved("generated.yaml") if thing["kind"] != "Bill"]
    objects = {ref: lab.api.get(ref) for ref in generated}
    shown, bills = as_observed(statuses(lab, "BillingItem", "CostModel")), statuses(lab, "Bill")

    clock = lab.clock_at(LEFT_AT)
    operator = release.start_operator(lab, clock)

    def changed_statuses():
        return list(answers.differences(shown, statuses(lab, "BillingItem", "CostModel")))

    lab.wait_equal("the changes to statuses", changed_statuses, [])
    assert_same_commands(left, lab.ledger, clock)
    routes = left.answers("routes.yaml")
    assert_same(routes, {line: answers.of_route(line, operator, tokens) for line in routes})
    present_bills = statuses(lab, "Bill")
    assert present_bills.keys() == bills.keys()
    assert_same(bills, present_bills)
    # Only a new field is a reason to write a Bill.
    bills_have_grown = present_bills != bills
    assert bills_have_grown or not written(lab, "bills")

    assert_late_data_keeps_its_terms(lab, clock)

    march = {name: status for name, status in bills.items() if status["month"] == "2025-03"}
    assert_same(march, statuses(lab, "Bill"))
    assert bills_have_grown or written(lab, "bills") == {"gpu-2025-04"}
    assert written(lab, "prometheusrules", "configmaps", "pods") == set()
    assert {ref: lab.api.get(ref) for ref in generated} == objects
    assert slark.ready_pods(AGENT) | slark.ready_pods(SERVER) == pods
    assert "billing has stopped" not in operator.log()


def test_render_prints_the_same_objects(left):
    assert left.render_again() == left.rendered()


@pytest.mark.parametrize("form", ["sqlite", "backup", "postgresql"])
def test_commands_read_a_ledger_that_no_new_operator_has_opened(tmp_path, postgresql, left, form):
    if form == "postgresql":
        source, copy = left.restore_postgresql(postgresql, {}), tmp_path / "copy.db"
    else:
        source = left.restore_sqlite(tmp_path / "ledger.db", {}, "WAL" if form == "sqlite" else "DELETE")
        copy = postgresql.new_ledger()

    def stored():
        if form == "postgresql":
            return postgresql.execute(source, "SELECT schema_to_xml_and_xmlschema('public', true, false, '')")
        log = source.with_name(f"{source.name}-wal")
        return source.read_bytes(), log.read_bytes() if log.exists() else b""

    before, backup = stored(), tmp_path / "backup.db"
    clock = Clock(tmp_path / "clock", LEFT_AT)

    command("ledger", "backup", "--ledger", source, backup)
    command("ledger", "copy", "--ledger", source, copy)

    assert_same_commands(left, source, clock)
    for location in (backup, copy):
        assert_same_commands(left, location, clock, only=("ledger verify", *WHOLE_HISTORY))
    assert stored() == before


def test_a_rebuilt_cluster_accepts_the_ledger_bills_on_and_keeps_the_history(lab, hour, left):
    left.restore_sqlite(lab.ledger, {})
    lab.prometheus.load(Series("disks", resource="d", namespace="team").during(hour))
    lab.start_operator()
    lab.api.apply(billing_item("disks"), cost_model(hour, price("disks", 7)))

    ledger.accept(lab, ledger.wait_token(lab, "LedgerMismatch"))

    lab.wait_hour(hour)
    assert lab.amounts("item", hour) == {"disks": 7}
    for line in WHOLE_HISTORY:
        present = answers.of_command(f"{line} --to {rfc3339(NEXT)}", lab.ledger, left.folder, lab.clock_at(LEFT_AT))
        assert_same({"csv": left.answers("commands.yaml")[line]["csv"]}, present)
    ledger.verify(lab.ledger)
