"""`doctor`, on the catalog's HAMi item and on small ones."""

import struct
from dataclasses import dataclass

import pytest

from lab import hami, objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE, now
from lab.doctor import around_now, doctor, line
from lab.exporters import Unmarked
from lab.objects import billing_item, cost_model, item_ref, method, price, rule_ref
from lab.samples import Series, Span, card


def test_it_walks_the_hami_item_from_unloaded_rules_to_the_console(lab):
    start, end = around_now()
    jobs = [hami.Job("default", pod, hami.A100, 8, start, 7) for pod in ("alive", "ghost")]
    quota = Series("cpaas_project_resourcequota", project="p", type="project-hard", resource="limits.nvidia.com/gpumem")
    lab.prometheus.load(*hami.exported(jobs, start, end), quota.between(start, end))
    create_pod(lab, "alive")
    (item,) = objects.load(objects.HAMI_CATALOG)
    item["spec"]["rules"]["interval"] = "1s"
    overrides = [
        {"labels": {"modelName": [hami.A100.model]}, "price": "0.12"},
        {"labels": {"modelName": ["A100"]}, "price": "0.125"},
    ]
    prices = price("hami", "0.05", "MemoryAllocation", overrides=overrides), price("hami", 1, "ProjectQuota")
    operator = lab.start_operator(retry_interval="1s")
    lab.apply_ready(item, cost_model(None, *prices))
    assert "ruleSelector" in line(doctor(lab, status=1), "BROKEN rules")

    lab.prometheus.use_rules([lab.api.get(rule_ref("hami"))])
    lab.wait_condition(item_ref("hami"), "RulesLoaded")
    operator.stop()
    lines = doctor(lab, "hami", status=1)

    assert line(lines, "ok rules")
    assert "charged: default/ghost." in line(lines, "BROKEN pods")
    assert f'(A100) matches nothing; modelName was "{hami.A100.model}"' in line(lines, "warning overrides")
    assert '"limits.nvidia.com/gpumem"' in line(lines, "BROKEN usage ProjectQuota")
    assert "0.125 has more" in line(lines, "warning console")
    assert {"default: 0.05", f"modelName in ({hami.A100.model}): 0.12"} <= set(lines)


def test_without_an_operator_it_finds_a_device_billed_twice_and_writes_nothing(lab):
    units = {"cards": "card-hours", "memory": "GiB-hours", "cores": "percent-hours"}
    held = (Series(name, resource="GPU-a/job", UUID="GPU-a", namespace="team") for name in units)
    lab.prometheus.load(*(series.between(*around_now()) for series in held))
    lab.api.apply(*(billing_item(name, method(name, unit={"en": unit})) for name, unit in units.items()))
    lab.api.apply(cost_model(None, *(price(name, 1) for name in units)))
    lab.cluster.audit.clear()

    lines = doctor(lab, "--kubeconfig", str(lab.default_flags()["kubeconfig"]), "memory", status=1)

    assert "item cards also bills GPU-a" in line(lines, "BROKEN devices")
    assert "does not exist" in line(lines, "warning objects")
    assert "BillingItem cards" not in lines
    assert lab.cluster.audit.requests()
    assert lab.cluster.audit.writes() == []


def test_a_method_priced_at_zero_bills_no_device_twice(lab):
    held = (Series(name, resource="GPU-a/job", UUID="GPU-a", namespace="team") for name in ("cards", "shown"))
    lab.prometheus.load(*(series.between(*around_now()) for series in held))

    def model(override):
        free = price("shown", 0, overrides=[{"namespaces": ["team"], "price": override}])
        return cost_model(None, price("cards", 1), free)

    lab.api.apply(billing_item("cards"), billing_item("shown"), model(0))
    assert line(doctor(lab), "0 broken")

    lab.api.apply(model(1))

    assert "item shown also bills GPU-a" in line(doctor(lab, "cards", status=1), "BROKEN devices")


def test_a_broken_link_fails_it_but_only_for_the_items_asked_about(lab):
    lab.prometheus.load(card("a").between(*around_now()))
    lab.api.apply(billing_item("cards"), billing_item("absent"), billing_item("invalid", records={"a": "$(b)"}))

    lines = doctor(lab, status=1)

    assert "no series of absent" in line(lines, "BROKEN usage")
    assert "spec.rules" in line(lines, "BROKEN spec")
    assert line(doctor(lab, "cards"), "0 broken")
    assert "absent, cards, invalid" in doctor(lab, "crads", status=1)[0]


