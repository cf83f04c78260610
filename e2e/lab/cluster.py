"""A real control plane on loopback. It takes seconds to start, so scenarios share one and `reset` it."""

import json
import secrets
from pathlib import Path
from typing import Any

from lab import audit, objects
from lab.api import KINDS, Api, Object, Ref
from lab.gateway import Gateway
from lab.pki import Authority
from lab.process import LOOPBACK, ROOT, Arguments, Process, Service, free_address, run
from lab.wait import PATIENCE, wait_for

OPERATOR_USER = f"system:serviceaccount:{objects.OPERATOR_NAMESPACE}:slark-operator"
"""Whom `operator_token` stands for. It may do what `kubectl apply -k manifests` allows, and no more."""

_ACCESS_KINDS = ("ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")

# Without the namespace controller, which could empty a namespace that the next scenario has made anew. `Api.purge`
# removes a namespace at once instead.
TEST_CONTROLLERS = "deployment,replicaset,disruption,garbagecollector,clusterrole-aggregation,serviceaccount-token"

_STARTUP_PATIENCE = 4 * PATIENCE


class Cluster(Service):
    """It has the CRDs, slark's and the operator's namespaces, and the operator's RBAC."""

    def __init__(self, folder: Path, controllers: str = TEST_CONTROLLERS, api_server_flags: Arguments = ()) -> None:
        super().__init__()
        self.folder = folder
        self.authority = Authority(folder / "cluster-authority")
        self.audit = audit.AuditLog(folder / "audit.log")
        self.url = f"https://{free_address()}"
        self.operator_token = secrets.token_hex(16)
        self.person_token = secrets.token_hex(16)
        """For commands that a person runs. It may do anything and, unlike the lab's own, shows in the audit log."""
        self._administrator_token = secrets.token_hex(16)
        self._controllers = controllers
        self._api_server_flags = api_server_flags
        self.api = self.api_as(self._administrator_token)
        self.kubeconfig = self.write_kubeconfig(folder / "kubeconfig", {"token": self._administrator_token})

    def _start(self) -> None:
        self._start_api_server(self._start_etcd())
        self.install_crds()
        self._start_controllers()
        self._access = self._shipped_access()
        self._builtin = {*self._everything(), *map(Ref.of, self._access)}
        self._furnish()

    def api_as(self, token: str) -> Api:
        return Api(self.url, self.authority.certificate, token)

    def write_kubeconfig(self, file: Path, user: Object, cluster: Object | None = None) -> Path:
        """`cluster` is what to say about the server beside its URL; by default, the path of its authority."""
        trust = {"certificate-authority": str(self.authority.certificate)} if cluster is None else cluster
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "clusters": [{"name": "lab", "cluster": {"server": self.url, **trust}}],
            "users": [{"name": "lab", "user": user}],
        }
        return objects.dump(file, config)

    def gateway(self) -> Gateway:
        """In front of the API server."""
        return Gateway(self.url, upstream_authority=self.authority.certificate, tls=self.authority.server("gateway"))

    def kubeconfig_through(self, gateway: Gateway, folder: Path, token: str = "") -> Path:
        """With the operator's token, unless another is given."""
        cluster = {"server": gateway.url, "certificate-authority": str(self.authority.certificate)}
        return self.write_kubeconfig(folder / "through-gateway", {"token": token or self.operator_token}, cluster)

    def kubectl(self, *arguments: str | Path, **options: Any) -> str:
        """Returns what it printed. The options are those of `process.run`."""
        own = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder}/kubectl-cache"]
        return run(["kubectl", *own, *arguments], **options).stdout

    def install_crds(self) -> None:
        files = [*sorted((ROOT / "crds").glob("*.yaml")), Path(__file__).with_name("prometheusrule-crd.yaml")]
        crds = [thing for file in files for thing in objects.load(file) if thing["kind"] == "CustomResourceDefinition"]
        self.api.apply(*crds)
        for crd in crds:
            self._wait_served(crd["spec"])

    def reset(self) -> None:
        """Removes all that a scenario left behind. It needs `TEST_CONTROLLERS`, and no operator may be running."""
        with self.api.connected():
            if self._purge_leftovers():  # which may take long, so the wait begins after it
                wait_for("the last scenario's objects to go", self._purge_leftovers, lambda left: not left)
        if self._installed_crds() != self._crds_at_start:
            self.install_crds()
            # The garbage collector would take up to half a minute to find them again.
            self._controller_manager.kill()
            self._start_controllers()
        self._furnish()
        self.audit.clear()

    def _shipped_access(self) -> list[Object]:
        shipped = objects.parse(self.kubectl("kustomize", ROOT / "manifests"))
        return [thing for thing in shipped if thing["kind"] in _ACCESS_KINDS]

    def _furnish(self) -> None:
        """Also gives back any permission that a scenario took away."""
        with self.api.connected():
            self.api.apply(objects.namespace(objects.SLARK_NAMESPACE), objects.namespace(objects.OPERATOR_NAMESPACE))
            self.api.apply(*self._access)

    def _everything(self) -> list[Ref]:
        return [Ref(kind, m["name"], m.get("namespace")) for kind in KINDS for m in self.api.metadata(kind)]

    def _purge_leftovers(self) -> list[Ref]:
        leftovers = [ref for ref in self._everything() if ref not in self._builtin]
        for ref in leftovers:
            self.api.purge(ref)
        return leftovers

    def _installed_crds(self) -> set[str]:
        return {crd["uid"] for crd in self.api.metadata("CustomResourceDefinition")}

    def _wait_served(self, spec: Object) -> None:
        path = f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{spec['names']['plural']}"
        wait_for(f"{path} to be served", lambda: self.api.request("GET", path).ok)

    def _spawn(self, arguments: Arguments) -> Process:
        process = Process(arguments, self.folder / f"{arguments[0]}.log")
        self.callback(process.kill)
        return process

    def _start_etcd(self) -> str:
        clients, peers = f"http://{free_address()}", f"http://{free_address()}"
        self.etcd = self._spawn(
            [
                "etcd",
                f"--data-dir={self.folder}/etcd",
                f"--listen-client-urls={clients}",
                f"--advertise-client-urls={clients}",
                f"--listen-peer-urls={peers}",
                f"--initial-advertise-peer-urls={peers}",
                f"--initial-cluster=default={peers}",
                "--unsafe-no-fsync",
            ]
        )
        return clients

    def _start_api_server(self, etcd_url: str) -> None:
        tls = self.authority.server("kube-apiserver")
        self._token_key = tls.key
        tokens, policy = self.folder / "tokens.csv", self.folder / "audit-policy.json"
        # A static token in the account's name outlives the scenarios that delete the account or its namespace.
        tokens.write_text(
            f"{self._administrator_token},{audit.ADMINISTRATOR},{audit.ADMINISTRATOR},system:masters\n"
            f"{self.person_token},person,person,system:masters\n"
            f"{self.operator_token},{OPERATOR_USER},{OPERATOR_USER},system:serviceaccounts\n"
        )
        policy.write_text(json.dumps(audit.POLICY))
        self.api_server = self._spawn(
            [
                "kube-apiserver",
                f"--etcd-servers={etcd_url}",
                f"--bind-address={LOOPBACK}",
                f"--advertise-address={LOOPBACK}",
                f"--secure-port={self.url.rpartition(':')[2]}",
                f"--tls-cert-file={tls.certificate}",
                f"--tls-private-key-file={tls.key}",
                f"--client-ca-file={self.authority.certificate}",
                f"--token-auth-file={tokens}",
                f"--service-account-key-file={tls.key}",
                f"--service-account-signing-key-file={tls.key}",
                f"--service-account-issuer={self.url}",
                f"--audit-policy-file={policy}",
                f"--audit-log-path={self.audit.file}",
                "--authorization-mode=RBAC",
                "--disable-admission-plugins=ServiceAccount",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                *self._api_server_flags,
            ]
        )
        self.wait_ready()

    def wait_ready(self) -> None:
        self.api_server.wait_until("to be ready", lambda: self.api.request("GET", "/readyz").ok, _STARTUP_PATIENCE)

    def _start_controllers(self) -> None:
        self._crds_at_start = self._installed_crds()
        self._controller_manager = self._spawn(
            [
                "kube-controller-manager",
                f"--kubeconfig={self.kubeconfig}",
                f"--controllers={self._controllers}",
                f"--service-account-private-key-file={self._token_key}",
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=200",
            ]
        )
