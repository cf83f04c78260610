"""ServiceAccounts with the rights of a tenant or of finance, and their tokens."""

from lab import objects
from lab.api import Object, Ref
from lab.process import ROOT
from lab.scenario import Lab

_GROUP = "cost.slark.io"


def account(lab: Lab, name: str) -> str:
    """Returns the token of a new ServiceAccount, which has no rights."""
    ref = Ref("ServiceAccount", name, "default")
    lab.api.apply(ref.new())
    return str(lab.api.request("POST", f"{ref.path}/token", {"spec": {}}).json()["status"]["token"])


def viewer(lab: Lab, name: str, *namespaces: str) -> str:
    """Bound to `view` in these namespaces, or else everywhere, with the role that the manifests add to `view`."""
    installed = objects.load(ROOT / "manifests/operator.yaml")
    lab.api.apply(*(thing for thing in installed if thing["metadata"]["name"] == "slark-operator-view-bills"))
    bindings = [Ref("RoleBinding", name, namespace) for namespace in namespaces] or [Ref("ClusterRoleBinding", name)]
    token = _bind(lab, name, "view", bindings)
    for binding in bindings:
        _wait_listing(lab, token, f"namespaces/{binding.namespace or 'default'}/bills")
    return token


def finance(lab: Lab, name: str = "finance", plural: str = "costmodels") -> str:
    """May list CostModels, or another kind."""
    lab.api.apply(
        Ref("ClusterRole", name).new(rules=[{"apiGroups": [_GROUP], "resources": [plural], "verbs": ["list"]}])
    )
    token = _bind(lab, name, name, [Ref("ClusterRoleBinding", name)])
    _wait_listing(lab, token, plural)
    return token


def _bind(lab: Lab, name: str, role: str, bindings: list[Ref]) -> str:
    role_ref = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role}
    lab.api.apply(*(binding.new(subjects=[service_account(name)], roleRef=role_ref) for binding in bindings))
    return account(lab, name)


def _wait_listing(lab: Lab, token: str, path: str) -> None:
    api = lab.cluster.api_as(token)
    lab.wait_for(f"the right to list {path}", lambda: api.request("GET", f"/apis/{_GROUP}/v1alpha1/{path}").ok)


def grant(lab: Lab, subject: Object, *names: str, namespace: str | None = None) -> None:
    """Lets the subject get the charges of these names, or else all. `namespace` makes the binding a RoleBinding."""
    name = subject["name"]
    rule = {"apiGroups": [_GROUP], "resources": ["charges"], "verbs": ["get"], "resourceNames": list(names)}
    role = Ref("ClusterRole", f"charges-{name}")
    binding = Ref("RoleBinding" if namespace else "ClusterRoleBinding", role.name, namespace)
    role_ref = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role.name}
    lab.api.apply(role.new(rules=[rule]), binding.new(subjects=[subject], roleRef=role_ref))

    user = f"system:serviceaccount:default:{name}" if subject["kind"] == "ServiceAccount" else name
    asked = {"verb": "get", "group": _GROUP, "resource": "charges", "name": "".join(names[:1]), "namespace": namespace}
    review = {"spec": {"user": user, "groups": [name], "resourceAttributes": asked}}
    path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    lab.wait_for(f"{name}'s right", lambda: bool(lab.api.request("POST", path, review).json()["status"]["allowed"]))


def service_account(name: str) -> Object:
    """As the subject of a binding."""
    return {"kind": "ServiceAccount", "name": name, "namespace": "default"}