def test_a_wrong_quota_key_fails_it_only_where_the_method_is_priced(lab):
    quota = Series("kube_resourcequota", namespace="a", resourcequota="q", type="hard", resource="limits.cpu")
    lab.prometheus.load(quota.between(*around_now()))
    use = method("quota", meter={"coverage": "count(kube_resourcequota)"})
    use["usage"]["query"] = 'kube_resourcequota{resource="requests.cpu"}'
    lab.api.apply(billing_item("quota", use))
    assert '"limits.cpu"' in line(doctor(lab), "warning usage")

    lab.api.apply(cost_model(None, price("quota", 1)))

    assert '"limits.cpu"' in line(doctor(lab, status=1), "BROKEN usage")


def test_a_shared_record_counts_only_in_the_rule_of_the_item_that_writes_it(lab):
    lab.prometheus.load(*(Series(name, resource="a", namespace="team").between(*around_now()) for name in "ab"))
    lab.start_operator()
    for name in "ab":
        lab.apply_ready(billing_item(name, records={"shared": "a"}))
    rule = lab.api.get(rule_ref("a"))
    lab.prometheus.use_rules([rule])
    assert line(doctor(lab, "b"), "0 broken")

    rule["spec"]["groups"][0]["name"] = "slark.billing.gone"
    lab.prometheus.use_rules([rule])

    assert 'in group "slark.billing.gone"' in line(doctor(lab, "b", status=1), "BROKEN rules")


def test_a_model_of_another_cluster_is_a_broken_link(lab):
    lab.prometheus.load(card("a").between(*around_now()))
    lab.api.apply(billing_item("cards"), cost_model(None, price("cards", 1), clusters=[{"name": "east"}]))

    assert 'is "local", and the model has "east"' in line(doctor(lab, status=1), "BROKEN clusters")
    assert line(doctor(lab, "--cluster-name", "east"), "ok clusters")


def test_each_line_names_its_cluster_where_there_are_several(lab):
    lab.prometheus.load(*(card("a", cluster=name).between(*around_now()) for name in ("east", "west")))
    clusters = [
        {"name": name, "prometheus": {"url": lab.prometheus.url, "selector": f'cluster="{name}"'}}
        for name in ("east", "west", "north")
    ]
    cards = price("cards", 1, overrides=[{"clusters": ["east"], "price": 2}])
    lab.api.apply(billing_item("cards"), cost_model(None, cards, clusters=clusters))

    lines = doctor(lab, status=1)

    assert len(set(lines)) == len(lines) - lines.count("") + 1
    assert line(lines, "ok usage Use: cluster east: there")
    assert line(lines, "ok overrides Use: cluster west: each")
    assert line(lines, "BROKEN usage Use: cluster north: with")


def price_from_catalog(lab, file):
    item = objects.load(objects.HAMI_CATALOG.with_name(file))[0]
    lab.api.apply(item, cost_model(None, price(item["metadata"]["name"], 1, item["spec"]["methods"][0]["name"])))


def create_pod(lab, name):
    pod = Ref("Pod", name, "default").new(spec={"containers": [{"name": "main", "image": "none"}]})
    lab.api.apply(pod)
    lab.callback(lab.api.purge, Ref.of(pod))


def test_volcano_needs_kube_state_metrics_and_its_deleted_pods_are_found(lab):
    device = {"devID": "GPU-a", "NodeName": "n", "namespace": "volcano-system", "pod": "scheduler"}
    allocation = "volcano_vgpu_device_memory_allocation_for_a_certain_pod"
    held = [Series(allocation, podName=pod, **device) for pod in ("alive", "ghost")]
    limit = Series("volcano_vgpu_device_memory_limit", **device)
    lab.prometheus.load(*(series.between(*around_now()) for series in (*held, limit)))
    create_pod(lab, "alive")
    price_from_catalog(lab, "volcano.yaml")
    assert "no series of kube_pod_info" in line(doctor(lab, status=1), "BROKEN usage")

    lab.prometheus.load(Series("kube_pod_info", namespace="default", pod="alive", node="n").between(*around_now()))

    assert "charged: */ghost." in line(doctor(lab, status=1), "BROKEN pods")


