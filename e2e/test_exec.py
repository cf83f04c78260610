"""Commands in the operator's container, as `kubectl exec` starts them: in its process namespace, with its variables."""

import json
import os
import re
from decimal import Decimal
from pathlib import Path

import pytest

from catalog_cases import card, exported, vgpu
from lab import objects
from lab.api import Ref
from lab.clock import HOUR
from lab.exporters import shifted
from lab.gateway import Gateway
from lab.operator import BINARY, flag_words
from lab.process import Process, free_address, run

AS_ROOT = os.getuid() == 0
CONTAINER = ["unshare", *([] if AS_ROOT else ["--map-root-user"]), "--pid", "--kill-child", "--mount-proc"]


def test_commands_take_the_running_operators_flags_unless_they_are_given_others(lab, hour):
    if (attempt := run([*CONTAINER, "true"], status=None)).returncode:
        pytest.skip(f"a process namespace is not permitted here: {attempt.stderr.strip()}")
    lab.prometheus.load(*shifted([card("GPU-1"), *vgpu(exported("a", "p"), "GPU-1", 20, 0)], hour))
    (token := lab.folder / "token").write_text("secret")
    guarded = lab.enter_context(Gateway(lab.prometheus.url, demands={"authorization": "Bearer secret", "tenant": "t"}))
    other = lab.enter_context(Gateway(lab.prometheus.url))
    flags = {
        **lab.default_flags(),
        "listen": free_address(),
        "prometheus_url": guarded.url,
        "prometheus_token_file": token,
        "slark": "false",
    }
    variables = {
        "SLARK_OPERATOR_LEDGER": str(lab.folder / "overruled.db"),
        "SLARK_OPERATOR_PROMETHEUS_HEADER": "Tenant=t",
    }
    program = lab.folder / "slark-operator"
    program.symlink_to(BINARY)
    pod = Process(
        [*CONTAINER, program, "run", *flag_words(flags), "--issuer", "Platform"], lab.folder / "pod.log", variables
    )
    lab.callback(pod.kill)
    pod.wait_until("to start", lambda: "listening" in pod.log())
    first = Path(f"/proc/{pod.pid}/task/{pod.pid}/children").read_text().strip()
    enter = [
        "nsenter",
        f"--target={first}",
        *([] if AS_ROOT else ["--user", "--preserve-credentials"]),
        "--pid",
        "--mount",
    ]

    def inside(*words, status=0):
        return run([*enter, program, *words], environment=variables, status=status)

    model, item = objects.parse(inside("init").stdout)
    model["spec"].update(invoicing={"by": "namespace"}, prices=[objects.price("hami", 2, "MemoryAllocation")])
    lab.api.apply(item, model)
    lab.wait_billed_through(hour + HOUR, Ref.of(model))

    rows = json.loads(inside("report", "--by", "namespace", "-o", "json").stdout)
    assert [(row["namespace"], Decimal(row["amount"])) for row in rows] == [("a", 40)]
    lab.wait_for("a draft from the operator's issuer", lambda: "Platform" in inside("invoice", "-o", "html").stdout)
    assert "Platform" not in inside("invoice", "-o", "html", "--issuer=Other").stdout
    assert inside("ledger", "verify").stdout.startswith("ok")
    asked = len(guarded.requests)
    diagnosis = inside("doctor", status=None).stdout
    assert "BillingItem hami" in diagnosis
    assert "--prometheus-url" not in diagnosis
    assert not re.search(r"\b401\b", diagnosis)
    assert len(guarded.requests) > asked

    inside("init", "--prometheus-url", other.url)
    assert other.requests
    assert not any({"authorization", "tenant"} & request.headers.keys() for request in other.requests)
