"""`run --proxy-socket`: whom its headers name, and the socket's file."""

import json
import ssl
import stat

import pytest

from lab import tenants
from lab.operator import command, flag_words
from lab.pki import Authority
from lab.process import free_address
from lab.web import UnixConnection, fetch

USER, GROUPS = "X-Forwarded-User", "X-Forwarded-Groups"


@pytest.fixture
def path(short_folder):
    return short_folder / "proxy.sock"


def whoami(connection, *headers):
    connection.putrequest("GET", "/api/v1/whoami")
    for name, value in headers:
        connection.putheader(name, value)
    connection.endheaders()
    response = connection.getresponse()
    answer = json.load(response)
    return (answer["user"], answer["knownBy"], answer["sees"]) if response.status == 200 else response.status


@pytest.mark.on_sanitizers
def test_headers_name_the_caller_on_the_socket_and_nobody_on_the_port(lab, path):
    authority = Authority(lab.folder / "web-authority")
    pair, trust = authority.server("web"), ssl.create_default_context(cafile=authority.certificate)
    operator = lab.spawn_operator(proxy_socket=path, tls_cert_file=pair.certificate, tls_key_file=pair.key)
    url = operator.url.replace("http:", "https:")
    lab.wait_for("readiness", lambda: fetch(f"{url}/readyz", tls=trust).ok)
    token = ("Authorization", f"Bearer {tenants.finance(lab)}")
    for group in ("sso:finance", "system:authenticated"):
        tenants.grant(lab, {"kind": "Group", "name": group})
    ada, stranger = ("sso:ada", "proxy", "everything"), ("sso:ada", "proxy", "namespaces")
    many = ",".join(f"group-{n:05}" for n in range(2000))
    # One connection, as a proxy keeps it: nothing of a request may last into the next.
    connection = UnixConnection(path)
    lab.callback(connection.close)
    lab.wait_equal("ada", lambda: whoami(connection, (USER, "ada"), (GROUPS, "finance")), ada)
    kept = connection.sock

    for headers, expected in [
        ([(USER, "ada"), (GROUPS, "staff, finance ,,")], ada),
        ([], 401),
        ([(USER, "ada")], stranger),
        ([(USER.lower(), "ada"), (GROUPS.upper(), f"{many},finance")], ada),
        ([(USER, "ada"), (GROUPS, "system:masters")], stranger),
        ([(USER, "显卡".encode())], ("sso:显卡", "proxy", "namespaces")),
        ([(USER, b"\xff")], 401),
        ([(USER, ""), (GROUPS, "finance")], 401),
        ([(GROUPS, "finance")], 401),
        ([("X_Forwarded_User", "ada")], 401),
        ([(USER, "ada"), ("X_Forwarded_Groups", "finance")], stranger),
        ([(USER, "ada"), (USER, "bob"), (GROUPS, "staff"), (GROUPS, "finance")], stranger),
        ([(USER, "ada"), token], stranger),
        ([token], ("system:serviceaccount:default:finance", "token", "everything")),
    ]:
        assert whoami(connection, *headers) == expected, str(headers)[:200]
    assert connection.sock is kept

    forged = {USER: "ada", GROUPS: "finance"}
    assert fetch(f"{url}/api/v1/whoami", headers=forged, tls=trust).status == 401
    assert fetch(f"{url}/api/v1/whoami", headers=forged | dict([token]), tls=trust).json()["knownBy"] == "token"


def test_only_a_socket_that_was_left_behind_is_replaced(lab, path):
    def refusal(wrong):
        words = flag_words(lab.default_flags() | {"proxy_socket": wrong, "listen": free_address()})
        return command("run", *words, status=1).stderr

    lab.start_operator(proxy_socket=path).kill()
    assert path.is_socket()
    operator = lab.start_operator(proxy_socket=path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o660

    file = path.with_name("file")
    file.write_text("kept")
    for wrong, cause in [
        (path, "another process listens"),
        (file, "is not a socket"),
        (path.with_name("x" * 108), "longer than 107 bytes"),
        (path.with_name("none") / "proxy.sock", "No such file"),
    ]:
        assert cause in refusal(wrong)
    assert file.read_text() == "kept"
    connection = UnixConnection(path)
    lab.callback(connection.close)
    assert whoami(connection, (USER, "ada"))[0] == "sso:ada"
    assert operator.stop() == 0
    assert not path.exists()