def test_a_deleted_pod_is_found_by_dcgms_old_labels(lab):
    target = {"namespace": "monitoring", "pod": "dcgm-exporter-x"}
    held = Series("DCGM_FI_DEV_FB_USED", UUID="GPU-a", pod_name="ghost", pod_namespace="default", **target)
    lab.prometheus.load(held.between(*around_now()))
    price_from_catalog(lab, "gpu.yaml")

    assert "charged: default/ghost." in line(doctor(lab, status=1), "BROKEN pods")


def test_a_pod_that_has_just_ended_is_only_a_warning(lab):
    start, _ = around_now()
    lab.prometheus.load(Unmarked(card("job", pod="job").between(start, start).labels, 1, start - MINUTE, start))
    lab.api.apply(billing_item("cards"), cost_model(None, price("cards", 1)))

    assert "team/job" in line(doctor(lab), "warning pods")


@dataclass(frozen=True)
class Scraped(Span):
    """A series with a sample at each `interval` before its end, and no stale marker."""

    interval: int

    def samples(self):
        return [(moment, struct.pack("<d", self.value)) for moment in range(self.end, self.start, -self.interval)]


def scraped(series, interval, value=1, age=0):
    """For the past hour. The last sample is `age` seconds old."""
    end = now() - age
    return Scraped(series.between(0, 0).labels, value, end - HOUR, end, interval)


def querying(name, query, **meter):
    use = method(name, meter=meter)
    use["usage"]["query"] = query
    del use["labels"]
    return use


@pytest.mark.on_newest
@pytest.mark.parametrize("age", [0, 100])
def test_npu_scraped_every_three_minutes_is_broken_between_samples_too(lab, age):
    chip = {"job": "npu", "vdie_id": "A", "model_name": "910B"}
    held = Series("npu_container_info", namespace="default", pod_name="alive", **chip)
    lab.prometheus.load(*(scraped(series, 180, age=age) for series in (held, Series("npu_chip_info_name", **chip))))
    price_from_catalog(lab, "npu.yaml")

    lines = doctor(lab, status=1)

    assert "kube_pod_status_phase" not in "".join(lines)
    if age:
        assert "npu_container_info[95s] is empty, as the last sample is older" in line(lines, "BROKEN usage")
    said = line(lines, "BROKEN windows")
    assert "npu_container_info: scraped every 3m by job npu, too seldom for the window of 1m35s" in said
    assert "parameter window to" in said


@pytest.mark.on_newest
@pytest.mark.parametrize("interval", [15, 60])
def test_the_catalogs_windows_suit_the_usual_intervals(lab, interval):
    start, end = around_now()
    exported = hami.exported([hami.Job("default", "alive", hami.A100, 8, start, 7)], start, end)
    labels = [dict(span.labels) for span in exported]
    series = [Series(found.pop("__name__"), **found) for found in labels]
    series += [Series(name, UUID="GPU-a", job="dcgm") for name in ("DCGM_FI_DEV_FB_USED", "DCGM_FI_DEV_GPU_UTIL", "up")]
    series += [Series("npu_container_info", namespace="default", pod_name="alive", job="npu"), Series("up", job="npu")]
    lab.prometheus.load(*(scraped(one, interval) for one in series), scraped(Series("up", job="unrelated"), 600))
    for file in ("hami.yaml", "gpu.yaml", "npu.yaml"):
        lab.api.apply(*objects.load(objects.HAMI_CATALOG.with_name(file)))

    verdicts = [text.split()[0] for text in doctor(lab, status=None) if text.split()[1:2] == ["windows"]]

    assert len(verdicts) >= 4
    assert set(verdicts) == {"ok"}


@pytest.mark.on_newest
def test_the_windows_of_any_item_are_held_against_each_metrics_interval(lab):
    intervals = {"minutely": 60, "slow_a": 180, "slow_b": 180}
    held = {"resource": 'a"\\', "namespace": "team"}
    lab.prometheus.load(*(scraped(Series(name, job=name, **held), every) for name, every in intervals.items()))
    lab.prometheus.load(scraped(Series("up", job="minutely"), 60), scraped(Series("up", job="unrelated"), 600))
    methods = {
        "Rate": querying("rate", "rated"),
        "Coverage": querying("covered", "minutely", coverage='count({__name__=~"slow_.*"})'),
        "Gaps": querying("gapped", "minutely", gaps="max_over_time(up[30s]) == 0"),
        "Behind": querying("behind", "minutely or max_over_time(rated[10m])"),
        "Sound": querying("sound", "last_over_time(slow_a[7m30s])"),
    }
    records, parameters = {"rated": "rate(minutely[$(window)])"}, {"window": "90s"}
    item = billing_item(
        "own", *({**use, "name": name} for name, use in methods.items()), records=records, parameters=parameters
    )
    lab.api.apply(item, cost_model(None, *(price("own", 1, name) for name in methods)))

    lines = doctor(lab, status=1)

    assert "or parameter window to 3m30s" in line(lines, "BROKEN windows Rate")
    assert "minutely: scraped every 1m" in line(lines, "BROKEN windows Behind")
    assert "slow_b: scraped every 3m by job slow_b, so one lost" in line(lines, "warning windows Coverage")
    assert "up: scraped every 1m by job minutely, too seldom for the window of 30s" in line(
        lines, "warning windows Gaps"
    )
    assert "unrelated" not in "".join(lines)
    assert line(lines, "ok windows Sound")


