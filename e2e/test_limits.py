"""Input past each limit of docs/limits.md is refused with its place and cause, in bounded memory."""

import itertools
import json
import resource

import pytest

from lab import process
from lab.clock import HOUR, MINUTE
from lab.gateway import Gateway
from lab.history import load_ramp, querying, start_at
from lab.objects import billing_item, cost_model, item_ref, price
from lab.operator import BINARY, SANITIZED

MIB = 1 << 20
COMMAND_CAP = 256 * MIB
DAEMON_CAP = 704 * MIB
"""The cap is on writable memory, in which each thread's stack counts whole."""


def refusal(*arguments, feed="true"):
    """What a command says as it fails, with the output of the shell command `feed` as its input."""
    cap = "" if SANITIZED else f"prlimit --data={COMMAND_CAP}"
    done = process.run(["sh", "-c", f'{feed} | {cap} "$@"', "sh", BINARY, *arguments], status=1)
    assert done.stdout == ""
    assert "Sanitizer" not in done.stderr
    return done.stderr


def readers(path, folder):
    return [
        ("render", "-f", path),
        ("import", "-f", path),
        ("preview", "-f", path, "--ledger", folder / "ledger.db"),
        ("import", "--from-cluster", "--kubeconfig", path),
    ]


def test_an_endless_file_or_pipe_is_refused(tmp_path):
    for arguments in readers("/dev/zero", tmp_path):
        assert "/dev/zero: larger than 16 MiB" in refusal(*arguments)
    for arguments in readers("-", tmp_path):
        assert "<stdin>: larger than 16 MiB" in refusal(*arguments, feed="yes '# more'")


def bomb(level):
    return "a0: &a0 {k: v}\n" + "".join(f"a{n}: &a{n} {level.replace('*', f'*a{n - 1}')}\n" for n in range(1, 40))


PAST_A_LIMIT = {
    "brackets": (lambda: "a:\n  " + "[" * 10 * MIB, "2: nested deeper than 100 levels"),
    "indents": (lambda: "".join(f"{' ' * n}a:\n" for n in range(200)), "100: nested deeper than 100 levels"),
    "JSON": (lambda: '{"a":' * MIB + "1" + "}" * MIB, "1: nested deeper than 100 levels"),
    "values": (lambda: "- 1\n" * 2 * MIB, "1000000: more than 1000000 values"),
    "aliases": (lambda: bomb("[*, *, *, *, *, *, *, *, *, *]"), "7: more than 1000000 values"),
    "merges": (lambda: bomb("{l: {<<: *}, r: {<<: *}}"), "18: more than 1000000 values"),
    "long aliases": (lambda: f"- &a {'x' * MIB}\n" + "- *a\n" * 1000, "18: aliases expand to more than 16 MiB"),
}


@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_with_its_line(tmp_path, kind):
    text, cause = PAST_A_LIMIT[kind]
    file = tmp_path / "large.yaml"
    file.write_text(text())

    render, *_, kubeconfig = readers(file, tmp_path)

    assert f"{file}:{cause}" in refusal(*render)
    assert f"{file}:{cause}" in refusal(*kubeconfig)


def test_each_problem_of_a_long_list_has_its_line(tmp_path):
    count = 300_000
    file = tmp_path / "list.yaml"
    file.write_text("kind: List\nitems:\n" + "- name: a\n" * count)

    assert f"{file}:{count + 2}: not a Kubernetes object" in refusal("render", "-f", file)


def test_an_endless_token_file_is_refused(tmp_path, shared_cluster):
    config = shared_cluster.write_kubeconfig(tmp_path / "config", {"tokenFile": "/dev/zero"})

    assert "/dev/zero: larger than 1 MiB" in refusal("import", "--from-cluster", "--kubeconfig", config)


def streaming(opening, parts, status=200):
    """A gateway's action. `parts` is given the request's first moment, and may never end."""

    def action(exchange):
        exchange.begin(status, {"Content-Type": "application/json"})
        exchange.send(opening.encode())
        for part in parts(dict(exchange.asked.parameters).get("start")):
            exchange.send(part.encode())
        exchange.end()

    return action


