"""The check of `make lint` that keeps the includes between folders and modules running one way."""

import pytest

from lab.process import ROOT, run

SOUND = {
    "pkg/base/a.c": "base/a.h",
    "operator/api/a.h": "base/a.h",
    "operator/billing/meter/a.h": "api/a.h",
    "operator/billing/hours/a.h": "billing/meter/a.h",
    "operator/cli/a.c": "cli/b.h",
}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({}, ""),
        ({"operator/api/b.c": "billing/price/a.h"}, "operator/billing/**"),
        ({"operator/billing/meter/b.c": "billing/hours/b.h"}, "operator/billing/hours/"),
        ({"operator/cli/b.h": "cli/a.h"}, "operator/cli/b"),
        ({"operator/api/a_test.c": "billing/meter/a.h"}, ""),
        ({"pkg/json/a.h": "api/a.h"}, "pkg/json/a.h:1: pkg/ may not include operator/api/a.h"),
        ({"operator/api/a.h": "../cli/a.h"}, 'operator/api/a.h:1: write "../cli/a.h" as'),
    ],
)
def test_includes_run_one_way(tmp_path, change, complaint):
    for file, header in {**SOUND, **change}.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(f'#include "{header}"\n')

    done = run([ROOT / "scripts/check-includes.sh", tmp_path], status=1 if complaint else 0)

    assert complaint in done.stderr
