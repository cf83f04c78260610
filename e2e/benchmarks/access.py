"""A tenant's first report on a cluster of 5,000 namespaces, over asking about each of them in turn."""

import json
import statistics
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from benchmarks import fleet
from benchmarks.figures import Figure, seconds
from benchmarks.metering import wait_billed
from lab import objects, tenants
from lab.clock import HOUR, hours_ago, rfc3339
from lab.objects import billing_item, cost_model, price
from lab.scenario import Lab
from lab.web import UnixConnection

NAMESPACES, FEW, PROJECTS = 5000, 500, 100
ROUNDS = 3


def one_by_one(lab: Lab) -> float:
    """As release 0.1.0 did: a SubjectAccessReview for each namespace, with libcurl on one connection, niced."""
    review = {"spec": {"token": tenants.account(lab, "tenant")}}
    user = lab.api.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", review).json()["status"]["user"]
    caller = {"user": user.pop("username"), **user}

    def request(number: int) -> str:
        asked = {"verb": "list", "group": "cost.slark.io", "resource": "bills", "namespace": f"team-{number}"}
        spec = {**caller, "resourceAttributes": asked}
        options = [
            ("url", f"{lab.cluster.url}/apis/authorization.k8s.io/v1/subjectaccessreviews"),
            ("cacert", str(lab.cluster.authority.certificate)),
            ("noproxy", "*"),
            ("user-agent", "slark-operator"),  # the API server indents its replies to curl
            ("header", f"Authorization: Bearer {lab.cluster.operator_token}"),
            ("header", "Content-Type: application/json"),
            ("data", json.dumps({"spec": spec})),
        ]
        return "".join(f"{name} = {json.dumps(value)}\n" for name, value in options) + "http1.1\nfail\n"

    config = "next\n".join(map(request, range(NAMESPACES))).encode()
    curl = ["nice", "-n", "10", "curl", "--silent", "--fail-early", "--config", "-"]
    return seconds(lambda: subprocess.run(curl, input=config, stdout=subprocess.DEVNULL, check=True))


def report(connection: HTTPConnection, headers: dict[str, str], hour: int, namespaces: int) -> None:
    connection.timeout = None
    with closing(connection):
        query = urlencode({"by": "namespace", "from": rfc3339(hour), "to": rfc3339(hour + HOUR)})
        connection.request("GET", f"/api/v1/report?{query}", headers=headers)
        assert len(json.load(connection.getresponse())) == namespaces


def reviews(lab: Lab) -> Iterator[Figure]:
    namespaces = (objects.namespace(f"team-{n}", f"project-{n % PROJECTS}") for n in range(NAMESPACES))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lab.api.apply, namespaces))
    hours = {NAMESPACES: hours_ago(2), FEW: hours_ago(1)}
    for charged, hour in hours.items():
        cards = ({"__name__": "cards", "resource": f"{charged}-{n}", "namespace": f"team-{n}"} for n in range(charged))
        fleet.load(lab, ((labels, 1) for labels in cards), hour, hour + HOUR // 2)
    socket = lab.folder / "proxy.sock"
    address = urlsplit(lab.start_operator(proxy_socket=socket).url).netloc
    item = billing_item("cards", objects.method("cards", meter={"step": "5m", "coverage": "vector(1)"}))
    lab.apply_ready(item, cost_model(hours[NAMESPACES], price("cards", 1)))
    wait_billed(lab, hours[FEW] + HOUR)

    # Each request is of a new caller, so that no answer has been kept.
    def by_token(name: str, charged: int) -> float:
        headers = {"Authorization": f"Bearer {tenants.viewer(lab, f'tenant-{name}', 'team-0')}"}
        return seconds(partial(report, HTTPConnection(address), headers, hours[charged], 1))

    def by_proxy(name: str, charged: int) -> float:
        tenants.grant(lab, {"kind": "User", "name": f"sso:{name}"}, "project=project-0")
        headers = {"X-Forwarded-User": name}
        return seconds(partial(report, UnixConnection(socket), headers, hours[charged], charged // PROJECTS))

    cases = [
        ("a token, 500 have charges", by_token, FEW, 0.5),
        ("a token, all have charges", by_token, NAMESPACES, 0.5),
        ("the proxy, 500 have charges", by_proxy, FEW, 0.5),
        ("the proxy, all have charges", by_proxy, NAMESPACES, None),
    ]
    rounds = [
        [*(ask(f"{turn}-{n}", charged) for n, (_, ask, charged, _) in enumerate(cases)), one_by_one(lab)]
        for turn in range(ROUNDS)
    ]
    *times, base = (statistics.median(one[n] for one in rounds) for n in range(len(cases) + 1))
    yield Figure("5,000 reviews, one by one", base, "s")
    for (what, _, _, target), time in zip(cases, times, strict=True):
        yield Figure(f"a first report, over those: {what}", time / base, "x", target)
