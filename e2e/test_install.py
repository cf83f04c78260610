"""The chart and the kustomize files, on a real API server. No kubelet runs the pods: see test_image.py."""

import json
import re
from decimal import Decimal

import pytest

from lab import objects
from lab.api import Ref
from lab.chart import CHART, RELEASE, chart, only, pod_of, template
from lab.cluster import OPERATOR_USER
from lab.objects import MODEL, OPERATOR_NAMESPACE, SLARK_NAMESPACE, billing_item, cost_model, price
from lab.operator import command
from lab.process import ROOT, run
from lab.samples import card
from lab.wait import wait_for

MANIFESTS = ROOT / "manifests"
CRDS = [thing for file in (ROOT / "crds").glob("*.yaml") for thing in objects.load(file) if "spec" in thing]


def may(cluster, question, user=OPERATOR_USER):
    verb, resource, namespace = question.split(" ")
    name, _, subresource = resource.partition("/")
    name, _, group = name.partition(".")
    wanted = {"verb": verb, "group": group, "resource": name, "subresource": subresource}
    review = {"spec": {"user": user, "resourceAttributes": {**wanted, "namespace": namespace.strip("*")}}}
    reply = cluster.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
    return reply.json()["status"]["allowed"]


def wait_pods(cluster, count):
    """Pod Security has admitted a pod that exists."""
    namespace = cluster.api.get(Ref("Namespace", OPERATOR_NAMESPACE))
    assert namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] == "restricted"
    wait_for(f"{count} pods", lambda: len(cluster.api.find("Pod", OPERATOR_NAMESPACE)) == count)


def create_model(cluster):
    wait_for("CostModels to be served", lambda: cluster.api.try_apply(cost_model(None, price("cards", 1))).ok)


def assert_only_the_data_is_left(cluster):
    claim = json.loads(cluster.kubectl("-n", OPERATOR_NAMESPACE, "get", "pvc/slark-operator-ledger", "-o", "json"))
    crds = [cluster.api.get(Ref.of(crd)) for crd in CRDS]
    for thing in (claim, *crds, cluster.api.get(MODEL), cluster.api.get(Ref("Namespace", OPERATOR_NAMESPACE))):
        assert "deletionTimestamp" not in thing["metadata"]
    kinds = "deployments,services,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"
    assert cluster.kubectl("get", kinds, "-A", "-l", "app.kubernetes.io/name=slark-operator", "-o", "name") == ""


def test_the_kustomize_files_are_what_the_chart_generates(tmp_path):
    run([ROOT / "scripts/generate-manifests.sh", tmp_path])

    generated = {file.relative_to(tmp_path): file.read_text() for file in tmp_path.rglob("*.yaml")}
    assert generated
    assert {name: (MANIFESTS / name).read_text() for name in generated} == generated, "run `make manifests`"


@pytest.mark.parametrize(("folder", "slark"), [(".", True), ("standalone", False)])
def test_both_routes_give_the_same_objects_with_every_crd(folder, slark):
    def by_name(things):
        return {Ref.of(t): {**t, "metadata": t["metadata"].get("labels")} for t in things if t["kind"] != "Namespace"}

    kustomized = by_name(objects.parse(run(["kubectl", "kustomize", MANIFESTS / folder]).stdout))

    assert kustomized == by_name(chart(slark={"enabled": slark}))
    assert [kustomized[Ref.of(crd)]["spec"] for crd in CRDS] == [crd["spec"] for crd in CRDS]


def test_the_image_has_the_version_of_the_binary():
    version = command("--version").stdout.split()[-1]

    assert pod_of(chart())["containers"][0]["image"] == f"slark-operator:{version}", "run `make manifests`"


def test_the_memory_limit_holds_every_hour_that_one_cluster_may_have_under_way():
    def constant(header, name):
        return int(re.search(rf"{name} = (\d+)", (ROOT / "operator" / header).read_text())[1])

    mebibytes = constant("billing/hours/schedule.h", "SCHEDULE_MOST") * constant(
        "billing/meter/tally.h", "TALLY_MEMORY_LIMIT"
    )
    limit = pod_of(chart())["containers"][0]["resources"]["limits"]["memory"]

    assert int(limit.removesuffix("Gi")) * 1024 > mebibytes


