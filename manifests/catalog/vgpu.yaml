# Cores and memory of HAMi's virtual devices, by request, by use and by project quota, on HAMi 2.4 and later.
# A "core-hour" is one percent of a card for an hour, so a whole card is 100. Price labels: modelName, device.
# Request needs the metrics of HAMi's scheduler (port 9395); Usage and Used need its node monitor's (port 9394).
#
# The categories, items, kinds and display texts are those of Alauda's guide, so that slark's history carries on.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: vgpu-core
spec:
  category: vGPUCore
  displayName: {en: HAMi NVIDIA vGPU Cores, zh: HAMi NVIDIA vGPU Cores}
  parameters:
    # A regular expression of quota keys, which are added up. Ascend has a key for each model.
    quotaResource: limits.nvidia.com/gpucores
    # The percent of a card in one unit of those keys.
    quotaUnitPercent: "1"
  rules:
    interval: 30s
    records:
      # Records named hami:* and vgpu:* hold no parameter, so that other items can declare them too. Change all copies
      # alike.

      # One model for each card: the present one, else the last hour's. See hami.yaml.
      - record: hami:card:model
        expr: |
          group by (card, label_modelName) (
            label_replace(label_replace(
              topk by (device_uuid) (1, max by (device_uuid, device_type) (
                timestamp(hami_gpu_memory_limit_bytes{device_type!=""})
                or count_over_time(hami_gpu_memory_limit_bytes{device_type!=""}[1h])
              )),
              "card", "$1", "device_uuid", "(.+)"),
              "label_modelName", "$1", "device_type", "(.+)")
          )

      # Before 2.9 only nodeGPUOverview has the model, and its other labels change with the load.
      - record: vgpu:legacy_card:model
        expr: |
          group by (card, label_modelName) (
            label_replace(label_replace(
              topk by (deviceuuid) (1, max by (deviceuuid, devicetype) (
                timestamp(nodeGPUOverview{devicetype!=""})
                or count_over_time(nodeGPUOverview{devicetype!=""}[1h])
              )),
              "card", "$1", "deviceuuid", "(.+)"),
              "label_modelName", "$1", "devicetype", "(.+)")
          )

      # Older releases put NVIDIA- before every model, newer ones before some. Without it, a price outlasts an upgrade.
      - record: vgpu:card:model
        expr: |
          label_replace(label_replace(label_replace(label_replace(
            hami:card:model or on (card) vgpu:legacy_card:model,
            "label_device", "nvidia", "card", "GPU-.*"),
            "label_device", "nvidia", "label_modelName", "NVIDIA.*"),
            "label_device", "ascend", "label_modelName", "Ascend.*"),
            "label_modelName", "$1", "label_modelName", "NVIDIA-(.+)")

      # The scheduler lists cards even when idle. The GPUDeviceMemoryLimit that has a devicename is HAMi-DRA's.
      - record: vgpu:scheduler:cards
        expr: |
          count(hami_gpu_memory_limit_bytes) or count(nodeGPUOverview) or count(GPUDeviceMemoryLimit{devicename=""})

      # So does the node monitor.
      - record: vgpu:monitor:cards
        expr: count(hami_host_gpu_memory_used_bytes) or count(HostGPUMemoryUsage)

      # The monitor repeats a finished pod's last reading until the pod is deleted. kube-state-metrics is optional.
      - record: vgpu:pod:finished
        expr: |
          max by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # The scheduler's ratio runs from 0 to 100. It is read as hami.yaml reads memory: containers are summed for each
      # scrape target, the workload is taken from exported_* where that is set, and then replicas are dropped.
      - record: hami:pod_device:core_percent
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (container_index) (
                hami_vgpu_core_allocated_ratio{exported_namespace="", namespace!="kube-system"}
                or hami_vgpu_core_allocated_ratio{exported_namespace!="", exported_namespace!="kube-system"}
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Records named vgpu_core:* are this item's own, coverage included, which so ends when these rules stop.

      # vGPUCorePercentage ends with 2.7 and vGPUCoreAllocated begins with it. Of the two, max keeps one.
      - record: vgpu_core:legacy_scheduler:percent
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (containeridx) (vGPUCoreAllocated{podnamespace!="kube-system"})
              or sum without (containeridx) (vGPUCorePercentage{podnamespace!="kube-system"}),
              "workload_pod", "$1", "podname", "(.+)"),
              "namespace", "$1", "podnamespace", "(.+)"),
              "device_uuid", "$1", "deviceuuid", "(.+)")
          )

      # 2.9 with legacy metrics exports both generations, so the newer is chosen and they are never added. The name
      # keeps a MIG suffix, GPU-a[1-0]; card drops it. The uuid gives the vendor of a card whose model is unknown.
      - record: vgpu_core:requested_slice:percent
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              hami:pod_device:core_percent or vgpu_core:legacy_scheduler:percent,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      # A slice on a card of unknown model is still billed.
      - record: vgpu_core:requested:percent
        expr: |
          vgpu_core:requested_slice:percent * on (card) group_left (label_modelName, label_device) vgpu:card:model
          or on (virtual_device_id) vgpu_core:requested_slice:percent

      - record: vgpu_core:requested:coverage
        expr: vgpu:scheduler:cards

      # Ascend's monitor gives every container the whole card's utilisation, so a card's containers share it evenly.
      # They are counted after replicas are dropped, because two ServiceMonitors can give the same job and instance.
      - record: vgpu_core:ascend_container:percent
        expr: |
          max by (namespace, workload_pod, workload_container, device_uuid) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
              hami_container_device_utilization_ratio{device_uuid!~"(GPU|MIG)-.*"} < 1e6,
              "workload_container", "$1", "container", "(.+)"),
              "workload_container", "$1", "exported_container", "(.+)"),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Readings overshoot 100, which no pod can use of one card. One that is far beyond it is garbage, and left out.
      - record: vgpu_core:monitor:percent
        expr: |
          clamp_max(max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (container, exported_container, vdevice_index) (
                hami_container_device_utilization_ratio{device_uuid=~"(GPU|MIG)-.*"} < 1e6
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
            or sum without (workload_container) (vgpu_core:ascend_container:percent)
              / on (device_uuid) group_left () count by (device_uuid) (vgpu_core:ascend_container:percent)
          ), 100)

      - record: vgpu_core:legacy_monitor:percent
        expr: |
          clamp_max(max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (ctrname, vdeviceid) (Device_utilization_desc_of_container < 1e6),
              "workload_pod", "$1", "podname", "(.+)"),
              "namespace", "$1", "podnamespace", "(.+)"),
              "device_uuid", "$1", "deviceuuid", "(.+)")
          ), 100)

      - record: vgpu_core:used_slice:percent
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              (vgpu_core:monitor:percent or vgpu_core:legacy_monitor:percent)
                unless on (namespace, workload_pod) vgpu:pod:finished
                unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", ""),
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      - record: vgpu_core:used:percent
        expr: |
          vgpu_core:used_slice:percent * on (card) group_left (label_modelName, label_device) vgpu:card:model
          or on (virtual_device_id) vgpu_core:used_slice:percent

      - record: vgpu_core:used:coverage
        expr: |
          vgpu:monitor:cards or count(hami_container_device_utilization_ratio)
          or count(Device_utilization_desc_of_container)

      # cpaas_project_resourcequota exists only on Alauda's platform. Elsewhere, leave ProjectQuota without a price.
      - record: vgpu_core:quota:percent
        expr: |
          sum by (cluster, project) (max by (cluster, project, resource) (
            cpaas_project_resourcequota{type="project-hard", resource=~"$(quotaResource)"}
          )) * $(quotaUnitPercent)

      # A quota of any resource shows that the exporter runs. The cluster stays, so that a wrong name gives NoData.
      - record: vgpu_core:quota:coverage
        expr: count by (cluster) (cpaas_project_resourcequota)
  methods:
    - name: Request
      displayName: {en: Request Usage, zh: 请求量}
      item: vGPUCoreQuota
      kind: vGPU
      unit: {en: core-hours, zh: core-hours}
      usage:
        query: vgpu_core:requested:percent
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: vgpu_core:requested:percent
      meter:
        step: 1m
        minimumDuration: 5m
        coverage: vgpu_core:requested:coverage
    - name: Usage
      displayName: {en: Used Usage, zh: 使用量}
      item: vGPUCoreUsed
      kind: vGPU
      unit: {en: core-hours, zh: core-hours}
      usage:
        query: vgpu_core:used:percent
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: vgpu_core:used:percent
      meter:
        step: 1m
        minimumDuration: 5m
        coverage: vgpu_core:used:coverage
    - name: ProjectQuota
      displayName: {en: Project Quota, zh: 项目配额}
      item: vGPUCoresProjectQuota
      kind: Project
      unit: {en: core-hours, zh: core-hours}
      usage:
        query: vgpu_core:quota:percent
        mappers: {name: project, cluster: cluster, project: project}
      meter:
        step: 1m
        coverage: vgpu_core:quota:coverage
