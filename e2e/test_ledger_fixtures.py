"""A ledger of every schema version still gives the bills that it gave. make_ledger_fixture.py adds the next."""

import json
from pathlib import Path

import pytest

from lab import ledger
from lab.objects import billing_item, cost_model, price
from lab.samples import Series

FIXTURES = Path(__file__).with_name("fixtures")
VERSIONS = [1]


def load(version, file):
    """Returns the history that it should give."""
    ledger.execute(file, (FIXTURES / f"ledger-v{version}.sql").read_text())
    return json.loads((FIXTURES / f"ledger-v{version}.json").read_text())


def test_the_newest_fixture_is_read_as_it_is(tmp_path):
    file = tmp_path / "ledger.db"
    expected = load(VERSIONS[-1], file)

    assert ledger.verify(file) == "ok: 5 hours, 5 revisions, 10 lines\n"
    assert ledger.history(file) == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_an_operator_bills_on_and_keeps_the_history(lab, hour, version):
    expected = load(version, lab.ledger)
    lab.prometheus.load(Series("disks", resource="d", namespace="team").during(hour))
    lab.start_operator()
    lab.api.apply(billing_item("disks"), cost_model(hour, price("disks", 7)))

    ledger.accept(lab, ledger.wait_token(lab, "LedgerMismatch"))

    lab.wait_hour(hour)
    assert lab.amounts("item", hour) == {"disks": 7}
    assert ledger.history(lab.ledger, "--where=item=cards") == expected
    ledger.verify(lab.ledger)
