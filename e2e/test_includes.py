"""The check of `make lint` that keeps the includes between folders running one way."""

import pytest

from lab.process import ROOT, run

SOUND = {"pkg/base": "base/a.h", "operator/api": "base/a.h", "operator/meter": "api/a.h", "operator/cli": "meter/a.h"}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({}, ""),
        ({"operator/api": "cli/a.h"}, "operator/meter"),
        ({"pkg/json": "api/a.h"}, "pkg/json/a.h:1: pkg/ may not include operator/api/a.h"),
        ({"operator/api": "../cli/a.h"}, 'operator/api/a.h:1: write "../cli/a.h" as'),
    ],
)
def test_includes_run_one_way(tmp_path, change, complaint):
    for folder, header in {**SOUND, **change}.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.h").write_text(f'#include "{header}"\n')

    done = run([ROOT / "scripts/check-includes.sh", tmp_path], status=1 if complaint else 0)

    assert complaint in done.stderr
