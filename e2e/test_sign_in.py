"""Single sign-on as the chart sets it up: the real oauth2-proxy with the chart's arguments, before the operator."""

import http.client
import http.cookiejar
import io
import json
import secrets
import ssl
import urllib.request
import urllib.response

import pytest

from lab import objects, tenants
from lab.api import Ref
from lab.browser import Browser, absence
from lab.chart import Pod, chart, only, pod_of, template
from lab.cluster import Cluster
from lab.issuer import CLIENT_ID, CLIENT_SECRET, Issuer
from lab.objects import OPERATOR_NAMESPACE, billing_item, cost_model, price
from lab.process import Process, free_address
from lab.samples import card
from lab.scenario import Lab
from lab.web import fetch

SIGN_IN = {
    "enabled": True,
    "url": "https://costs.example",
    "issuer": "https://id.example",
    "clientID": "c",
    "secret": "s",
}

ADA = {"sub": "1", "email": "ada@example.com", "email_verified": True, "groups": ["staff", "vision-leads"]}
BOB = {"sub": "2", "email": "bob@example.com", "email_verified": True}
CHIEF = {"sub": "3", "email": "chief@example.com", "email_verified": True, "groups": ["finance"]}

FORGED = {
    spelling: value
    for name, value in {
        "X-Forwarded-User": CHIEF["email"],
        "X-Forwarded-Email": CHIEF["email"],
        "X-Forwarded-Preferred-Username": CHIEF["email"],
        "X-Forwarded-Groups": "finance",
        "X-Auth-Request-User": CHIEF["email"],
        "X-Auth-Request-Groups": "finance",
    }.items()
    for spelling in (name, name.replace("-", "_"))
}


class Site:
    """The chart's pod. Its certificate, if it has one, is from the issuer's authority."""

    def __init__(self, lab, issuer, mode, tls):
        self.address, self.tls = free_address(), tls
        self.url = f"https://{self.address}"
        self.trust = ssl.create_default_context(cafile=issuer.authority.certificate)
        pair, scheme = issuer.authority.server("web"), "https" if tls else "http"
        stated = {"mode": mode, "url": self.url, "issuer": issuer.url, "clientID": CLIENT_ID, "caSecret": "authority"}
        things = chart(
            signIn=SIGN_IN | stated | {"extraArgs": ["--cookie-refresh=1s"]}, tls={"secret": "web" if tls else ""}
        )
        mounted = {
            "s": {"client-secret": CLIENT_SECRET, "cookie-secret": secrets.token_hex(16)},
            "authority": {"ca.crt": issuer.authority.certificate.read_text()},
            "web": {"tls.crt": pair.certificate.read_text(), "tls.key": pair.key.read_text()},
        }
        pod = Pod(lab, pod_of(things), mounted)
        self.operator = pod.spawn_operator()
        port = self.operator.url.removeprefix("http://")
        self.port_url = f"{scheme}://{port}"
        self.operator.wait_until("to be ready", lambda: fetch(f"{self.port_url}/readyz", tls=self.trust).ok)

        arguments = pod.arguments("sign-in", {"127.0.0.1:8080": port, "=:4180": f"={self.address}"})
        proxy = Process(
            ["oauth2-proxy", *arguments], lab.folder / f"{scheme}-proxy.log", pod.secret_variables("sign-in")
        )
        lab.callback(proxy.kill)
        for kind in ("livenessProbe", "readinessProbe"):
            probe = pod_of(things)["containers"][1][kind]["httpGet"]
            url = f"{probe['scheme'].lower()}://{self.address}{probe['path']}"
            proxy.wait_until(f"to pass its {kind}", lambda url=url: fetch(url, tls=self.trust).ok)


class Jar(http.cookiejar.CookieJar):
    """Takes a reply's cookies in order, as browsers do. The standard jar takes deletions first."""

    def extract_cookies(self, response, request):
        for cookie in response.headers.get_all("Set-Cookie", []):
            headers = http.client.HTTPMessage()
            headers["Set-Cookie"] = cookie
            super().extract_cookies(urllib.response.addinfourl(io.BytesIO(), headers, request.full_url), request)