def test_kubectl_installs_without_slark_and_uninstalls_all_but_the_data(bare):
    bare.api.purge(Ref("Namespace", SLARK_NAMESPACE))
    bare.api.purge(Ref("Namespace", OPERATOR_NAMESPACE))
    folder = MANIFESTS / "standalone"
    bare.kubectl("apply", "-k", folder)
    wait_pods(bare, 1)
    create_model(bare)

    own = ["-n", OPERATOR_NAMESPACE, "deploy/slark-operator"]
    bare.kubectl("set", "env", *own, "SLARK_OPERATOR_PROMETHEUS_URL=http://prometheus:9090")
    bare.kubectl("apply", "-k", folder)
    assert "http://prometheus:9090" in bare.kubectl("get", *own, "-o", "jsonpath={.spec}")

    bare.kubectl("delete", "-f", folder / "operator.yaml")
    assert_only_the_data_is_left(bare)


def test_helm_installs_uninstalls_all_but_the_data_and_changes_ledgers(bare):
    def helm(*arguments):
        run(["helm", f"--kubeconfig={bare.kubeconfig}", *arguments], environment={"HOME": str(bare.folder)})

    bare.kubectl("apply", "-f", MANIFESTS / "kept/namespace.yaml")
    helm("install", *RELEASE)
    wait_pods(bare, 1)
    create_model(bare)

    helm("uninstall", "slark-operator", f"--namespace={OPERATOR_NAMESPACE}")
    assert_only_the_data_is_left(bare)
    wait_pods(bare, 0)

    helm("install", *RELEASE)
    wait_pods(bare, 1)
    helm("upgrade", *RELEASE, "--set=ledger.postgresql.secret=ledger,replicas=2,prometheus.basicAuthSecret=login")
    wait_for(
        "a pod on PostgreSQL",
        lambda: [pod for pod in bare.api.find("Pod", OPERATOR_NAMESPACE) if "secretKeyRef" in json.dumps(pod["spec"])],
    )
    helm("upgrade", *RELEASE, "--reset-values")
    helm("uninstall", "slark-operator", f"--namespace={OPERATOR_NAMESPACE}")
    assert_only_the_data_is_left(bare)


def test_the_account_may_do_its_work_and_no_more(lab):
    answers = {
        "get secrets slark-operator": True,
        "list secrets slark-operator": False,
        "get secrets cpaas-system": False,
        "create pods/eviction cpaas-system": True,
        "create pods/eviction kube-public": False,
        "create pods cpaas-system": False,
        "delete pods cpaas-system": False,
        "patch deployments.apps cpaas-system": False,
        "patch configmaps kube-public": True,
        "get configmaps kube-system": False,
        "patch prometheusrules.monitoring.coreos.com kube-system": True,
        "patch prometheusrules.monitoring.coreos.com default": False,
        "patch costmodels.cost.slark.io/status *": True,
        "patch costmodels.cost.slark.io *": False,
        "update leases.coordination.k8s.io kube-system": False,
        "create bills.cost.slark.io default": True,
    }

    lab.wait_equal("the answers", lambda: {question: may(lab.cluster, question) for question in answers}, answers)


def test_a_viewer_may_read_bills_and_nothing_else_of_ours(lab):
    lab.cluster.kubectl("create", "clusterrolebinding", "viewer", "--clusterrole=view", "--user=viewer")
    questions = [f"{v} {r}.cost.slark.io *" for v in ("list", "patch") for r in ("bills", "costmodels", "billingitems")]

    def allowed():
        return [question for question in questions if may(lab.cluster, question, "viewer")]

    lab.wait_equal("what a viewer may do", allowed, ["list bills.cost.slark.io *"])


def start_as_charted(lab, values, secrets=None):
    """Runs the binary with the RBAC, flags, variables and mounted Secrets that the chart gives its pod."""
    things = chart(**values)
    for thing in objects.load(MANIFESTS / "operator.yaml"):
        if thing["kind"] == "RoleBinding":
            lab.api.delete(Ref.of(thing))
    lab.api.apply(*(thing for thing in things if thing["kind"] in ("ClusterRole", "Role", "RoleBinding")))
    pod = pod_of(things)
    [container] = pod["containers"]
    for volume in pod["volumes"]:
        for source in volume.get("projected", {}).get("sources", []):
            for item in source["secret"]["items"]:
                (lab.folder / item["path"]).write_text(secrets[source["secret"]["name"]][item["key"]])
    environment = {}
    for variable in container["env"]:
        if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
            environment[variable["name"]] = secrets[reference["name"]][reference["key"]]
    words = (word.removeprefix("--").replace("/etc/prometheus", str(lab.folder)) for word in container["args"][1:])
    flags = {name.replace("-", "_"): value or "true" for name, _, value in (word.partition("=") for word in words)}
    del flags["listen"]
    lab.cluster.audit.clear()
    return lab.start_operator(environment, **flags)


