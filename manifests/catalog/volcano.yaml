# Memory and cores that Volcano 1.10 or later has allocated on vGPUs. It exports no model, so there is no price label.
# This needs the metrics of Volcano's scheduler (port 8080), and kube_pod_info from kube-state-metrics for namespaces.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: volcano-memory
spec:
  category: VolcanoMemory
  displayName: {en: Volcano vGPU Memory, zh: Volcano vGPU 显存}
  parameters:
    # The device plugin's gpuMemoryFactor: the MiB in one unit of Volcano's metrics. No metric shows it.
    memoryFactor: "1"
  rules:
    interval: 30s
    records:
      # Records named volcano:* hold no parameter, and both items declare them. Change both copies alike.

      # Volcano names a pod and its node, but no namespace. These are the candidates, under Volcano's label names.
      - record: volcano:pod:namespaces
        expr: |
          group by (namespace, podName, NodeName) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
              kube_pod_info,
              "podName", "$1", "pod", "(.+)"),
              "podName", "$1", "exported_pod", "(.+)"),
              "NodeName", "$1", "node", "(.+)"),
              "NodeName", "$1", "exported_node", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Pods of one name on one node cannot be told apart, and a guess could bill the wrong team.
      - record: volcano:pod:namespace
        expr: |
          volcano:pod:namespaces
          and on (podName, NodeName) count by (podName, NodeName) (volcano:pod:namespaces) == 1

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: volcano:pod:finished
        expr: |
          group by (namespace, podName) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1
              unless on (namespace, pod, exported_namespace, exported_pod)
                kube_pod_status_phase{phase=~"Pending|Running"} == 1,
              "podName", "$1", "pod", "(.+)"),
              "podName", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Records named volcano_memory:* are this item's own, coverage included, which so ends when these rules stop.

      # This drops replicas, and the label namespace, which is the scheduler's own.
      - record: volcano_memory:pod_device:mebibytes
        expr: |
          max by (devID, NodeName, podName) (volcano_vgpu_device_memory_allocation_for_a_certain_pod)
          * $(memoryFactor)

      # A pod with no single match has no namespace, and is billed to __unattributed__.
      - record: volcano_memory:allocated:mebibytes
        expr: |
          label_join(
            volcano_memory:pod_device:mebibytes * on (podName, NodeName) group_left (namespace) volcano:pod:namespace
            or on (devID, NodeName, podName) volcano_memory:pod_device:mebibytes,
            "allocation", "/", "devID", "namespace", "podName")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")
          unless on (namespace, podName) volcano:pod:finished

      # While kube-state-metrics is silent no pod has a namespace, so the hour is Partial.
      - record: volcano_memory:allocated:coverage
        expr: |
          count(volcano_vgpu_device_memory_limit)
          unless on () (volcano_memory:pod_device:mebibytes unless on () volcano:pod:namespaces)
  methods:
    - name: Allocation
      displayName: {en: Allocated Memory, zh: 显存分配量}
      item: volcanoMemoryGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1024
      usage:
        query: volcano_memory:allocated:mebibytes
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: volcano_memory:allocated:coverage
        mappers: {pod: podName, device: devID, node: NodeName}
---
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: volcano-core
spec:
  category: VolcanoCore
  displayName: {en: Volcano vGPU Cores, zh: Volcano vGPU 算力}
  rules:
    interval: 30s
    records:
      # Records named volcano:* hold no parameter, and both items declare them. Change both copies alike.

      # Volcano names a pod and its node, but no namespace. These are the candidates, under Volcano's label names.
      - record: volcano:pod:namespaces
        expr: |
          group by (namespace, podName, NodeName) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
              kube_pod_info,
              "podName", "$1", "pod", "(.+)"),
              "podName", "$1", "exported_pod", "(.+)"),
              "NodeName", "$1", "node", "(.+)"),
              "NodeName", "$1", "exported_node", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Pods of one name on one node cannot be told apart, and a guess could bill the wrong team.
      - record: volcano:pod:namespace
        expr: |
          volcano:pod:namespaces
          and on (podName, NodeName) count by (podName, NodeName) (volcano:pod:namespaces) == 1

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: volcano:pod:finished
        expr: |
          group by (namespace, podName) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1
              unless on (namespace, pod, exported_namespace, exported_pod)
                kube_pod_status_phase{phase=~"Pending|Running"} == 1,
              "podName", "$1", "pod", "(.+)"),
              "podName", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Records named volcano_core:* are this item's own, coverage included, which so ends when these rules stop.

      # This drops replicas, and the label namespace, which is the scheduler's own.
      - record: volcano_core:pod_device:percent
        expr: max by (devID, NodeName, podName) (volcano_vgpu_device_core_allocation_for_a_certain_pod)

      # A pod with no single match has no namespace, and is billed to __unattributed__.
      - record: volcano_core:allocated:percent
        expr: |
          label_join(
            volcano_core:pod_device:percent * on (podName, NodeName) group_left (namespace) volcano:pod:namespace
            or on (devID, NodeName, podName) volcano_core:pod_device:percent,
            "allocation", "/", "devID", "namespace", "podName")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")
          unless on (namespace, podName) volcano:pod:finished

      # While kube-state-metrics is silent no pod has a namespace, so the hour is Partial.
      - record: volcano_core:allocated:coverage
        expr: |
          count(volcano_vgpu_device_memory_limit)
          unless on () (volcano_core:pod_device:percent unless on () volcano:pod:namespaces)
  methods:
    - name: Allocation
      displayName: {en: Allocated Cores, zh: 算力分配量}
      item: volcanoCorePercentHours
      unit: {en: percent-hours, zh: 百分比·时}
      usage:
        query: volcano_core:allocated:percent
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: volcano_core:allocated:coverage
        mappers: {pod: podName, device: devID, node: NodeName}