EXPORTER = {"job": "dcgm", "instance": "10.0.0.1:9400", "namespace": "monitoring", "pod": "dcgm-exporter-x"}
WORKLOADS = {
    "honorLabels": {"namespace": "default", "pod": "alive"},
    "exported": {"exported_namespace": "default", "exported_pod": "alive"},
    "old style": {"pod_namespace": "default", "pod_name": "alive"},
}


def dcgm(metric, value, **labels):
    return Series(f"DCGM_FI_{metric}", **{**EXPORTER, "Hostname": "n", **labels}).between(*around_now(), value)


@pytest.mark.on_newest
@pytest.mark.parametrize("form", WORKLOADS)
def test_busy_cards_that_name_no_pod_are_listed(lab, form):
    def gauge(metric, value, device, **labels):
        return dcgm(metric, value, **{"uuid" if form == "old style" else "UUID": device}, **labels)

    workload = WORKLOADS[form]
    lab.prometheus.load(
        gauge("DEV_GPU_UTIL", 80, "GPU-held", **workload),
        gauge("DEV_GPU_UTIL", 80, "GPU-claimed"),
        gauge("DEV_GPU_UTIL", 0, "GPU-idle"),
        gauge("PROF_GR_ENGINE_ACTIVE", 0.0001, "GPU-idle"),
        gauge("DEV_GPU_UTIL", 80, "GPU-sliced"),
        gauge("DEV_SM_CLOCK", 1410, "GPU-sliced", vgpu="0", **workload),
        gauge("PROF_GR_ENGINE_ACTIVE", 0.8, "GPU-mig", GPU_I_ID="1", **workload),
        gauge("PROF_GR_ENGINE_ACTIVE", 0.8, "GPU-mig", GPU_I_ID="2"),
        gauge("PROF_GR_ENGINE_ACTIVE", 0, "GPU-mig", GPU_I_ID="3"),
    )
    lab.api.apply(*objects.load(objects.HAMI_CATALOG.with_name("gpu.yaml")))

    assert "them: GPU-claimed on n. For DRA" in line(doctor(lab, "gpu", status=None), "warning cards")
    assert "them: GPU-mig instance 2 on n. " in line(doctor(lab, "mig", status=None), "warning cards")


def test_an_exporter_that_names_no_pod_at_all_is_known_by_its_target(lab):
    target = {**EXPORTER, "pod": "gpu-metrics-x"}
    lab.prometheus.load(dcgm("DEV_GPU_UTIL", 80, UUID="GPU-a", **target), Series("up", **target).between(*around_now()))
    use = querying("own", 'DCGM_FI_DEV_GPU_UTIL{exported_pod!=""}', coverage="DCGM_FI_DEV_GPU_UTIL")
    lab.api.apply(billing_item("own", use), cost_model(None, price("own", 1)))

    assert "GPU-a on n" in line(doctor(lab), "warning cards")


def test_a_busy_card_that_hami_hands_out_is_free_only_until_hami_is_priced(lab):
    start, end = around_now()
    exported = hami.exported([hami.Job("default", "alive", hami.A100, 8, start, 7)], start, end)
    lab.prometheus.load(*exported, dcgm("DEV_GPU_UTIL", 80, UUID=hami.A100.uuid))
    lab.api.apply(*objects.load(objects.HAMI_CATALOG))
    price_from_catalog(lab, "gpu.yaml")
    assert hami.A100.uuid in line(doctor(lab, "gpu", status=None), "warning cards")

    lab.api.apply(cost_model(None, price("gpu", 1, "Allocation"), price("hami", 1, "MemoryAllocation")))

    assert line(doctor(lab, "gpu", status=None), "ok cards")