class Visitor(urllib.request.HTTPSHandler):
    """Keeps cookies and follows redirects. Before a site without TLS, it is also the Ingress that ends TLS."""

    def __init__(self, site):
        super().__init__()
        self.site = site
        self.opener = urllib.request.build_opener(
            self, urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(Jar())
        )

    def https_open(self, request):
        if request.host == self.site.address and not self.site.tls:
            return self.do_open(http.client.HTTPConnection, request)
        return self.do_open(http.client.HTTPSConnection, request, context=self.site.trust)

    def get(self, path, headers=None):
        """The text, or the status of a refusal."""
        try:
            with self.opener.open(
                urllib.request.Request(self.site.url + path, headers=headers or {}), timeout=30
            ) as reply:
                return reply.read().decode()
        except urllib.error.HTTPError as refusal:
            refusal.close()
            return refusal.code

    def sees(self, headers=None):
        """The caller's name and the amount of each project, or the status of a refusal."""
        caller, rows = (self.get(f"/api/v1/{path}", headers) for path in ("whoami", "report?by=project&format=json"))
        if isinstance(rows, int):
            return rows
        return json.loads(caller)["user"], {row["project"]: float(row["amount"]) for row in json.loads(rows)}


def wait_refresh_due(lab, issuer, site):
    """Every earlier session is due once a new one has been refreshed. The reply to its sign-out then sets a new cookie
    before it deletes it."""
    later = Visitor(site)
    later.get("/oauth2/start")
    before = issuer.refreshes
    lab.wait_for("a refresh", lambda: later.get("/api/v1/whoami") and issuer.refreshes > before)


def check_people(lab, issuer, site, prefix):
    forgeries = [
        FORGED,
        FORGED | {"Authorization": f"Bearer {issuer.id_token(CHIEF).rpartition('.')[0]}.AAAA"},
        FORGED | {"Authorization": "Basic Y2hpZWZAZXhhbXBsZS5jb206"},
    ]
    visitor = Visitor(site)
    for headers in [{}, *forgeries]:
        assert (visitor.get("/", headers), visitor.sees(headers)) == (403, 401)
        assert fetch(f"{site.port_url}/api/v1/whoami", headers=headers, tls=site.trust).status == 401

    issuer.person = CHIEF | {"email_verified": False}
    assert (visitor.get("/oauth2/start"), visitor.sees()) == (500, 401)

    for person, projects in [(CHIEF, {"vision": 1, "speech": 4}), (BOB, {}), (ADA, {"vision": 1})]:
        issuer.person = person
        assert visitor.get("/oauth2/start") == fetch(f"{site.port_url}/", tls=site.trust).text
        for headers in [{}, *forgeries, {"Authorization": f"Bearer {lab.cluster.person_token}"}]:
            assert visitor.sees(headers) == (prefix + person["email"], projects)
        assert (visitor.get("/oauth2/sign_out"), visitor.sees()) == (403, 401)

    visitor.get("/oauth2/start")
    issuer.person = ADA | {"groups": ["staff"]}
    lab.wait_equal("what is seen after leaving the group", visitor.sees, (prefix + ADA["email"], {}))
    wait_refresh_due(lab, issuer, site)
    before = issuer.refreshes
    assert (visitor.get("/oauth2/sign_out"), visitor.sees(), issuer.refreshes) == (403, 401, before + 1)


def check_dashboard(lab, issuer, site, prefix):
    issuer.person = ADA
    with Browser(lab.folder) as browser:
        browser.devtools("Security.setIgnoreCertificateErrors", ignore=True)
        browser.open(f"{site.url}/")
        browser.click("form[action='/oauth2/start'] button")
        lab.wait_equal("the user", lambda: browser.texts("#user bdi"), [prefix + ADA["email"]])
        assert browser.texts("#sign-in:not([hidden])") == []
        wait_refresh_due(lab, issuer, site)
        browser.click("#leave")
        lab.wait_for("the proxy's page", lambda: browser.texts("form[action='/oauth2/start']"))
        assert browser.run("return fetch('/api/v1/whoami').then(reply => reply.status)") == 401


