# GiB-hours of device memory that HAMi 2.9 or later has allocated, on NVIDIA or Ascend cards, and of project quota.
# It needs the metrics of HAMi's scheduler (port 9395), with or without honorLabels, from any number of replicas.
# A pod pays from when it is scheduled until it ends, whether or not it uses the card. Price label: modelName.
#
# The category, items, kinds and display texts are those of Alauda's guide, so that slark's history carries on.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: hami
spec:
  category: HAMi
  displayName: {en: HAMi Virtual Device, zh: HAMi 虚拟设备}
  parameters:
    # A regular expression of quota keys, which are added up. Ascend has a key for each model.
    quotaResource: requests.nvidia.com/gpumem
    # The bytes in one unit of those keys: a MiB, times HAMi's memoryFactor if that is set.
    quotaUnitBytes: "1048576"
    # Regular expressions of what pods request, as kube-state-metrics spells it: HAMi's own keys, and those that are
    # HAMi's only on its nodes.
    resources: nvidia_com_gpu(alloc|cores|mem.*)|huawei_com_Ascend.*_(core|memory)
    nodeResources: nvidia_com_gpu|huawei_com_Ascend.*
    # How long a Running pod may go unnamed before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    # Every record is used bare, with no matchers, range or offset, so that hours from before the rules can be billed.
    records:
      # A card is known by its node and its id. It has one model, because a second would fail the join. A present series
      # wins, since a timestamp exceeds any count. While there is none (a change of leader, an unhealthy node), the last
      # hour's holds.
      - record: hami_memory:card:model
        expr: |
          group by (node, card, label_modelName) (
            topk by (node, card) (1,
              label_replace(label_replace(label_replace(
                max by (instance, node, exported_node, device_uuid, device_type) (
                  timestamp(hami_gpu_memory_limit_bytes{device_type!=""})
                  or count_over_time(hami_gpu_memory_limit_bytes{device_type!=""}[1h])
                ),
                "node", "$1", "exported_node", "(.+)"),
                "card", "$1", "device_uuid", "(.+)"),
                "label_modelName", "$1", "device_type", "(.+)")
            )
          )

      # What each scrape target says that a pod holds of a device. Without honorLabels, namespace and pod name the
      # scheduler, often in kube-system, and the workload is in exported_*. HAMi 2.9 lists init containers for the pod's
      # whole life, and nothing tells them from the others, so they are billed; 2.10 has one series for a pod. The pod
      # goes into a new label: overwriting pod fails on replicas that differ by nothing else. Replicas and double
      # scrapes are dropped after the sum, which is also right while two versions run.
      - record: hami_memory:pod_device:bytes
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

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: hami_memory:pod:finished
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
      - record: hami_memory:pod_device:mig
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

      # The name keeps a MIG suffix; card drops it.
      - record: hami_memory:slice:bytes
        expr: |
          label_replace(
            label_join(
              hami_memory:pod_device:bytes
              unless on (namespace, workload_pod) hami_memory:pod:finished
              unless on (namespace, workload_pod, device_uuid) hami_memory:pod_device:mig,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*")

      # A slice on a card of unknown model is still billed, at the price without overrides.
      - record: hami_memory:allocated:bytes
        expr: |
          label_join(
            hami_memory:slice:bytes * on (node, card) group_left (label_modelName) hami_memory:card:model
            or on (virtual_device_id) hami_memory:slice:bytes,
            "node_card", "/", "node", "card")

      # Only the leading scheduler exports devices, and it does so even when nothing is allocated.
      - record: hami_memory:allocated:coverage
        expr: count(hami_gpu_memory_limit_bytes)

      # The nodes whose cards HAMi hands out.
      - record: hami_memory:node:listed
        expr: |
          group by (node) (
            label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m])),
              "node", "$1", "exported_node", "(.+)")
          )

      # Pods that have been Running for a while, and asked HAMi for a device.
      - record: hami_memory:pod:requesting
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
          ) and on (node) hami_memory:node:listed

      - record: hami_memory:pod:unnamed
        expr: |
          hami_memory:pod:requesting
          unless on (namespace, workload_pod) hami_memory:pod_device:bytes
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(hami_vgpu_memory_allocated_bytes[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # The last series shows that this rule ran.
      - record: hami_memory:allocated:gaps
        expr: |
          label_replace(hami_memory:pod:unnamed, "gap", "no series names this pod", "", "")
          or vector(0)

      # Only the cards that are listed now, so that a removed node has no idle cost.
      - record: hami_memory:capacity:bytes
        expr: |
          label_join(
            max by (node, device_uuid, label_modelName) (
              label_replace(label_replace(
                hami_gpu_memory_limit_bytes > 0,
                "node", "$1", "exported_node", "(.+)"),
                "label_modelName", "$1", "device_type", "(.+)")
            ),
            "node_card", "/", "node", "device_uuid")

      # From the node monitor, which repeats a finished pod's last reading. One that has underflowed is left out.
      - record: hami_memory:used:bytes
        expr: |
          label_join(
            max by (namespace, workload_pod, device_uuid) (
              label_replace(label_replace(label_replace(
                sum without (container, exported_container, vdevice_index) (
                  hami_vgpu_memory_used_bytes < 1e13
                ),
                "workload_pod", "$1", "pod", "(.+)"),
                "workload_pod", "$1", "exported_pod", "(.+)"),
                "namespace", "$1", "exported_namespace", "(.+)")
            ),
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod")
          and on (virtual_device_id) hami_memory:slice:bytes

      # cpaas_project_resourcequota exists only on Alauda's platform. Elsewhere, leave ProjectQuota without a price.
      - record: hami_memory:quota:bytes
        expr: |
          sum by (cluster, project) (max by (cluster, project, resource) (
            cpaas_project_resourcequota{type="project-hard", resource=~"$(quotaResource)"}
          )) * $(quotaUnitBytes)

      # A quota of any resource shows that the exporter runs, so an hour without a memory quota costs 0.
      # The cluster stays, so that a wrong --cluster-name gives NoData.
      - record: hami_memory:quota:coverage
        expr: count by (cluster) (cpaas_project_resourcequota)
  methods:
    - name: MemoryAllocation
      displayName: {en: Allocated vMemory, zh: 显存分配量}
      item: hamiVirtualMemoryAllocationGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: hami_memory:allocated:bytes
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: hami_memory:allocated:bytes
      meter:
        step: 1m
        coverage: hami_memory:allocated:coverage
        gaps: hami_memory:allocated:gaps > 0
        mappers: {pod: workload_pod, device: device_uuid, node: node}
        capacity: {query: "hami_memory:capacity:bytes", by: node_card}
        used: hami_memory:used:bytes
    - name: ProjectQuota
      displayName: {en: Project vMemory Quota, zh: 项目显存配额}
      item: projectVirtualDeviceMemoryGiBHours
      kind: Project
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: hami_memory:quota:bytes
        mappers: {name: project, cluster: cluster, project: project}
      meter:
        step: 1m
        coverage: hami_memory:quota:coverage
