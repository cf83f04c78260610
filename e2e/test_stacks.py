"""kube-prometheus-stack, and the clouds' managed stores, as docs/install.md and docs/prometheus.md describe them."""

import re
import shlex

import pytest

from lab import objects
from lab.api import Ref
from lab.argocd import health
from lab.chart import RELEASE, chart, only, pod_of, template
from lab.clock import HOUR
from lab.cluster import OPERATOR_USER
from lab.doctor import around_now, doctor, line
from lab.exporters import catalog_items
from lab.gateway import Gateway, fail
from lab.objects import MODEL, OPERATOR_NAMESPACE, billing_item, cost_model, item_ref, price, rule_ref
from lab.process import ROOT, run
from lab.samples import Series, card
from lab.stores import refuse_name_patterns

RULE_CRD = Ref("CustomResourceDefinition", "prometheusrules.monitoring.coreos.com")
PROMETHEUS_CRD = Ref("CustomResourceDefinition", "prometheuses.monitoring.coreos.com")
ITEM = item_ref("cards")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def documented_install():
    """What the first `helm upgrade --install` of the manual gives."""
    script = next(block for block in blocks("install.md", "sh") if "helm upgrade --install" in block)
    words = shlex.split(script.replace("\\\n", " "), comments=True)
    settings = [f"--set={words[n + 1]}" for n, word in enumerate(words) if word == "--set"]
    return objects.parse(run(["helm", "template", *RELEASE, *settings]).stdout)