def refusals(lab):
    return [request for request in lab.cluster.audit.requests() if request.status == 403]


@pytest.mark.parametrize(
    "values",
    [{"roles": ["agent"]}, {"roles": ["server"]}, {"roles": ["billing"]}, {"slark": {"enabled": False}}],
    ids=["agent", "server", "billing", "standalone"],
)
def test_fewer_roles_work_with_their_fewer_permissions(lab, hour, values):
    roles = values.get("roles", ["agent", "billing"])
    lab.prometheus.load(card("a").during(hour))
    start_as_charted(lab, values)
    lab.api.apply(billing_item("cards", records={"counted": "count(cards)"}), cost_model(hour, price("cards", 1)))

    if "agent" in roles:
        lab.wait_present(objects.rule_ref("cards"))
    if "server" in roles:
        lab.wait_present(objects.display_ref("cards"))
    if "billing" in roles:
        lab.wait_hour(hour)
        lab.wait_for("a Bill", lambda: [bill for bill in lab.api.find("Bill", OPERATOR_NAMESPACE) if "status" in bill])
    assert refusals(lab) == []
    answers = {
        "delete bills.cost.slark.io default": "billing" in roles,
        "patch costmodels.cost.slark.io/status *": "billing" in roles,
        "get secrets slark-operator": "billing" in roles,
        "update configmaps slark-operator": roles in (["agent"], ["server"]),
        "delete configmaps slark-operator": False,
    }
    lab.wait_equal("the answers", lambda: {question: may(lab.cluster, question) for question in answers}, answers)


def test_the_values_reach_the_operator(lab, hour):
    lab.api.apply(*map(objects.namespace, ("monitoring", "collect", "display")))
    lab.prometheus.load(card("a").during(hour, 2))
    values = {
        "clusterName": "east",
        "rules": {"namespace": "monitoring", "labels": {"release": "stack", "team": "ops"}},
        "slark": {"collectionNamespace": "collect", "displayNamespace": "display"},
        "prometheus": {"url": lab.prometheus.url, "basicAuthSecret": "login", "headers": {"X-Scope-OrgID": "east"}},
        "extraArgs": ["--log-format=json"],
    }
    operator = start_as_charted(lab, values, {"login": {"username": "billing", "password": "sesame"}})
    lab.apply_ready(billing_item("cards", records={"counted": "count(cards)"}), cost_model(hour, price("cards", 1)))
    lab.wait_hour(hour)

    rule = lab.api.get(Ref("PrometheusRule", objects.rule_ref("cards").name, "monitoring"))
    assert values["rules"]["labels"].items() <= rule["metadata"]["labels"].items()
    assert lab.api.get(Ref("ConfigMap", objects.collection_ref("cards").name, "collect"))
    assert lab.api.get(Ref("ConfigMap", objects.display_ref("cards").name, "display"))
    assert lab.amounts("cluster", hour) == {"east": Decimal(2)}
    assert json.loads(operator.log().splitlines()[0])
    assert refusals(lab) == []


@pytest.mark.parametrize(("value", "flags"), [("90d", ["--keep-lines=90d"]), (0, []), ("", [])])
def test_lines_are_dropped_only_when_the_values_ask(value, flags):
    [container] = pod_of(chart(ledger={"keepLines": value}))["containers"]
    assert [word for word in container["args"] if word.startswith("--keep-lines")] == flags


def test_every_credential_flag_names_a_mounted_file():
    pod = pod_of(chart(prometheus={"tokenSecret": "a", "caSecret": "b", "clientCertificateSecret": "c"}))
    [container] = pod["containers"]
    [folder] = (mount["mountPath"] for mount in container["volumeMounts"] if mount["name"] == "prometheus")
    [sources] = (volume["projected"]["sources"] for volume in pod["volumes"] if volume["name"] == "prometheus")

    mounted = {f"{folder}/{item['path']}" for source in sources for item in source["secret"]["items"]}
    assert len(mounted) == 4
    assert {word.partition("=")[2] for word in container["args"] if "-file=" in word} == mounted


