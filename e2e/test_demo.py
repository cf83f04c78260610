"""`make demo`, which starts a control plane of its own."""

import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

from lab.operator import BINARY
from lab.process import ROOT, Process, run

DEMO = [sys.executable, ROOT / "e2e/demo.py"]


def processes_using(folder):
    found = []
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if bytes(folder) in (words := command_line.read_bytes()):
                found.append(words)
    return found


def test_it_prints_a_correct_bill_and_leaves_nothing_behind(tmp_path):
    done = run(DEMO, environment={"OPERATOR": str(BINARY), "TMPDIR": str(tmp_path)})

    assert "Every amount equals the demo's own arithmetic" in done.stdout
    assert re.search(
        r"slark-operator init .*modelName: \[.Ascend310P.*BillingItems hami, cpu, memory", done.stdout, re.DOTALL
    )
    assert "BillingItem hami" in done.stdout
    for row in (r"models +cpu +\d", r"platform +hami +\d", r"search +Deployment/rank +\d", r"__idle__ +Ascend310P"):
        assert re.search(row, done.stdout)
    assert re.search(r"ok +capacity .*ok +allowlist .*ok +dimensions ", done.stdout, re.DOTALL)
    assert re.search(r"east-000002 .* vision .*TOTAL +(- +)+30.16 +USD", done.stdout, re.DOTALL)
    assert "BROKEN" not in done.stdout
    assert "never applies" not in done.stdout
    assert processes_using(tmp_path) == []
    assert list(tmp_path.iterdir()) == []


def test_an_interrupt_leaves_nothing_behind(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    demo = Process(DEMO, tmp_path / "demo.log", {"OPERATOR": str(BINARY), "TMPDIR": str(scratch)})
    demo.wait_until("to start its servers", lambda: any(b"kube-apiserver" in p for p in processes_using(scratch)))

    assert demo.stop(signal.SIGINT) == 128 + signal.SIGINT
    assert "Traceback" not in demo.log()
    assert processes_using(scratch) == []
    assert list(scratch.iterdir()) == []