def endless(text):
    return lambda _: itertools.repeat(text * (MIB // len(text)))


def zeros(ending):
    """Just under 16 MiB of the shortest values."""
    return lambda _: ["0," * 7 * MIB, ending]


def each_series(labels, count=None):
    """`labels` is JSON in which # stands for the number of the series."""

    def parts(moment):
        pieces = f'{{"metric":{{{labels}}},"values":[[{moment},"1"]]}},'.split("#")
        for first in itertools.islice(itertools.count(0, 500), count and count // 500):
            yield "".join(str(number).join(pieces) for number in range(first, first + 500))
        yield '{"metric":{},"values":[]}]}}'

    return parts


MATRIX = '{"status":"success","data":{"resultType":"matrix","result":['
REPLIES = {
    "series": (streaming(MATRIX, each_series('"resource":"#"')), "more than 1000000 resources in one hour"),
    "long names": (streaming(MATRIX, each_series(f'"resource":"#{"x" * 2000}"')), "take more than 384 MiB"),
    "label sets": (
        streaming(MATRIX, each_series(f'"resource":"#","label_a":"#{"x" * 8000}"')),
        "take more than 384 MiB",
    ),
    "name": (streaming(MATRIX, each_series(f'"resource":"{"x" * 2049}"')), 'label "resource" is over 2048 bytes'),
    "price labels": (
        streaming(MATRIX, each_series(f'"resource":"a","label_a":"{"x" * 16384}"')),
        "resource a: it has more than 16 KiB of price labels",
    ),
    "one label": (streaming(MATRIX + '{"metric":{"resource":"', endless("x")), "larger than 16 MiB"),
    "values": (streaming(MATRIX + ']},"more":[', zeros("0]}")), "more than 1000000 values"),
    "depth": (streaming(MATRIX, endless("[")), "nested deeper than 256 levels"),
    "error page": (streaming("<html>", endless("x"), status=500), "larger than 16 MiB (HTTP 500)"),
}


class Flood:
    """An operator under the cap that bills `cards` from Prometheus, and `flood` from what a test makes up."""

    def __init__(self, lab):
        self.lab = lab
        self.hour = load_ramp(lab, 1)
        self.gateway = lab.enter_context(Gateway(lab.prometheus.url))
        moment = self.hour + HOUR + MINUTE
        _, operator = start_at(lab, moment, prometheus_url=self.gateway.url, retry_interval="1h")
        if not SANITIZED:
            resource.prlimit(operator.pid, resource.RLIMIT_DATA, (DAEMON_CAP, DAEMON_CAP))

    def answer(self, action, measuring=True):
        def asks(request):
            asked = dict(request.parameters)
            return "flood" in asked.get("query", "") and (asked["step"] == str(MINUTE)) == measuring

        self.gateway.inject(action, asks)
        self.lab.api.apply(
            billing_item("cards"),
            billing_item("flood", querying("Flood", "flood")),
            cost_model(self.hour, price("cards", 10), price("flood", 60, "Flood")),
        )

    def wait_failed(self, cause):
        def message():
            methods = self.lab.status(item_ref("flood")).get("methods", [{}])
            return [hour.get("message", "") for hour in methods[0].get("hours", []) if hour["phase"] == "Failed"]

        self.lab.operators[0].wait_until(f"to say {cause}", lambda: cause in "".join(message()), patience=120)
        assert "the usage query" in message()[0]
        self.check_cards_alone_are_billed()

    def check_cards_alone_are_billed(self):
        self.lab.wait_method_hour("cards", "Use", self.hour)
        assert self.lab.amounts("item") == {"cards": 10}


@pytest.fixture
def flood(lab):
    return Flood(lab)


@pytest.mark.parametrize("kind", REPLIES)
def test_a_reply_past_a_limit_fails_its_own_hour_and_no_other(flood, kind):
    action, cause = REPLIES[kind]

    flood.answer(action)

    flood.wait_failed(cause)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's build is too slow to read 2 GiB")
def test_an_endless_reply_that_costs_no_memory_ends_too(flood):
    flood.answer(streaming(MATRIX, endless(f'{{"metric":{{}},"values":[],"padding":"{"x" * 100_000}"}},')))

    flood.wait_failed("the reply is larger than 2 GiB")


def test_an_endless_reply_to_a_diagnosis_is_refused(lab, flood):
    flood.answer(streaming(MATRIX, each_series(f'"resource":"#{"x" * 1000}"')), measuring=False)

    lab.wait_status(item_ref("flood"), "the cause", lambda status: "more than 64 MiB" in json.dumps(status))
    flood.check_cards_alone_are_billed()


def test_a_hundred_thousand_resources_with_labels_of_their_own_are_billed(lab, flood):
    labels = ",".join(f'"label_app_kubernetes_io_{name}":"training-job-#"' for name in "abcdefghij")

    flood.answer(streaming(MATRIX, each_series(f'"resource":"{"x" * 100}#","namespace":"team",{labels}', 100_000)))

    lab.operators[0].wait_until("to bill", lambda: "flood/Flood on local" in lab.operators[0].log(), patience=120)
    lab.wait_hour(flood.hour)
    assert lab.amounts("item") == {"cards": 10, "flood": 100_000}


def test_a_query_that_is_too_long_with_its_records_written_out_fails_its_hour(lab, flood):
    records = {"r0": "cards", **{f"r{n}": f"r{n - 1} + r{n - 1}" for n in range(1, 60)}}
    item = billing_item("flood", querying("Flood", "r59"), records=records)

    lab.api.apply(billing_item("cards"), item, cost_model(flood.hour, price("cards", 10), price("flood", 1, "Flood")))

    assert "over 256 KiB" in lab.wait_method_hour("flood", "Flood", flood.hour, "Failed")["message"]
    flood.check_cards_alone_are_billed()


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (streaming('{"items":[{"data":"', endless("x")), "larger than 16 MiB"),
        (streaming('{"items":[{"data":[', zeros("0]}]}")), "more than 1000000 values"),
        (streaming('{"details":[', zeros("0]}"), status=500), "HTTP 500"),
        (streaming('{"items":[', endless("[")), "nested deeper than 256 levels"),
        (streaming("<html>", endless("x"), status=500), "larger than 16 MiB (HTTP 500)"),
    ],
    ids=["object", "values", "values of an error", "depth", "error page"],
)
def test_an_endless_reply_of_the_api_server_is_refused(tmp_path, shared_cluster, action, cause):
    with shared_cluster.gateway() as gateway:
        gateway.inject(action, lambda request: request.path.endswith("/configmaps"))
        config = shared_cluster.kubeconfig_through(gateway, tmp_path, shared_cluster.person_token)

        said = refusal("import", "--from-cluster", "--kubeconfig", config)

    assert "configmaps" in said.lower()
    assert cause in said
