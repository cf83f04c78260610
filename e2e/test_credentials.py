"""How the operator finds the API server, trusts it, and proves who it is."""

import base64
import json
import shutil
from urllib.parse import urlsplit

import pytest

from lab.api import Ref
from lab.cluster import OPERATOR_USER
from lab.objects import OPERATOR_NAMESPACE, billing_item
from lab.pki import Authority


def encoded(file):
    return base64.b64encode(file.read_bytes()).decode()


def kubeconfig(lab, user, cluster=None):
    return lab.cluster.write_kubeconfig(lab.folder / "kubeconfig", user, cluster)


def writers(lab, item="cards"):
    """The users in whose name a new BillingItem gets its objects."""
    lab.cluster.audit.clear()
    lab.apply_ready(billing_item(item))
    return {request.user for request in lab.cluster.audit.writes() if request.status < 300}


def service_account(lab, name):
    """Makes an account that may do anything, and returns its Ref, user name and token."""
    account = Ref("ServiceAccount", name, OPERATOR_NAMESPACE)
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"}
    subject = {"kind": "ServiceAccount", "name": name, "namespace": OPERATOR_NAMESPACE}
    lab.api.apply(account.new(), Ref("ClusterRoleBinding", name).new(roleRef=role, subjects=[subject]))
    token = lab.api.request("POST", f"{account.path}/token", {"spec": {}}).json()["status"]["token"]
    return account, f"system:serviceaccount:{OPERATOR_NAMESPACE}:{name}", token


def exec_plugin(lab, script):
    """A kubeconfig user. The plugin's path is relative, its argument is $1, and $GREETING is set."""
    plugin = lab.folder / "login"
    plugin.write_text(f"#!/bin/sh\n{script}\n")
    plugin.chmod(0o755)
    stanza = {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "./login"}
    return {"exec": {**stanza, "args": ["two words"], "env": [{"name": "GREETING", "value": "hello"}]}}


def print_credential(**status):
    credential = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}
    return f"cat <<'END'\n{json.dumps(credential)}\nEND"


def test_a_token_and_an_embedded_authority(lab):
    trust = {"certificate-authority-data": encoded(lab.cluster.authority.certificate)}
    operator = lab.start_operator(kubeconfig=kubeconfig(lab, {"token": lab.cluster.operator_token}, trust))

    assert writers(lab) == {OPERATOR_USER}
    assert lab.cluster.operator_token not in operator.log()


def test_paths_are_relative_to_the_kubeconfig(lab):
    shutil.copy(lab.cluster.authority.certificate, lab.folder / "ca.crt")
    (lab.folder / "token").write_text(f"{lab.cluster.operator_token}\n")
    lab.start_operator(kubeconfig=kubeconfig(lab, {"tokenFile": "token"}, {"certificate-authority": "ca.crt"}))

    assert writers(lab) == {OPERATOR_USER}


def test_the_variable_kubeconfig_may_list_files_that_are_missing(lab):
    file = kubeconfig(lab, {"token": lab.cluster.operator_token})
    lab.start_operator({"KUBECONFIG": f"{lab.folder}/missing:{file}"}, kubeconfig=None)

    assert writers(lab) == {OPERATOR_USER}


@pytest.mark.parametrize("form", ["files", "embedded", "exec plugin"])
def test_a_client_certificate(lab, form):
    pair = lab.cluster.authority.client("certified", "system:masters")
    from_plugin = {"clientCertificateData": pair.certificate.read_text(), "clientKeyData": pair.key.read_text()}
    users = {
        "files": {"client-certificate": str(pair.certificate), "client-key": str(pair.key)},
        "embedded": {"client-certificate-data": encoded(pair.certificate), "client-key-data": encoded(pair.key)},
        "exec plugin": exec_plugin(lab, print_credential(**from_plugin)),
    }
    lab.start_operator(kubeconfig=kubeconfig(lab, users[form]))

    assert writers(lab) == {"certified"}


@pytest.mark.on_sanitizers
def test_an_exec_plugin_gets_its_arguments_and_is_not_run_for_every_request(lab):
    calls = lab.folder / "calls"
    script = f'echo "$1|$GREETING|$KUBERNETES_EXEC_INFO" >>"{calls}"\n'
    script += print_credential(token=lab.cluster.operator_token)
    lab.start_operator(kubeconfig=kubeconfig(lab, exec_plugin(lab, script)))

    assert writers(lab) == {OPERATOR_USER}
    (call,) = calls.read_text().splitlines()
    argument, greeting, info = call.split("|")
    assert (argument, greeting, json.loads(info)["kind"]) == ("two words", "hello", "ExecCredential")


def test_a_failing_exec_plugin_is_named_in_the_log(lab):
    operator = lab.spawn_operator(kubeconfig=kubeconfig(lab, exec_plugin(lab, "exit 3")))

    operator.wait_log("login")
    assert operator.probe("/readyz") != 200


def test_a_rotated_token_file_is_read_again(lab):
    old_account, old_user, old_token = service_account(lab, "old")
    _, new_user, new_token = service_account(lab, "new")
    token_file = lab.folder / "token"
    token_file.write_text(old_token)
    lab.start_operator(kubeconfig=kubeconfig(lab, {"tokenFile": str(token_file)}))
    assert writers(lab, "before") == {old_user}

    (lab.folder / "next-token").write_text(new_token)
    (lab.folder / "next-token").replace(token_file)
    lab.api.delete(old_account)
    lab.wait_equal(
        "the reply to the old token", lambda: lab.cluster.api_as(old_token).request("GET", "/api").status, 401
    )

    assert writers(lab, "after") == {new_user}


def test_in_a_pod_the_service_account_is_used(lab):
    _, user, token = service_account(lab, "in-a-pod")
    mounted = lab.folder / "serviceaccount"
    mounted.mkdir()
    (mounted / "token").write_text(token)
    shutil.copy(lab.cluster.authority.certificate, mounted / "ca.crt")
    server = urlsplit(lab.cluster.url)
    environment = {
        "KUBERNETES_SERVICE_HOST": server.hostname,
        "KUBERNETES_SERVICE_PORT": str(server.port),
        "SLARK_OPERATOR_SERVICE_ACCOUNT_DIR": str(mounted),
    }
    lab.start_operator(environment, kubeconfig=None)

    assert writers(lab) == {user}


def test_a_server_from_another_authority_is_told_nothing(lab):
    trust = {"certificate-authority": str(Authority(lab.folder / "stranger").certificate)}
    operator = lab.spawn_operator(kubeconfig=kubeconfig(lab, {"token": lab.cluster.operator_token}, trust))

    operator.wait_log("certificate")
    assert operator.probe("/readyz") != 200
    assert lab.cluster.audit.requests() == []


def test_a_refused_token_is_reported_but_not_logged(lab):
    operator = lab.spawn_operator(kubeconfig=kubeconfig(lab, {"token": "no-longer-valid"}))

    operator.wait_log("Unauthorized|401")
    assert operator.probe("/readyz") != 200
    assert "no-longer-valid" not in operator.log()
