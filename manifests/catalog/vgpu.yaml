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
    # Regular expressions of what pods request, as kube-state-metrics spells it: HAMi's own keys, and those that are
    # HAMi's only on its nodes.
    resources: nvidia_com_gpu(alloc|cores|mem.*)|huawei_com_Ascend.*_(core|memory)
    nodeResources: nvidia_com_gpu|huawei_com_Ascend.*
    # How long a Running pod may go unnamed, or a monitor be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # Records named vgpu:* hold no parameter, and both items declare them. Change both copies alike.

      # One type for each node's card: the present one, else the last hour's. See hami.yaml. Before 2.9 only
      # nodeGPUOverview has it, and its other labels change with the load.
      # The subtractions let the newer name win.
      - record: vgpu:card:type
        expr: |
          topk by (node, card) (1,
            label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
              max by (instance, node, exported_node, device_uuid, device_type) (
                timestamp(hami_gpu_memory_limit_bytes{device_type!=""})
                or count_over_time(hami_gpu_memory_limit_bytes{device_type!=""}[1h])
              )
              or max by (nodeid, deviceuuid, devicetype) (
                timestamp(nodeGPUOverview{devicetype!=""}) - 3600
                or count_over_time(nodeGPUOverview{devicetype!=""}[1h]) - 1e6
              ),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)"),
              "card", "$1", "device_uuid", "(.+)"),
              "card", "$1", "deviceuuid", "(.+)"),
              "type", "$1", "device_type", "(.+)"),
              "type", "$1", "devicetype", "(.+)")
          )

      # Older releases put NVIDIA- before every model, newer ones before some. Without it, a price outlasts an upgrade.
      # The type stays until the aggregation: Prometheus 2.51 to 3.8 refuse series that become equal, even at different
      # times.
      - record: vgpu:card:labels
        expr: |
          group by (node, card, label_modelName, label_device) (
            label_replace(label_replace(label_replace(label_replace(
              vgpu:card:type,
              "label_modelName", "$1", "type", "(?:NVIDIA-)?(.+)"),
              "label_device", "nvidia", "card", "GPU-.*"),
              "label_device", "nvidia", "type", "NVIDIA.*"),
              "label_device", "ascend", "type", "Ascend.*")
          )

      # The scheduler lists cards even when idle. The GPUDeviceMemoryLimit that has a devicename is HAMi-DRA's.
      - record: vgpu:scheduler:cards
        expr: |
          count(hami_gpu_memory_limit_bytes) or count(nodeGPUOverview) or count(GPUDeviceMemoryLimit{devicename=""})

      # So does the node monitor.
      - record: vgpu:monitor:cards
        expr: count(hami_host_gpu_memory_used_bytes) or count(HostGPUMemoryUsage)

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: vgpu:pod:ended
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1
              unless on (namespace, pod, exported_namespace, exported_pod)
                kube_pod_status_phase{phase=~"Pending|Running"} == 1,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # HAMi 2.9 writes a MIG instance as GPU-a[1-0], and 2.10 as GPU-a. While both are scraped, the first counts.
      - record: vgpu:pod_device:mig
        expr: |
          label_replace(
            group by (namespace, workload_pod, card) (
              label_replace(label_replace(label_replace(label_replace(
                hami_vgpu_memory_allocated_bytes{device_uuid=~".+]"},
                "workload_pod", "$1", "pod", "(.+)"),
                "workload_pod", "$1", "exported_pod", "(.+)"),
                "namespace", "$1", "exported_namespace", "(.+)"),
                "card", "$1", "device_uuid", "([^[]+).*")
            ),
            "device_uuid", "$1", "card", "(.+)")

      # The nodes whose cards HAMi hands out.
      - record: vgpu:node:listed
        expr: |
          group by (node) (
            label_replace(label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m]))
              or group by (nodeid) (last_over_time(GPUDeviceMemoryLimit{devicename=""}[10m])),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)")
          )

      # Records named vgpu_core:* are this item's own, coverage included, which so ends when these rules stop.

      # What a pod holds of a device, in every scrape form. See hami.yaml.
      - record: vgpu_core:scheduler:percent
        expr: |
          max by (namespace, workload_pod, node, device_uuid) (
            label_replace(label_replace(label_replace(label_replace(
              sum without (container_index) (
                hami_vgpu_core_allocated_ratio{exported_namespace="", namespace!="kube-system"}
                or hami_vgpu_core_allocated_ratio{exported_namespace!="", exported_namespace!="kube-system"}
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          )

      # vGPUCorePercentage ends with 2.7 and vGPUCoreAllocated begins with it. Of the two, max keeps one.
      - record: vgpu_core:legacy_scheduler:percent
        expr: |
          max by (namespace, workload_pod, node, device_uuid) (
            label_replace(label_replace(label_replace(label_replace(
              max by (podnamespace, podname, nodename, deviceuuid) (
                sum without (containeridx) (vGPUCoreAllocated{podnamespace!="kube-system"})
                or sum without (containeridx) (vGPUCorePercentage{podnamespace!="kube-system"})
              ),
              "workload_pod", "$1", "podname", "(.+)"),
              "namespace", "$1", "podnamespace", "(.+)"),
              "node", "$1", "nodename", "(.+)"),
              "device_uuid", "$1", "deviceuuid", "(.+)")
          )

      # 2.9 with legacy metrics exports both generations, so the newer is chosen and they are never added. The name
      # keeps a MIG suffix, GPU-a[1-0]; card drops it. The uuid gives the vendor of a card whose model is unknown.
      - record: vgpu_core:requested_slice:percent
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              (vgpu_core:scheduler:percent
                or on (namespace, workload_pod, device_uuid) vgpu_core:legacy_scheduler:percent)
              unless on (namespace, workload_pod) vgpu:pod:ended
              unless on (namespace, workload_pod, device_uuid) vgpu:pod_device:mig,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      # NVIDIA's and Ascend's cores are allocated in percent, and their limit is inflated by oversubscription or counts
      # AI cores. Other makers' are allocated in the unit of their limit, such as 8 of 16. This is the percent of a card
      # in one unit.
      - record: vgpu_core:card:percent
        expr: |
          vgpu:card:labels * on (node, card) group_left () (100 / max by (node, card) (
            label_replace(label_replace(label_replace(label_replace(
              last_over_time(hami_gpu_core_limit_ratio{device_uuid!~"GPU-.*"}[1h]) > 0
              or max by (nodeid, deviceuuid) (
                last_over_time(GPUDeviceCoreLimit{deviceuuid!~"GPU-.*", devicename=""}[1h]) > 0
              ),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)"),
              "card", "$1", "device_uuid", "(.+)"),
              "card", "$1", "deviceuuid", "(.+)")
          ))
          unless on (label_device) label_replace(vector(1), "label_device", "nvidia", "", "")
          unless on (label_device) label_replace(vector(1), "label_device", "ascend", "", "")
          or vgpu:card:labels

      # A slice on a card of unknown model is still billed.
      - record: vgpu_core:requested:percent
        expr: |
          vgpu_core:requested_slice:percent
            * on (node, card) group_left (label_modelName, label_device) vgpu_core:card:percent
          or on (virtual_device_id) vgpu_core:requested_slice:percent

      - record: vgpu_core:requested:coverage
        expr: vgpu:scheduler:cards

      # Pods that have been Running for a while, and asked HAMi for a device.
      - record: vgpu_core:pod:requesting
        expr: |
          group by (namespace, workload_pod, node) (
            label_replace(label_replace(label_replace(label_replace(
              kube_pod_container_resource_requests{resource=~"$(resources)"} > 0
              and on (namespace, pod, exported_namespace, exported_pod, uid) (
                kube_pod_status_phase{phase="Running"} == 1
                and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          )
          or group by (namespace, workload_pod, node) (
            label_replace(label_replace(label_replace(label_replace(
              kube_pod_container_resource_requests{resource=~"$(nodeResources)"} > 0
              and on (namespace, pod, exported_namespace, exported_pod, uid) (
                kube_pod_status_phase{phase="Running"} == 1
                and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          ) and on (node) vgpu:node:listed

      - record: vgpu_core:requested:unnamed
        expr: |
          vgpu_core:pod:requesting
          unless on (namespace, workload_pod) (vgpu_core:scheduler:percent or vgpu_core:legacy_scheduler:percent)
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod, podnamespace, podname) (
              last_over_time(hami_vgpu_core_allocated_ratio[$(gapWindow)])
              or last_over_time(vGPUCoreAllocated[$(gapWindow)])
              or last_over_time(vGPUCorePercentage[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)"),
            "workload_pod", "$1", "podname", "(.+)"),
            "namespace", "$1", "podnamespace", "(.+)")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # Schedulers up to 2.7 can keep a deleted pod until they are restarted. Only they have this metric.
      - record: vgpu_core:requested:deleted
        expr: |
          label_replace(label_replace(
            group by (podnamespace, podname) (
              vGPUCorePercentage{podnamespace!="kube-system"} and vGPUCorePercentage offset $(gapWindow)
            ),
            "workload_pod", "$1", "podname", "(.+)"),
            "namespace", "$1", "podnamespace", "(.+)")
          and on () kube_pod_status_phase
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(kube_pod_status_phase[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")

      # The last series shows that this rule ran.
      - record: vgpu_core:requested:gaps
        expr: |
          label_replace(vgpu_core:requested:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(group by (namespace, workload_pod) (vgpu_core:requested:deleted),
            "gap", "this pod is billed, but does not exist", "", "")
          or vector(0)

      # Ascend's monitor gives every container the whole card's utilisation, so a card's containers share it evenly.
      # They are counted for each target, which is one node's. Two ServiceMonitors can give the same job and instance.
      - record: vgpu_core:ascend_container:percent
        expr: |
          max by (job, instance, namespace, workload_pod, workload_container, device_uuid) (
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
              / on (job, instance, device_uuid) group_left ()
              count by (job, instance, device_uuid) (vgpu_core:ascend_container:percent)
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

      # The monitor repeats the last reading of a finished pod until the pod is deleted.
      - record: vgpu_core:used_slice:percent
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              (vgpu_core:monitor:percent or vgpu_core:legacy_monitor:percent)
              unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")
              unless on (namespace, workload_pod) vgpu:pod:ended,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      - record: vgpu_core:pod_card:held
        expr: |
          group by (namespace, workload_pod, node, card) (
            label_replace(
              vgpu_core:scheduler:percent or vgpu_core:legacy_scheduler:percent,
              "card", "$1", "device_uuid", "([^[]+).*")
          )

      # The monitor names no node. Where nodes share a card's id, the scheduler says on which the pod is.
      - record: vgpu_core:used:percent
        expr: |
          vgpu_core:used_slice:percent * on (card) group_left (label_modelName, label_device) (
            vgpu:card:labels and on (card) count by (card) (vgpu:card:type) == 1
          )
          or on (virtual_device_id) vgpu_core:used_slice:percent
            * on (namespace, workload_pod, card) group_left (label_modelName, label_device)
            topk by (namespace, workload_pod, card) (1,
              vgpu_core:pod_card:held * on (node, card) group_left (label_modelName, label_device) vgpu:card:labels
            )
          or on (virtual_device_id) vgpu_core:used_slice:percent

      - record: vgpu_core:used:coverage
        expr: |
          vgpu:monitor:cards or count(hami_container_device_utilization_ratio)
          or count(Device_utilization_desc_of_container)

      # The cards that a monitor has listed.
      - record: vgpu_core:monitor:lately
        expr: |
          label_replace(label_replace(
            group by (device_uuid, deviceuuid, node) (
              last_over_time(hami_host_gpu_memory_used_bytes[$(gapWindow)])
              or last_over_time(HostGPUMemoryUsage[$(gapWindow)])
              or last_over_time(hami_container_device_utilization_ratio[$(gapWindow)])
              or last_over_time(Device_utilization_desc_of_container[$(gapWindow)])
            ),
            "card", "$1", "device_uuid", "(.+)"),
            "card", "$1", "deviceuuid", "(.+)")

      # A pod has no series until it touches its card, so it is a gap only if the card's monitor is silent.
      - record: vgpu_core:used:unnamed
        expr: |
          vgpu_core:pod:requesting
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod, podnamespace, podname) (
              last_over_time(hami_container_device_utilization_ratio[$(gapWindow)])
              or last_over_time(Device_utilization_desc_of_container[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)"),
            "workload_pod", "$1", "podname", "(.+)"),
            "namespace", "$1", "podnamespace", "(.+)")
          unless on (namespace, workload_pod) (vgpu_core:pod_card:held and on (card) vgpu_core:monitor:lately)
          unless on (node) vgpu_core:monitor:lately
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # A second job may still scrape the same exporter. Its `up` would not do: a node's exporters may share instance.
      - record: vgpu_core:used:down
        expr: |
          group by (job, instance, node) (
            up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
          )
          and on (job, instance) (
            last_over_time(hami_host_gpu_memory_used_bytes[1h]) or last_over_time(HostGPUMemoryUsage[1h])
            or last_over_time(hami_container_device_utilization_ratio[1h])
            or last_over_time(Device_utilization_desc_of_container[1h])
          )
          unless on (instance) (
            hami_host_gpu_memory_used_bytes or HostGPUMemoryUsage
            or hami_container_device_utilization_ratio or Device_utilization_desc_of_container
          )

      # The last series shows that this rule ran.
      - record: vgpu_core:used:gaps
        expr: |
          label_replace(vgpu_core:used:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(vgpu_core:used:down, "gap", "this target is down", "", "")
          or vector(0)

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
        gaps: vgpu_core:requested:gaps > 0
        mappers: {pod: workload_pod, device: device_uuid, node: node}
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
        gaps: vgpu_core:used:gaps > 0
        mappers: {pod: workload_pod, device: device_uuid}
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
    # Regular expressions of what pods request, as kube-state-metrics spells it: HAMi's own keys, and those that are
    # HAMi's only on its nodes.
    resources: nvidia_com_gpu(alloc|cores|mem.*)|huawei_com_Ascend.*_(core|memory)
    nodeResources: nvidia_com_gpu|huawei_com_Ascend.*
    # How long a Running pod may go unnamed, or a monitor be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # Records named vgpu:* hold no parameter, and both items declare them. Change both copies alike.

      # One type for each node's card: the present one, else the last hour's. See hami.yaml. Before 2.9 only
      # nodeGPUOverview has it, and its other labels change with the load.
      # The subtractions let the newer name win.
      - record: vgpu:card:type
        expr: |
          topk by (node, card) (1,
            label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
              max by (instance, node, exported_node, device_uuid, device_type) (
                timestamp(hami_gpu_memory_limit_bytes{device_type!=""})
                or count_over_time(hami_gpu_memory_limit_bytes{device_type!=""}[1h])
              )
              or max by (nodeid, deviceuuid, devicetype) (
                timestamp(nodeGPUOverview{devicetype!=""}) - 3600
                or count_over_time(nodeGPUOverview{devicetype!=""}[1h]) - 1e6
              ),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)"),
              "card", "$1", "device_uuid", "(.+)"),
              "card", "$1", "deviceuuid", "(.+)"),
              "type", "$1", "device_type", "(.+)"),
              "type", "$1", "devicetype", "(.+)")
          )

      # Older releases put NVIDIA- before every model, newer ones before some. Without it, a price outlasts an upgrade.
      # The type stays until the aggregation: Prometheus 2.51 to 3.8 refuse series that become equal, even at different
      # times.
      - record: vgpu:card:labels
        expr: |
          group by (node, card, label_modelName, label_device) (
            label_replace(label_replace(label_replace(label_replace(
              vgpu:card:type,
              "label_modelName", "$1", "type", "(?:NVIDIA-)?(.+)"),
              "label_device", "nvidia", "card", "GPU-.*"),
              "label_device", "nvidia", "type", "NVIDIA.*"),
              "label_device", "ascend", "type", "Ascend.*")
          )

      # The scheduler lists cards even when idle. The GPUDeviceMemoryLimit that has a devicename is HAMi-DRA's.
      - record: vgpu:scheduler:cards
        expr: |
          count(hami_gpu_memory_limit_bytes) or count(nodeGPUOverview) or count(GPUDeviceMemoryLimit{devicename=""})

      # So does the node monitor.
      - record: vgpu:monitor:cards
        expr: count(hami_host_gpu_memory_used_bytes) or count(HostGPUMemoryUsage)

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: vgpu:pod:ended
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1
              unless on (namespace, pod, exported_namespace, exported_pod)
                kube_pod_status_phase{phase=~"Pending|Running"} == 1,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # HAMi 2.9 writes a MIG instance as GPU-a[1-0], and 2.10 as GPU-a. While both are scraped, the first counts.
      - record: vgpu:pod_device:mig
        expr: |
          label_replace(
            group by (namespace, workload_pod, card) (
              label_replace(label_replace(label_replace(label_replace(
                hami_vgpu_memory_allocated_bytes{device_uuid=~".+]"},
                "workload_pod", "$1", "pod", "(.+)"),
                "workload_pod", "$1", "exported_pod", "(.+)"),
                "namespace", "$1", "exported_namespace", "(.+)"),
                "card", "$1", "device_uuid", "([^[]+).*")
            ),
            "device_uuid", "$1", "card", "(.+)")

      # The nodes whose cards HAMi hands out.
      - record: vgpu:node:listed
        expr: |
          group by (node) (
            label_replace(label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m]))
              or group by (nodeid) (last_over_time(GPUDeviceMemoryLimit{devicename=""}[10m])),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)")
          )

      # Records named vgpu_memory:* are this item's own, coverage included, which so ends when these rules stop.

      # What a pod holds of a device, in every scrape form. See hami.yaml.
      - record: vgpu_memory:scheduler:bytes
        expr: |
          max by (namespace, workload_pod, node, device_uuid) (
            label_replace(label_replace(label_replace(label_replace(
              sum without (container_index) (
                hami_vgpu_memory_allocated_bytes{exported_namespace="", namespace!="kube-system"}
                or hami_vgpu_memory_allocated_bytes{exported_namespace!="", exported_namespace!="kube-system"}
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          )

      # vGPUPodsDeviceAllocated is bytes, despite its name. It ends with 2.7, where max keeps one of the two.
      - record: vgpu_memory:legacy_scheduler:bytes
        expr: |
          max by (namespace, workload_pod, node, device_uuid) (
            label_replace(label_replace(label_replace(label_replace(
              max by (podnamespace, podname, nodename, deviceuuid) (
                sum without (containeridx) (vGPUMemoryAllocated{podnamespace!="kube-system"})
                or sum without (containeridx, deviceusedcore) (vGPUPodsDeviceAllocated{podnamespace!="kube-system"})
              ),
              "workload_pod", "$1", "podname", "(.+)"),
              "namespace", "$1", "podnamespace", "(.+)"),
              "node", "$1", "nodename", "(.+)"),
              "device_uuid", "$1", "deviceuuid", "(.+)")
          )

      # 2.9 with legacy metrics exports both generations, so the newer is chosen and they are never added. The name
      # keeps a MIG suffix, GPU-a[1-0]; card drops it. The uuid gives the vendor of a card whose model is unknown.
      - record: vgpu_memory:requested_slice:bytes
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              (vgpu_memory:scheduler:bytes
                or on (namespace, workload_pod, device_uuid) vgpu_memory:legacy_scheduler:bytes)
              unless on (namespace, workload_pod) vgpu:pod:ended
              unless on (namespace, workload_pod, device_uuid) vgpu:pod_device:mig,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      # A slice on a card of unknown model is still billed.
      - record: vgpu_memory:requested:bytes
        expr: |
          vgpu_memory:requested_slice:bytes
            * on (node, card) group_left (label_modelName, label_device) vgpu:card:labels
          or on (virtual_device_id) vgpu_memory:requested_slice:bytes

      - record: vgpu_memory:requested:coverage
        expr: vgpu:scheduler:cards

      # Pods that have been Running for a while, and asked HAMi for a device.
      - record: vgpu_memory:pod:requesting
        expr: |
          group by (namespace, workload_pod, node) (
            label_replace(label_replace(label_replace(label_replace(
              kube_pod_container_resource_requests{resource=~"$(resources)"} > 0
              and on (namespace, pod, exported_namespace, exported_pod, uid) (
                kube_pod_status_phase{phase="Running"} == 1
                and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          )
          or group by (namespace, workload_pod, node) (
            label_replace(label_replace(label_replace(label_replace(
              kube_pod_container_resource_requests{resource=~"$(nodeResources)"} > 0
              and on (namespace, pod, exported_namespace, exported_pod, uid) (
                kube_pod_status_phase{phase="Running"} == 1
                and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          ) and on (node) vgpu:node:listed

      - record: vgpu_memory:requested:unnamed
        expr: |
          vgpu_memory:pod:requesting
          unless on (namespace, workload_pod) (vgpu_memory:scheduler:bytes or vgpu_memory:legacy_scheduler:bytes)
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod, podnamespace, podname) (
              last_over_time(hami_vgpu_memory_allocated_bytes[$(gapWindow)])
              or last_over_time(vGPUMemoryAllocated[$(gapWindow)])
              or last_over_time(vGPUPodsDeviceAllocated[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)"),
            "workload_pod", "$1", "podname", "(.+)"),
            "namespace", "$1", "podnamespace", "(.+)")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # Schedulers up to 2.7 can keep a deleted pod until they are restarted. Only they have this metric.
      - record: vgpu_memory:requested:deleted
        expr: |
          label_replace(label_replace(
            group by (podnamespace, podname) (
              vGPUPodsDeviceAllocated{podnamespace!="kube-system"} and vGPUPodsDeviceAllocated offset $(gapWindow)
            ),
            "workload_pod", "$1", "podname", "(.+)"),
            "namespace", "$1", "podnamespace", "(.+)")
          and on () kube_pod_status_phase
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(kube_pod_status_phase[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")

      # The last series shows that this rule ran.
      - record: vgpu_memory:requested:gaps
        expr: |
          label_replace(vgpu_memory:requested:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(group by (namespace, workload_pod) (vgpu_memory:requested:deleted),
            "gap", "this pod is billed, but does not exist", "", "")
          or vector(0)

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

      # The monitor repeats the last reading of a finished pod until the pod is deleted.
      - record: vgpu_memory:used_slice:bytes
        expr: |
          label_replace(label_replace(label_replace(
            label_join(
              (vgpu_memory:monitor:bytes or vgpu_memory:legacy_monitor:bytes)
              unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")
              unless on (namespace, workload_pod) vgpu:pod:ended,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*"),
            "label_device", "nvidia", "device_uuid", "(GPU|MIG)-.*"),
            "label_device", "ascend", "device_uuid", ".*Ascend.*")

      - record: vgpu_memory:pod_card:held
        expr: |
          group by (namespace, workload_pod, node, card) (
            label_replace(
              vgpu_memory:scheduler:bytes or vgpu_memory:legacy_scheduler:bytes,
              "card", "$1", "device_uuid", "([^[]+).*")
          )

      # The monitor names no node. Where nodes share a card's id, the scheduler says on which the pod is.
      - record: vgpu_memory:used:bytes
        expr: |
          vgpu_memory:used_slice:bytes * on (card) group_left (label_modelName, label_device) (
            vgpu:card:labels and on (card) count by (card) (vgpu:card:type) == 1
          )
          or on (virtual_device_id) vgpu_memory:used_slice:bytes
            * on (namespace, workload_pod, card) group_left (label_modelName, label_device)
            topk by (namespace, workload_pod, card) (1,
              vgpu_memory:pod_card:held * on (node, card) group_left (label_modelName, label_device) vgpu:card:labels
            )
          or on (virtual_device_id) vgpu_memory:used_slice:bytes

      - record: vgpu_memory:used:coverage
        expr: vgpu:monitor:cards or count(hami_vgpu_memory_used_bytes) or count(vGPU_device_memory_usage_in_bytes)

      # The cards that a monitor has listed.
      - record: vgpu_memory:monitor:lately
        expr: |
          label_replace(label_replace(
            group by (device_uuid, deviceuuid, node) (
              last_over_time(hami_host_gpu_memory_used_bytes[$(gapWindow)])
              or last_over_time(HostGPUMemoryUsage[$(gapWindow)])
              or last_over_time(hami_vgpu_memory_used_bytes[$(gapWindow)])
              or last_over_time(vGPU_device_memory_usage_in_bytes[$(gapWindow)])
            ),
            "card", "$1", "device_uuid", "(.+)"),
            "card", "$1", "deviceuuid", "(.+)")

      # A pod has no series until it touches its card, so it is a gap only if the card's monitor is silent.
      - record: vgpu_memory:used:unnamed
        expr: |
          vgpu_memory:pod:requesting
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod, podnamespace, podname) (
              last_over_time(hami_vgpu_memory_used_bytes[$(gapWindow)])
              or last_over_time(vGPU_device_memory_usage_in_bytes[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)"),
            "workload_pod", "$1", "podname", "(.+)"),
            "namespace", "$1", "podnamespace", "(.+)")
          unless on (namespace, workload_pod) (vgpu_memory:pod_card:held and on (card) vgpu_memory:monitor:lately)
          unless on (node) vgpu_memory:monitor:lately
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # A second job may still scrape the same exporter. Its `up` would not do: a node's exporters may share instance.
      - record: vgpu_memory:used:down
        expr: |
          group by (job, instance, node) (
            up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
          )
          and on (job, instance) (
            last_over_time(hami_host_gpu_memory_used_bytes[1h]) or last_over_time(HostGPUMemoryUsage[1h])
            or last_over_time(hami_vgpu_memory_used_bytes[1h])
            or last_over_time(vGPU_device_memory_usage_in_bytes[1h])
          )
          unless on (instance) (
            hami_host_gpu_memory_used_bytes or HostGPUMemoryUsage
            or hami_vgpu_memory_used_bytes or vGPU_device_memory_usage_in_bytes
          )

      # The last series shows that this rule ran.
      - record: vgpu_memory:used:gaps
        expr: |
          label_replace(vgpu_memory:used:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(vgpu_memory:used:down, "gap", "this target is down", "", "")
          or vector(0)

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
        gaps: vgpu_memory:requested:gaps > 0
        mappers: {pod: workload_pod, device: device_uuid, node: node}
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
        gaps: vgpu_memory:used:gaps > 0
        mappers: {pod: workload_pod, device: device_uuid}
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
