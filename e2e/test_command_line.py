"""Exit statuses, where output goes, and flags from the environment."""

import re
import shlex
import signal

import pytest

from lab.objects import billing_item, cost_model, price
from lab.operator import command, flag_words
from lab.process import ROOT, free_address
from lab.samples import card


@pytest.mark.parametrize(
    ("arguments", "word"),
    [([], "render"), (["run"], "--prometheus-url"), (["render"], "-f"), (["report"], "--by")],
)
def test_help_goes_to_stdout(arguments, word):
    done = command(*arguments, "--help")

    assert word in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("name", "lack"),
    [
        ("render", ""),
        *((name, "no cluster to connect to") for name in ("run", "import", "doctor")),
        *((name, "ledger.db") for name in ("report", "ledger", "ledger verify", "ledger backup", "ledger copy")),
        ("preview", "costmodel.yaml"),
    ],
)
def test_the_example_in_the_help_lacks_only_the_users_own_things(name, lack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "manifests").symlink_to(ROOT / "manifests")
    example = command(*name.split(), "--help").stdout.partition("Example:\n  slark-operator ")[2].splitlines()[0]
    on_loopback = re.sub(r"://[^/ ]+", f"://{free_address()}", example.partition(" > ")[0])

    assert example.startswith(name)
    assert lack in command(*shlex.split(on_loopback), status=1 if lack else 0).stderr


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        ([], "render"),
        (["rnu"], "rnu"),
        (["render"], "-f"),
        (["run", "--settle-dealy=5m"], "--settle-dealy"),
        (["run", "--settle-delay=soon"], "soon"),
        (["run", "--slark=perhaps"], "perhaps"),
        (["report", "--ledger"], "--ledger"),
        (["report", "--ledger=absent.db", "--by=colour"], "colour"),
        (["report", "--ledger=absent.db", "--from=yesterday"], "yesterday"),
        (["report", "--ledger=absent.db", "-o", "xml"], "xml"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_usage_exits_2_and_names_the_culprit(arguments, culprit):
    done = command(*arguments, status=2)

    assert culprit in done.stderr
    assert done.stdout == ""


def run_failing(lab, **flags):
    flags = {**lab.default_flags(), "listen": free_address(), **flags}
    return command("run", *flag_words(flags), status=1).stderr


def test_run_exits_1_on_a_kubeconfig_that_is_missing(lab):
    assert "missing" in run_failing(lab, kubeconfig=lab.folder / "missing").replace(str(lab.folder), "")


def test_run_exits_1_and_says_what_to_do_without_any_credentials(lab):
    assert "kubeconfig" in run_failing(lab, kubeconfig=None)


def test_run_exits_1_when_its_port_is_taken(lab):
    taken = lab.prometheus.url.removeprefix("http://")

    assert taken in run_failing(lab, listen=taken)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_a_signal_ends_run_with_status_0(lab, number):
    operator = lab.start_operator()
    lab.apply_ready(billing_item("cards"))

    assert operator.stop(number) == 0


def test_a_variable_stands_in_for_a_flag_and_the_flag_beats_it(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    environment = {"SLARK_OPERATOR_LEDGER": str(lab.ledger), "SLARK_OPERATOR_CLUSTER_NAME": "by-variable"}
    lab.start_operator(environment, ledger=None, cluster_name="by-flag")
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))

    lab.wait_hour(hour)
    assert lab.amounts("cluster") == {"by-flag": 1}