@pytest.mark.parametrize(("mode", "prefix"), [("socket", "sso:"), ("token", "oidc:")])
def test_a_lead_signs_in_sees_one_project_and_signs_out(request, tmp_path, hour, mode, prefix):
    issuer = Issuer(tmp_path / "issuer")
    request.addfinalizer(issuer.server_close)
    if mode == "socket":
        scenario(request.getfixturevalue("lab"), issuer, hour, mode, prefix)
        return
    with Cluster(tmp_path, api_server_flags=issuer.api_server_flags()) as cluster, Lab(cluster, tmp_path) as lab:
        trusting = cluster.api_as(issuer.id_token(BOB))
        lab.wait_for("the API server to trust the issuer", lambda: trusting.request("GET", "/apis").ok)
        scenario(lab, issuer, hour, mode, prefix)


def scenario(lab, issuer, hour, mode, prefix):
    lab.api.apply(objects.namespace("v", "vision"), objects.namespace("s", "speech"))
    lab.prometheus.load(card("a", "v").during(hour), card("b", "s").during(hour, 4))
    tenants.grant(lab, {"kind": "Group", "name": f"{prefix}vision-leads"}, "project=vision")
    tenants.grant(lab, {"kind": "Group", "name": f"{prefix}finance"})
    tenants.grant(lab, {"kind": "User", "name": prefix + CHIEF["email"]})
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))

    for tls in (False, True):
        site = Site(lab, issuer, mode, tls)
        lab.wait_hour(hour)
        check_people(lab, issuer, site, prefix)
        if tls and not absence():
            check_dashboard(lab, issuer, site, prefix)


def test_the_pod_is_restricted_and_keeps_its_socket_to_itself(lab):
    things = chart(signIn=SIGN_IN | {"caSecret": "authority"}, tls={"secret": "web"})
    pod = pod_of(things)
    operator, proxy = pod["containers"]
    lab.api.apply(Ref("Namespace", "strict").new({"pod-security.kubernetes.io/enforce": "restricted"}))
    lab.api.apply(Ref("Pod", "charted", "strict").new(spec=pod))
    lab.cluster.kubectl(
        "apply", "--dry-run=server", "-n", OPERATOR_NAMESPACE, "-f-", stdin=json.dumps(only("Service", things))
    )

    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    mounts = {mount["mountPath"]: volumes[mount["name"]] for mount in proxy["volumeMounts"]}
    [socket] = (word.partition("=")[2] for word in operator["args"] if word.startswith("--proxy-socket="))
    assert "emptyDir" in mounts[socket.rpartition("/")[0]]
    assert "emptyDir" in mounts["/var/run/secrets/kubernetes.io/serviceaccount"]
    assert volumes["ledger"] not in mounts.values()
    assert only("Service", things)["spec"]["ports"][1]["targetPort"] == proxy["ports"][0]["name"]
    assert f"--https-address=:{proxy['ports'][0]['containerPort']}" in proxy["args"]
    assert "socket" not in json.dumps(pod_of(chart(signIn=SIGN_IN | {"mode": "token"})))


def test_values_that_cannot_work_are_refused():
    for change, cause in [
        *(({name: ""}, f"needs signIn.{name}") for name in ("url", "issuer", "clientID", "secret")),
        ({"url": "http://costs.example"}, "signIn.url must be https://HOST"),
        ({"url": "https://example.com/costs"}, "with no path"),
        ({"issuer": "id.example"}, "signIn.issuer must begin with https://"),
        ({"mode": "headers"}, "mode"),
        ({"scopes": ["email"]}, "scopes"),
        ({"clientSecret": "in the clear"}, "clientSecret"),
    ]:
        assert cause in template(status=1, signIn=SIGN_IN | change).stderr