def mounted_secrets(pod):
    """The Secret and key behind each path."""
    folders = {mount["name"]: mount["mountPath"] for mount in pod["containers"][0]["volumeMounts"]}
    return {
        f"{folders[volume['name']]}/{item['path']}": (volume["secret"]["secretName"], item["key"])
        for volume in pod["volumes"]
        for item in volume.get("secret", {}).get("items", [])
    }


def test_with_a_certificate_all_that_calls_the_port_speaks_https():
    things = chart(tls={"secret": "web"}, serviceMonitor={"enabled": True})
    pod = pod_of(things)
    [container] = pod["containers"]
    flags = dict(word.partition("=")[::2] for word in container["args"])
    probes = [container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")]
    [port] = only("Service", things)["spec"]["ports"]
    [endpoint] = only("ServiceMonitor", things)["spec"]["endpoints"]

    assert mounted_secrets(pod) == {
        flags["--tls-cert-file"]: ("web", "tls.crt"),
        flags["--tls-key-file"]: ("web", "tls.key"),
    }
    assert port["targetPort"] == container["ports"][0]["name"]
    assert {(probe["scheme"], probe["port"]) for probe in probes} == {("HTTPS", port["targetPort"])}
    assert (endpoint["scheme"], endpoint["port"]) == ("https", port["name"])
    assert endpoint["tlsConfig"]["serverName"] == "slark-operator.slark-operator.svc"


def test_the_database_is_verified_against_its_mounted_authority():
    pod = pod_of(chart(ledger={"postgresql": {"secret": "ledger", "caSecret": "authority"}}))
    variables = {variable["name"]: variable.get("value") for variable in pod["containers"][0]["env"]}

    assert mounted_secrets(pod) == {variables["PGSSLROOTCERT"]: ("authority", "ca.crt")}
    assert variables["PGSSLMODE"] == "verify-full"


def test_monitoring_selects_the_service_and_carries_the_alerts():
    wanted = {"enabled": True, "labels": {"release": "stack"}}
    things = chart(serviceMonitor=wanted, alerts=wanted)
    monitor, rule, service = (only(kind, things) for kind in ("ServiceMonitor", "PrometheusRule", "Service"))

    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert [rule["spec"]] == objects.load(CHART / "alerts.yaml")
    assert len(monitor["spec"]["endpoints"]) == 1
    assert [thing["metadata"]["labels"]["release"] for thing in (monitor, rule)] == ["stack", "stack"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"replicas": 2}, "cannot share an SQLite ledger"),
        ({"prometheus": {"tokenSecret": "a", "basicAuthSecret": "b"}}, "not both"),
        ({"prometheus": {"ulr": "http://prometheus"}}, "ulr"),
        ({"roles": ["biling"]}, "roles"),
        *(({"ledger": {"keepLines": slip}}, "keepLines") for slip in ("3m", "0.5h", "1.2.3d", 90)),
        ({"serviceMonitor": {"costs": {"enabled": True}}}, "needs serviceMonitor.enabled"),
        ({"serviceMonitor": {"enabled": True, "costs": {"enabled": True}}, "roles": ["agent"]}, "needs a ledger"),
    ],
)
def test_values_that_cannot_work_are_refused(values, cause):
    assert cause in template(status=1, **values).stderr


def test_the_gitops_examples_fit_the_chart_and_the_kustomize_files(tmp_path):
    [application] = objects.load(MANIFESTS / "gitops/argocd-application.yaml")
    flux = objects.load(MANIFESTS / "gitops/flux.yaml")[1]["spec"]
    (tmp_path / "base").symlink_to(ROOT / flux["path"])
    objects.dump(
        tmp_path / "kustomization.yaml", {"resources": ["base"], **{k: flux[k] for k in ("images", "patches")}}
    )

    by_flux = pod_of(objects.parse(run(["kubectl", "kustomize", tmp_path]).stdout))

    assert by_flux == pod_of(chart(**application["spec"]["source"]["helm"]["valuesObject"]))
