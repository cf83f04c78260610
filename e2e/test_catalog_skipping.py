"""`skipHamiCards` of gpu.yaml, for clusters whose dcgm-exporter also names the pods on another scheduler's cards."""

import pytest

from catalog_bills import expect_bills_both_ways
from catalog_cases import A100, GIB, T4, Case, card, dcgm, exported, held, mig, overview
from lab.exporters import catalog_items

pytestmark = pytest.mark.on_newest

LISTINGS = {
    "hami": card("hami"),
    "old": held("GPUDeviceMemoryLimit", 80 * GIB, deviceuuid="old"),
    "overview": overview("overview", T4),
    "dra": held("hami_dra_gpu_memory_limit_bytes", 80 * GIB, device_uuid="dra"),
    "volcano": held("volcano_vgpu_device_memory_limit", 81920, devID="volcano"),
    "returned": card("returned", minutes=(0, 20)),
}
SPANS = [
    *LISTINGS.values(),
    *(dcgm(uuid, exported(uuid, "p")) for uuid in (*LISTINGS, "own") if uuid != "returned"),
    dcgm("returned", exported("returned", "p"), (30, 60)),
    card("GPU-m"),
    mig("1", exported("hami", "q")),
    dcgm("divided", exported("own", "q"), GPU_I_ID="1", GPU_I_PROFILE="1g.10gb"),
]


@pytest.mark.parametrize(
    ("parameters", "cards", "instances"),
    [({}, [*LISTINGS, "own"], ["hami", "own"]), ({"skipHamiCards": ".+"}, ["returned", "own"], ["own"])],
    ids=["by default", "skipping"],
)
def test_the_cards_that_a_scheduler_lists_are_skipped_only_on_request(lab, parameters, cards, instances):
    bills = {
        "gpu Allocation": {f"{name} {A100}": 0.5 if name == "returned" else 1 for name in cards},
        "mig Allocation": {f"{name} {A100} 1g.10gb": 1 for name in instances},
    }

    expect_bills_both_ways(lab, catalog_items("gpu", **parameters), [Case("shared cards", SPANS, bills)])
