#include "init/offers.h"

#define MEMORY_KEYS "nvidia[.]com/gpumem|huawei[.]com/Ascend.*-memory"
#define NO_DEVICE "{resource!~\"cpu|memory|pods|ephemeral_storage|hugepages.*|attachable_volumes.*\"}"
#define LABEL(query, name, source) "label_replace(" query ", \"label_" name "\", \"$1\", \"" source "\", \"(.+)\")"
#define ASKERS "kube_node_status_allocatable, kube_pod_container_resource_requests"
#define ASKED_FOR(resource) \
    "kube_pod_container_resource_requests" resource " > 0 or kube_node_status_allocatable" resource " > 0"

const Offer OFFER_TABLE[OFFERS] = {
    [OFFER_HAMI] = {"hami",
                    "MemoryAllocation",
                    "hami_memory:capacity:bytes",
                    "device_uuid",
                    {"modelName"},
                    MEMORY_KEYS,
                    .holders = "hami_vgpu_memory_allocated_bytes",
                    .others = "hami-card charges for a share of the card instead, and vgpu-core for its cores"},
    [OFFER_VGPU] = {"vgpu-memory",
                    "Request",
                    "vgpu:card:labels",
                    "card",
                    {"modelName"},
                    MEMORY_KEYS,
                    .holders = "vGPUMemoryAllocated or vGPUPodsDeviceAllocated",
                    .others = "vgpu-core charges for the cards' cores"},
    [OFFER_HAMI_DRA] = {"hami-dra-memory",
                        "Allocation",
                        "hami_dra:node_card:model or " LABEL(
                            "label_join(GPUDeviceMemoryLimit{devicename!=\"\"}, \"card\", \"\", \"deviceuuid\")",
                            "modelName", "deviceproductname"),
                        "card",
                        {"modelName"},
                        .holders = "hami_dra_vgpu_memory_allocated_bytes or vGPUDeviceMemoryAllocated",
                        .others = "hami-dra-core charges for the cards' cores"},
    [OFFER_VOLCANO] = {"volcano-memory", "Allocation", "volcano_vgpu_device_memory_limit", "devID",
                       .holders = "volcano_vgpu_device_memory_allocation_for_a_certain_pod",
                       .others = "volcano-core charges for the cards' cores"},
    [OFFER_GPU] = {"gpu", "Allocation", "gpu:capacity:cards", "UUID", {"modelName"}, .quota_keys = "nvidia[.]com/gpu"},
    [OFFER_MIG] = {"mig",
                   "Allocation",
                   LABEL(LABEL("group by (UUID, modelName, GPU_I_PROFILE) (" SOURCE_SERIES
                               " unless on (GPU_I_ID) vector(1))",
                               "modelName", "modelName"),
                         "profile", "GPU_I_PROFILE"),
                   "UUID",
                   {"modelName", "profile"},
                   .evidence = "the same, with the label GPU_I_ID"},
    [OFFER_NPU] = {"npu",
                   "Request",
                   "npu:capacity:chips or machine_npu_nums > 0",
                   "chip",
                   {"modelName"},
                   .quota_keys = "huawei[.]com/Ascend[^-]*(-[0-9]+)?"},
    [OFFER_KAI] = {"kai", "Allocation", .stock = "kai:allocated:gpus", .evidence = "kai_queue_allocated_gpus"},
    [OFFER_EXTENDED] = {"extended", "Request",
                        LABEL("group by (resource) (" ASKED_FOR(
                                  NO_DEVICE) " or kube_pod_init_container_resource_requests" NO_DEVICE " > 0)",
                              "resource", "resource"),
                        .labels = {"resource"}, .evidence = ASKERS ", of an accelerator"},
    [OFFER_QUOTA] =
        {"namespace-quota", "Quota",
         LABEL("group by (resource) (kube_resourcequota{type=\"hard\", resource=~\"(requests|limits)[.].+/.+\"})",
               "resource", "resource"),
         .labels = {"resource"}, .evidence = "kube_resourcequota, of an accelerator"},
    [OFFER_CPU_REQUEST] = {"cpu", "Request", ASKED_FOR("{resource=\"cpu\"}"), .evidence = ASKERS,
                           .others = "With cAdvisor, the methods Usage and Effective charge for what is used"},
    [OFFER_CPU_USAGE] = {"cpu", "Usage", .stock = "container_cpu_usage_seconds_total{pod!=\"\"}"},
    [OFFER_MEMORY_REQUEST] = {"memory", "Request", ASKED_FOR("{resource=\"memory\"}"), .evidence = ASKERS,
                              .others = "With cAdvisor, the methods Usage and Effective charge for what is used"},
    [OFFER_MEMORY_USAGE] = {"memory", "Usage", .stock = "container_memory_working_set_bytes{pod!=\"\"}"},
    [OFFER_VOLUME] = {"volume", "Capacity", .labels = {"storageClass"},
                      .evidence = "kube_persistentvolumeclaim_info with kube_persistentvolume_capacity_bytes"},
};
