"""The whole catalog at once, with a Prometheus that scrapes an exporter and runs the generated rules itself."""

import pytest

from lab.clock import now
from lab.exporters import exporter, scrape_both_ways, whole_catalog
from lab.web import fetch

pytestmark = pytest.mark.on_newest

DEVICES = [
    'hami_gpu_memory_limit_bytes{device_uuid="GPU-1",device_type="NVIDIA-Tesla T4"} 16e9',
    'DCGM_FI_DEV_SM_CLOCK{UUID="GPU-3",modelName="NVIDIA L4"} 210',
]
WORKLOADS = [
    'hami_vgpu_memory_allocated_bytes{namespace="a",pod="p",container_index="0",device_uuid="GPU-1"} 4e9',
    'hami_vgpu_core_allocated_ratio{namespace="a",pod="p",container_index="0",device_uuid="GPU-1"} 10',
    'DCGM_FI_DEV_SM_CLOCK{UUID="GPU-2",modelName="NVIDIA L4",namespace="b",pod="q"} 2040',
]
RECORDED = {
    "hami_memory:allocated:bytes": [("a", "NVIDIA-Tesla T4", 4e9)],
    "hami_card:allocated:cards": [("a", "NVIDIA-Tesla T4", 0.25)],
    "vgpu_memory:requested:bytes": [("a", "Tesla T4", 4e9)],
    "vgpu_core:requested:percent": [("a", "Tesla T4", 10)],
    "gpu:allocated:cards": [("b", "NVIDIA L4", 1)],
}


def test_prometheus_scrapes_an_exporter_and_runs_the_generated_rules(lab):
    def present(record):
        found = lab.prometheus.query_range(record, now(), now(), 1)
        return [
            (s["metric"].get("namespace"), s["metric"].get("label_modelName"), float(s["values"][0][1])) for s in found
        ]

    def usage():
        return {record: present(record) for record in RECORDED}

    def health():
        groups = fetch(f"{lab.prometheus.url}/api/v1/rules").json()["data"]["groups"]
        return {(rule["health"], rule.get("lastError")) for group in groups for rule in group["rules"]}

    items = whole_catalog()
    for item in items:
        item["spec"]["rules"]["interval"] = "1s"
    page = [*DEVICES, *WORKLOADS]
    with exporter(page) as address:
        scrape_both_ways(lab.prometheus, address, namespace="monitoring", pod="dcgm-exporter-1")
        lab.start_operator()
        lab.apply_ready(*items)
        lab.prometheus.use_rules(lab.api.find("PrometheusRule"))

        lab.wait_equal("both scrapes", lambda: [value for *_, value in present("up")], [1, 1])
        lab.wait_equal("the recorded usage", usage, RECORDED)
        lab.wait_equal("the rules' health", health, {("ok", None)})

        page[:] = DEVICES
        lab.wait_equal("the usage of an idle cluster", usage, {record: [] for record in RECORDED})
        assert present("hami_memory:allocated:coverage")

    lab.wait_equal("the coverage of a dead exporter", lambda: present("hami_memory:allocated:coverage"), [])
