# Memory and cores that HAMi-DRA has allocated, under old metric names, new ones or both. Price label: modelName.
# It needs the metrics of HAMi-DRA's monitor (port 8080). A percent-hour is one percent of a card for an hour.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: hami-dra-memory
spec:
  category: HAMiDRAMemory
  displayName: {en: HAMi-DRA Memory, zh: HAMi-DRA 显存}
  rules:
    interval: 30s
    records:
      # Records named hami_dra:* hold no parameter, and both items declare them. Change both copies alike.

      # A card is known by its node and its id. It has one model, because a second would fail the join. A present series
      # wins, since a timestamp exceeds any count. While there is none (a change of leader, an unhealthy node), the last
      # hour's holds.
      - record: hami_dra:node_card:model
        expr: |
          group by (node, card, label_modelName) (
            topk by (node, card) (1,
              label_replace(label_replace(label_replace(
                max by (instance, node, exported_node, device_uuid, device_type) (
                  timestamp(hami_dra_gpu_memory_limit_bytes{device_type!=""})
                  or count_over_time(hami_dra_gpu_memory_limit_bytes{device_type!=""}[1h])
                ),
                "node", "$1", "exported_node", "(.+)"),
                "card", "$1", "device_uuid", "(.+)"),
                "label_modelName", "$1", "device_type", "(.+)")
            )
          )

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: hami_dra:pod:finished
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

      # Records named hami_dra_memory:* are this item's own, coverage included, which so ends when these rules stop.

      # Without honorLabels, namespace and pod name the monitor, and the workload is in exported_*.
      - record: hami_dra_memory:current:bytes
        expr: |
          label_replace(label_join(
            max by (namespace, workload_pod, node, device_uuid) (
              label_replace(label_replace(label_replace(label_replace(
                hami_dra_vgpu_memory_allocated_bytes{exported_namespace="", namespace!="kube-system"}
                or hami_dra_vgpu_memory_allocated_bytes{exported_namespace!="", exported_namespace!="kube-system"},
                "workload_pod", "$1", "pod", "(.+)"),
                "workload_pod", "$1", "exported_pod", "(.+)"),
                "namespace", "$1", "exported_namespace", "(.+)"),
                "node", "$1", "exported_node", "(.+)")
            ),
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "(.+)")

      # Only the old names list a device that has no uuid. It goes by its node and name. The value is in MiB.
      - record: hami_dra_memory:legacy:bytes
        expr: |
          label_join(
            max by (namespace, workload_pod, node, device_uuid, label_modelName) (
              label_replace(label_replace(label_replace(label_replace(label_replace(
                label_join(max without (node) (vGPUDeviceMemoryAllocated{podnamespace!="kube-system"}),
                  "device_uuid", "/", "nodeid", "devicename"),
                "device_uuid", "$1", "deviceuuid", "(.+)"),
                "node", "$1", "nodeid", "(.+)"),
                "workload_pod", "$1", "podname", "(.+)"),
                "namespace", "$1", "podnamespace", "(.+)"),
                "label_modelName", "$1", "deviceproductname", "(.+)")
            ) * 1048576,
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod")

      # v0.2.4 exports both generations, so one is chosen. A slice on a card of unknown model is still billed.
      - record: hami_dra_memory:allocated:bytes
        expr: |
          (
            hami_dra_memory:current:bytes * on (node, card) group_left (label_modelName) hami_dra:node_card:model
            or on (virtual_device_id) hami_dra_memory:legacy:bytes
            or on (virtual_device_id) hami_dra_memory:current:bytes
          )
          unless on (namespace, workload_pod) hami_dra:pod:finished

      # The GPUDeviceMemoryLimit without a devicename is that of HAMi's scheduler.
      - record: hami_dra_memory:allocated:coverage
        expr: count(hami_dra_gpu_memory_limit_bytes) or count(GPUDeviceMemoryLimit{devicename!=""})
  methods:
    - name: Allocation
      displayName: {en: Allocated Memory, zh: 显存分配量}
      item: hamiDRAMemoryGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: hami_dra_memory:allocated:bytes
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: hami_dra_memory:allocated:bytes
      meter:
        step: 1m
        coverage: hami_dra_memory:allocated:coverage
        mappers: {pod: workload_pod, device: device_uuid, node: node}
---
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: hami-dra-core
spec:
  category: HAMiDRACore
  displayName: {en: HAMi-DRA Cores, zh: HAMi-DRA 算力}
  rules:
    interval: 30s
    records:
      # Records named hami_dra:* hold no parameter, and both items declare them. Change both copies alike.

      # A card is known by its node and its id. It has one model, because a second would fail the join. A present series
      # wins, since a timestamp exceeds any count. While there is none (a change of leader, an unhealthy node), the last
      # hour's holds.
      - record: hami_dra:node_card:model
        expr: |
          group by (node, card, label_modelName) (
            topk by (node, card) (1,
              label_replace(label_replace(label_replace(
                max by (instance, node, exported_node, device_uuid, device_type) (
                  timestamp(hami_dra_gpu_memory_limit_bytes{device_type!=""})
                  or count_over_time(hami_dra_gpu_memory_limit_bytes{device_type!=""}[1h])
                ),
                "node", "$1", "exported_node", "(.+)"),
                "card", "$1", "device_uuid", "(.+)"),
                "label_modelName", "$1", "device_type", "(.+)")
            )
          )

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: hami_dra:pod:finished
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

      # Records named hami_dra_core:* are this item's own, coverage included, which so ends when these rules stop.

      # Without honorLabels, namespace and pod name the monitor, and the workload is in exported_*. This ratio runs from
      # 0 to 1, unlike HAMi's own.
      - record: hami_dra_core:current:percent
        expr: |
          label_replace(label_join(
            max by (namespace, workload_pod, node, device_uuid) (
              label_replace(label_replace(label_replace(label_replace(
                hami_dra_vgpu_core_allocated_ratio{exported_namespace="", namespace!="kube-system"}
                or hami_dra_vgpu_core_allocated_ratio{exported_namespace!="", exported_namespace!="kube-system"},
                "workload_pod", "$1", "pod", "(.+)"),
                "workload_pod", "$1", "exported_pod", "(.+)"),
                "namespace", "$1", "exported_namespace", "(.+)"),
                "node", "$1", "exported_node", "(.+)")
            ) * 100,
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "(.+)")

      # Only the old names list a device that has no uuid. It goes by its node and name.
      - record: hami_dra_core:legacy:percent
        expr: |
          label_join(
            max by (namespace, workload_pod, node, device_uuid, label_modelName) (
              label_replace(label_replace(label_replace(label_replace(label_replace(
                label_join(max without (node) (vGPUDeviceCoreAllocated{podnamespace!="kube-system"}),
                  "device_uuid", "/", "nodeid", "devicename"),
                "device_uuid", "$1", "deviceuuid", "(.+)"),
                "node", "$1", "nodeid", "(.+)"),
                "workload_pod", "$1", "podname", "(.+)"),
                "namespace", "$1", "podnamespace", "(.+)"),
                "label_modelName", "$1", "deviceproductname", "(.+)")
            ),
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod")

      # v0.2.4 exports both generations, so one is chosen. A slice on a card of unknown model is still billed.
      - record: hami_dra_core:allocated:percent
        expr: |
          (
            hami_dra_core:current:percent * on (node, card) group_left (label_modelName) hami_dra:node_card:model
            or on (virtual_device_id) hami_dra_core:legacy:percent
            or on (virtual_device_id) hami_dra_core:current:percent
          )
          unless on (namespace, workload_pod) hami_dra:pod:finished

      # The GPUDeviceMemoryLimit without a devicename is that of HAMi's scheduler.
      - record: hami_dra_core:allocated:coverage
        expr: count(hami_dra_gpu_memory_limit_bytes) or count(GPUDeviceMemoryLimit{devicename!=""})
  methods:
    - name: Allocation
      displayName: {en: Allocated Cores, zh: 算力分配量}
      item: hamiDRACorePercentHours
      unit: {en: percent-hours, zh: 百分比·时}
      usage:
        query: hami_dra_core:allocated:percent
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: hami_dra_core:allocated:percent
      meter:
        step: 1m
        coverage: hami_dra_core:allocated:coverage
        mappers: {pod: workload_pod, device: device_uuid, node: node}
