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
  rules:
    interval: 30s
    # Every record is used bare, with no matchers, range or offset, so that hours from before the rules can be billed.
    records:
      # Records named hami:* hold no parameter, so that other items can declare them too. Change all copies alike.

      # Only the leading scheduler exports devices, and it does so even when nothing is allocated.
      - record: hami:card:capacity_bytes
        expr: |
          max by (card) (label_replace(hami_gpu_memory_limit_bytes, "card", "$1", "device_uuid", "(.+)"))

      # One model for each card, because a second would fail the join. A present series wins, since a timestamp
      # exceeds any count. While there is none (a change of leader, an unhealthy node), the last hour's holds.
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

      # What each scrape target says that a pod holds of a device. Without honorLabels, namespace and pod name the
      # scheduler, often in kube-system, and the workload is in exported_*. HAMi 2.9 lists init containers for the
      # pod's whole life, and nothing tells them from the others, so they are billed; 2.10 has one series for a pod.
      # The pod goes into a new label: overwriting pod fails on replicas that differ by nothing else.
      # Replicas and double scrapes are dropped after the sum, which is also right while two versions run.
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

      # HAMi 2.9 writes a MIG instance as GPU-a[1-0] and its card as GPU-a. The name keeps the suffix; card drops it.
      - record: hami:slice:memory_bytes
        expr: |
          label_replace(
            label_join(hami:pod_device:memory_bytes,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*")

      # Records named hami_memory:* are this item's own, coverage included, which so ends when these rules stop.

      # A slice on a card of unknown model is still billed, at the price without overrides.
      - record: hami_memory:allocated:bytes
        expr: |
          hami:slice:memory_bytes * on (card) group_left (label_modelName) hami:card:model
          or on (virtual_device_id) hami:slice:memory_bytes

      - record: hami_memory:allocated:coverage
        expr: count(hami:card:capacity_bytes)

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