---
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: vgpu-memory
spec:
  category: vGPUMemory
  displayName: {en: HAMi NVIDIA vGPU Memory, zh: HAMi NVIDIA vGPU Memory}
  parameters:
    # A regular expression of quota keys, which are added up. Ascend has a key for each model.
    quotaResource: limits.nvidia.com/gpumem
    # The MiB in one unit of those keys: HAMi's memoryFactor.
    quotaUnitMiB: "1"
  rules:
    interval: 30s
    records:
      # Records named hami:* and vgpu:* hold no parameter, so that other items can declare them too. Change all copies
      # alike.

      # One model for each card: the present one, else the last hour's. See hami.yaml.
      - record: hami:card:model
        expr: |
          group by (card, label_modelName) (
            label_replace(label_replace(
              topk by (device_uuid) (1, max by (device_uuid, device_type) (
                timestamp(hami_gpu_memory_limit_bytes{device_type!=""})
                or count_over_time(hami_gpu_memory_limit_bytes{device_type!=""}[1h])
              )),
              "card", "$1", "device_uuid", "(.+)"),
              "label_modelName", "$1", "device_type", "(.+)")
          )

      # Before 2.9 only nodeGPUOverview has the model, and its other labels change with the load.
      - record: vgpu:legacy_card:model
        expr: |
          group by (card, label_modelName) (
            label_replace(label_replace(
              topk by (deviceuuid) (1, max by (deviceuuid, devicetype) (
                timestamp(nodeGPUOverview{devicetype!=""})
                or count_over_time(nodeGPUOverview{devicetype!=""}[1h])
              )),
              "card", "$1", "deviceuuid", "(.+)"),
              "label_modelName", "$1", "devicetype", "(.+)")
          )

      # Older releases put NVIDIA- before every model, newer ones before some. Without it, a price outlasts an upgrade.
      - record: vgpu:card:model
        expr: |
          label_replace(label_replace(label_replace(label_replace(
            hami:card:model or on (card) vgpu:legacy_card:model,
            "label_device", "nvidia", "card", "GPU-.*"),
            "label_device", "nvidia", "label_modelName", "NVIDIA.*"),
            "label_device", "ascend", "label_modelName", "Ascend.*"),
            "label_modelName", "$1", "label_modelName", "NVIDIA-(.+)")

      # The scheduler lists cards even when idle. The GPUDeviceMemoryLimit that has a devicename is HAMi-DRA's.
      - record: vgpu:scheduler:cards
        expr: |
          count(hami_gpu_memory_limit_bytes) or count(nodeGPUOverview) or count(GPUDeviceMemoryLimit{devicename=""})

      # So does the node monitor.
      - record: vgpu:monitor:cards
        expr: count(hami_host_gpu_memory_used_bytes) or count(HostGPUMemoryUsage)

      # The monitor repeats a finished pod's last reading until the pod is deleted. kube-state-metrics is optional.
      - record: vgpu:pod:finished
        expr: |
          max by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # What a pod holds of a device, in every scrape form. See hami.yaml.
      - record: hami:pod_device:memory_bytes
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (container_index) (
                hami_vgpu_memory_allocated_bytes{exported_namespace="", namespace!="kube-system"}
                or hami_vgpu_memory_allocated_bytes{exported_namespace!="", exported_namespace!="kube-system"}
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Records named vgpu_memory:* are this item's own, coverage included, which so ends when these rules stop.

      # vGPUPodsDeviceAllocated is bytes, despite its name. It ends with 2.7, where max keeps one of the two.
      - record: vgpu_memory:legacy_scheduler:bytes
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (containeridx) (vGPUMemoryAllocated{podnamespace!="kube-system"})
              or sum without (containeridx, deviceusedcore) (vGPUPodsDeviceAllocated{podnamespace!="kube-system"}),
              "workload_pod", "$1", "podname", "(.+)"),
              "namespace", "$1", "podnamespace", "(.+)"),
              "device_uuid", "$1", "deviceuuid", "(.+)")
          )

      # 2.9 with legacy metrics exports both generations, so the newer is chosen and they are never added. The name
      # keeps a MIG suffix, GPU-a[1-0]; card drops it. The uuid gives the vendor of a card whose model is unknown.
      - record: vgpu_memory:requested_slice:bytes
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              hami:pod_device:memory_bytes or vgpu_memory:legacy_scheduler:bytes,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      # A slice on a card of unknown model is still billed.
      - record: vgpu_memory:requested:bytes
        expr: |
          vgpu_memory:requested_slice:bytes * on (card) group_left (label_modelName, label_device) vgpu:card:model
          or on (virtual_device_id) vgpu_memory:requested_slice:bytes

      - record: vgpu_memory:requested:coverage
        expr: vgpu:scheduler:cards

      # The count in a container can underflow to about 1.8e19 bytes. No card has 10 TB, so such a reading is left out.
      - record: vgpu_memory:monitor:bytes
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (container, exported_container, vdevice_index) (hami_vgpu_memory_used_bytes < 1e13),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      - record: vgpu_memory:legacy_monitor:bytes
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (ctrname, vdeviceid) (vGPU_device_memory_usage_in_bytes < 1e13),
              "workload_pod", "$1", "podname", "(.+)"),
              "namespace", "$1", "podnamespace", "(.+)"),
              "device_uuid", "$1", "deviceuuid", "(.+)")
          )

      - record: vgpu_memory:used_slice:bytes
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              (vgpu_memory:monitor:bytes or vgpu_memory:legacy_monitor:bytes)
                unless on (namespace, workload_pod) vgpu:pod:finished
                unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", ""),
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      - record: vgpu_memory:used:bytes
        expr: |
          vgpu_memory:used_slice:bytes * on (card) group_left (label_modelName, label_device) vgpu:card:model
          or on (virtual_device_id) vgpu_memory:used_slice:bytes

      - record: vgpu_memory:used:coverage
        expr: vgpu:monitor:cards or count(hami_vgpu_memory_used_bytes) or count(vGPU_device_memory_usage_in_bytes)

      # cpaas_project_resourcequota exists only on Alauda's platform. Elsewhere, leave ProjectQuota without a price.
      - record: vgpu_memory:quota:mebibytes
        expr: |
          sum by (cluster, project) (max by (cluster, project, resource) (
            cpaas_project_resourcequota{type="project-hard", resource=~"$(quotaResource)"}
          )) * $(quotaUnitMiB)

      # A quota of any resource shows that the exporter runs. The cluster stays, so that a wrong name gives NoData.
      - record: vgpu_memory:quota:coverage
        expr: count by (cluster) (cpaas_project_resourcequota)
  methods:
    - name: Request
      displayName: {en: Request Usage, zh: 请求量}
      item: vGPURamBytesQuota
      kind: vGPU
      unit: {en: Gi-hours, zh: Gi-hours}
      divisor: 1073741824
      usage:
        query: vgpu_memory:requested:bytes
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: vgpu_memory:requested:bytes
      meter:
        step: 1m
        minimumDuration: 5m
        coverage: vgpu_memory:requested:coverage
    - name: Used
      displayName: {en: Used Usage, zh: 使用量}
      item: vGPURamBytesUsed
      kind: vGPU
      unit: {en: Gi-hours, zh: Gi-hours}
      divisor: 1073741824
      usage:
        query: vgpu_memory:used:bytes
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: vgpu_memory:used:bytes
      meter:
        step: 1m
        minimumDuration: 5m
        coverage: vgpu_memory:used:coverage
    - name: ProjectQuota
      displayName: {en: Project Quota, zh: 项目配额}
      item: vGPURamBytesProjectQuota
      kind: Project
      unit: {en: Gi-hours, zh: Gi-hours}
      divisor: 1024
      usage:
        query: vgpu_memory:quota:mebibytes
        mappers: {name: project, cluster: cluster, project: project}
      meter:
        step: 1m
        coverage: vgpu_memory:quota:coverage