def install_stack(lab, release):
    """The Prometheus object of kube-prometheus-stack, under a CRD that takes any spec."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "monitoring.coreos.com",
        "names": {"kind": "Prometheus", "plural": "prometheuses"},
        "scope": "Namespaced",
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    lab.api.apply(PROMETHEUS_CRD.new(spec=spec))
    prometheus = {
        "apiVersion": "monitoring.coreos.com/v1",
        "kind": "Prometheus",
        "metadata": {"name": "main"},
        "spec": {
            "ruleSelector": {"matchLabels": {"release": release}},
            "ruleNamespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}},
        },
    }
    path = "/apis/monitoring.coreos.com/v1/namespaces/default/prometheuses"
    lab.wait_for("the Prometheus object", lambda: lab.api.request("POST", path, prometheus).ok)
    discovery = "/apis/monitoring.coreos.com/v1"
    lab.wait_for("its kind to be listed", lambda: "prometheuses" in lab.api.request("GET", discovery).text)


def wait_advice(lab, words):
    lab.wait_for(words, lambda: lab.wait_condition(ITEM, "RulesLoaded", False)["message"], lambda text: words in text)


def test_the_labels_that_the_stack_wants_are_named_and_the_manuals_install_has_them(lab):
    install_stack(lab, "kube-prometheus-stack")
    lab.prometheus.load(card("a").between(*around_now()))
    item = billing_item("cards", records={"counted": "count(cards)"})
    item["spec"]["rules"]["interval"] = "1s0m"
    operator = lab.start_operator(retry_interval="1s", slark="false")
    lab.apply_ready(item)
    assert lab.api.get(rule_ref("cards"))["spec"]["groups"][0]["interval"] == "1s"

    wait_advice(lab, "rules.readSelectors")
    wanted = "(the chart's rules.labels) to release=kube-prometheus-stack; it is now"
    advice = line(doctor(lab, status=1), "BROKEN rules")
    assert wanted in advice
    assert "ruleNamespaceSelector" not in advice

    installed = documented_install()
    lab.api.apply(*(thing for thing in installed if thing["kind"] == "ClusterRole"))
    review = ("auth", "can-i", "list", "prometheuses.monitoring.coreos.com", "-A", f"--as={OPERATOR_USER}")
    lab.wait_for("the permission", lambda: lab.cluster.kubectl(*review, status=None).strip() == "yes")
    lab.api.patch(ITEM, {"metadata": {"annotations": {"look": "again"}}})
    wait_advice(lab, wanted)
    assert health(lab.api.get(ITEM))[0] == "Degraded"

    operator.stop()
    flags = dict(word.partition("=")[::2] for word in pod_of(installed)["containers"][0]["args"])
    lab.start_operator(retry_interval="1s", slark="false", rule_labels=flags["--rule-labels"])
    wait_advice(lab, "default/main selects it")
    lab.prometheus.use_rules(lab.api.find("PrometheusRule", labels="release=kube-prometheus-stack"))
    lab.wait_equal("its health", lambda: health(lab.api.get(ITEM))[0], "Healthy")


def test_a_store_without_rules_or_patterns_of_names_bills_and_says_why_it_is_slower(lab, hour):
    lab.api.delete(RULE_CRD)
    lab.wait_absent(RULE_CRD)
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(404), lambda request: request.path.endswith("/rules"))
    refusal = refuse_name_patterns(gateway)

    def gauge(name, uuid, namespace, **labels):
        series = Series(name, UUID=uuid, modelName="L4", **{"namespace": namespace, "pod": "p", **labels})
        return series.between(hour - HOUR, around_now()[1], 50)

    lab.prometheus.load(
        gauge("DCGM_FI_DEV_GPU_UTIL", "GPU-1", "a"),
        gauge("DCGM_FI_DEV_FB_USED", "GPU-1", "a"),
        gauge("DCGM_FI_DEV_FB_FREE", "GPU-2", "b"),
        gauge("DCGM_FI_DEV_GPU_UTIL", "GPU-3", "monitoring", pod="dcgm-exporter-1"),
        gauge("DCGM_FI_DEV_GPU_TEMP", "GPU-4", "c", GPU_I_ID="1"),
        gauge("DCGM_FI_DEV_FB_USED", "GPU-4", "d", GPU_I_ID="2"),
    )
    gpu, _ = catalog_items("gpu")
    _, mig = catalog_items("gpu", gauges="DCGM_FI_DEV_(GPU|MEMORY)_TEMP")
    lab.start_operator(prometheus_url=gateway.url, slark="false")
    prices = price("gpu", 2, "Allocation", idle=True, efficiency=True), price("mig", 3, "Allocation")
    lab.api.apply(gpu, mig, cost_model(hour, *prices))

    lab.wait_hour(hour)
    assert lab.amounts("item,namespace", hour) == {"gpu/a": 2, "gpu/b": 2, "gpu/__idle__": 2, "mig/c": 3}
    lab.wait_condition(MODEL, "Ready")
    for name in ("gpu", "mig"):
        lab.wait_condition(item_ref(name), "MetricsFound")
        assert "slower" in lab.wait_condition(item_ref(name), "RulesLoaded", False, "MissingCRD")["message"]
    assert "Billing works without it" in health(lab.api.get(item_ref("gpu")))[1]
    bill = lab.wait_for("a Bill", lambda: [bill for bill in lab.api.find("Bill") if "status" in bill])[0]
    assert health(bill) == ("Healthy", bill["status"]["phase"])

    lines = doctor(lab, "gpu", f"--prometheus-url={gateway.url}", status=1)
    assert "CRD is not installed" in line(lines, "BROKEN rules")
    assert "GPU-3" in line(lines, "warning cards")
    assert line(lines, "ok windows")

    lab.api.patch(item_ref("gpu"), {"spec": {"rules": {"optional": True}}})
    lab.wait_condition(item_ref("gpu"), "RulesLoaded", True, "NotNeeded")
    lab.wait_equal("its health", lambda: health(lab.api.get(item_ref("gpu")))[0], "Healthy")
    for namespace in ("a", "b"):
        pod = Ref("Pod", "p", namespace)
        lab.api.apply(Ref("Namespace", namespace).new(), pod.new(spec={"containers": [{"name": "c", "image": "c"}]}))
        lab.callback(lab.api.purge, pod)
    assert "slower" in line(doctor(lab, "gpu", f"--prometheus-url={gateway.url}"), "note rules")
    assert lab.amounts("item", hour) == {"gpu": 6, "mig": 3}
    assert not refusal.struck


def test_a_gauges_setting_that_is_an_open_pattern_still_bills(lab, hour):
    labels = {"UUID": "GPU-1", "namespace": "a", "pod": "p"}
    lab.prometheus.load(*(Series(name, **labels).during(hour) for name in ("own_heat", "own_fan")))
    lab.start_operator()
    lab.apply_ready(catalog_items("gpu", gauges="own_.*")[0], cost_model(hour, price("gpu", 2, "Allocation")))

    lab.wait_hour(hour)
    assert lab.amounts("namespace", hour) == {"a": 2}


def test_the_manuals_sidecars_are_admitted_and_listen_where_the_operator_asks(lab):
    examples = [objects.parse(block)[0] for block in blocks("prometheus.md", "yaml") if "extraContainers" in block]
    assert len(examples) == 3
    lab.cluster.kubectl("apply", "-f", ROOT / "manifests/kept/namespace.yaml")

    for values in examples:
        things = chart(**values)
        pod = only("Deployment", things)["spec"]["template"]
        operator, *sidecars = pod["spec"]["containers"]
        assert sidecars == values["extraContainers"]
        assert f"--prometheus-url={values['prometheus']['url']}" in operator["args"]
        assert re.match(r"http://127.0.0.1:(\d+)", values["prometheus"]["url"])[1] in str(sidecars)
        assert only("ServiceAccount", things)["metadata"]["annotations"] == values["serviceAccountAnnotations"]
        assert values.get("podLabels", {}).items() <= pod["metadata"]["labels"].items()
        lab.api.try_apply(Ref("Pod", sidecars[0]["name"], OPERATOR_NAMESPACE).new(spec=pod["spec"])).check()


def test_a_volume_is_shared_between_a_sidecar_and_the_operator():
    volume, mount = {"name": "token", "emptyDir": {}}, {"name": "token", "mountPath": "/token"}
    sidecar = {"name": "fetch", "image": "fetch", "volumeMounts": [mount]}

    pod = pod_of(chart(extraContainers=[sidecar], extraVolumes=[volume], extraVolumeMounts=[mount]))

    assert volume in pod["volumes"]
    assert [mount in container["volumeMounts"] for container in pod["containers"]] == [True, True]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"extraContainers": [{"name": "operator", "image": "a"}]}, "extraContainers: the name operator is taken"),
        ({"extraContainers": [{"name": "proxy"}]}, "image"),
        ({"extraVolumes": [{"name": "ledger"}]}, "extraVolumes: the name ledger is taken"),
        ({"extraVolumes": [{"name": "a"}, {"name": "a"}]}, "the name a is taken"),
        ({"podLabels": {"app.kubernetes.io/name": "other"}}, "finds its pods by it"),
    ],
)
def test_additions_that_would_break_the_pod_are_refused(values, cause):
    assert cause in template(status=1, **values).stderr
