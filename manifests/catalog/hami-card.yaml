# Card-hours that HAMi 2.9 or later has allocated: the larger of a pod's share of a card's cores and of its memory.
# So a pod that reserves no cores still pays. It needs HAMi's scheduler (port 9395). Price label: modelName.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: hami-card
spec:
  category: HAMiCard
  displayName: {en: HAMi Card Share, zh: HAMi 整卡份额}
  parameters:
    # Regular expressions of what pods request, as kube-state-metrics spells it: HAMi's own keys, and those that are
    # HAMi's only on its nodes.
    resources: nvidia_com_gpu(alloc|cores|mem.*)|huawei_com_Ascend.*_(core|memory)
    nodeResources: nvidia_com_gpu|huawei_com_Ascend.*
    # How long a Running pod may go unnamed before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # A card is known by its node and its id. It has one model, because a second would fail the join. A present series
      # wins, since a timestamp exceeds any count. While there is none (a change of leader, an unhealthy node), the last
      # hour's holds.
      - record: hami_card:card:model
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

      # While a card's series is missing, the last hour's size holds.
      - record: hami_card:capacity:bytes
        expr: |
          max by (node, card) (
            label_replace(label_replace(
              hami_gpu_memory_limit_bytes > 0,
              "node", "$1", "exported_node", "(.+)"),
              "card", "$1", "device_uuid", "(.+)")
          )
          or max by (node, card) (
            label_replace(label_replace(
              max_over_time(hami_gpu_memory_limit_bytes[1h]) > 0,
              "node", "$1", "exported_node", "(.+)"),
              "card", "$1", "device_uuid", "(.+)")
          )

      # NVIDIA's and Ascend's cores are allocated in percent, and their limit is inflated by oversubscription or counts
      # AI cores. Other makers' are allocated in the unit of their limit, such as 8 of 16.
      - record: hami_card:capacity:cores
        expr: |
          max by (node, card) (
            label_replace(label_replace(
              last_over_time(
                hami_gpu_core_limit_ratio{device_type!~"(NVIDIA|Ascend).*", device_uuid!~"GPU-.*"}[1h]
              ) > 0,
              "node", "$1", "exported_node", "(.+)"),
              "card", "$1", "device_uuid", "(.+)")
          )

      # What a pod holds of a device, in every scrape form. See hami.yaml.
      - record: hami_card:pod_device:bytes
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

      - record: hami_card:pod_device:cores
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

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: hami_card:pod:finished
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
      - record: hami_card:pod_device:mig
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

      - record: hami_card:slice:bytes
        expr: |
          label_replace(
            hami_card:pod_device:bytes,
            "card", "$1", "device_uuid", "([^[]+).*")

      - record: hami_card:slice:cores
        expr: |
          label_replace(
            hami_card:pod_device:cores,
            "card", "$1", "device_uuid", "([^[]+).*")

      - record: hami_card:cores:share
        expr: |
          hami_card:slice:cores / on (node, card) group_left () hami_card:capacity:cores
          or hami_card:slice:cores / 100

      # Without the label part, `or` would drop the memory share. HAMi 2.9's init containers can add up to over a card.
      - record: hami_card:slice:share
        expr: |
          label_join(
            clamp_max(max without (part) (
              label_replace(hami_card:cores:share, "part", "cores", "", "")
              or hami_card:slice:bytes / on (node, card) group_left () hami_card:capacity:bytes
            ), 1)
            unless on (namespace, workload_pod) hami_card:pod:finished
            unless on (namespace, workload_pod, device_uuid) hami_card:pod_device:mig,
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod")

      # A slice on a card of unknown model and size is still billed, by its cores.
      - record: hami_card:allocated:cards
        expr: |
          label_join(
            hami_card:slice:share * on (node, card) group_left (label_modelName) hami_card:card:model
            or on (virtual_device_id) hami_card:slice:share,
            "node_card", "/", "node", "card")

      # If such a slice has no cores either, its share is unknown, and the hour is Partial rather than free.
      - record: hami_card:allocated:coverage
        expr: |
          count(hami_gpu_memory_limit_bytes) unless on () (
            hami_card:slice:bytes > 0
            unless on (node, card) hami_card:capacity:bytes
            unless on (namespace, workload_pod, device_uuid) hami_card:pod_device:cores > 0
            unless on (namespace, workload_pod) hami_card:pod:finished
          )

      # The nodes whose cards HAMi hands out.
      - record: hami_card:node:listed
        expr: |
          group by (node) (
            label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m])),
              "node", "$1", "exported_node", "(.+)")
          )

      # Pods that have been Running for a while, and asked HAMi for a device.
      - record: hami_card:pod:requesting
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
          ) and on (node) hami_card:node:listed

      - record: hami_card:pod:unnamed
        expr: |
          hami_card:pod:requesting
          unless on (namespace, workload_pod) hami_card:pod_device:bytes
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(hami_vgpu_memory_allocated_bytes[$(gapWindow)])
            ),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # The last series shows that this rule ran.
      - record: hami_card:allocated:gaps
        expr: |
          label_replace(hami_card:pod:unnamed, "gap", "no series names this pod", "", "")
          or vector(0)

      # Only the cards that are listed now, so that a removed node has no idle cost.
      - record: hami_card:capacity:cards
        expr: |
          label_join(
            group by (node, device_uuid, label_modelName) (
              label_replace(label_replace(
                hami_gpu_memory_limit_bytes > 0,
                "node", "$1", "exported_node", "(.+)"),
                "label_modelName", "$1", "device_type", "(.+)")
            ),
            "node_card", "/", "node", "device_uuid")

      # From the node monitor. Ascend's gives every container the whole card's utilisation, which they share evenly.
      - record: hami_card:monitor:percent
        expr: |
          max by (namespace, workload_pod, device_uuid) (
            label_replace(label_replace(label_replace(
              sum without (container, exported_container, vdevice_index) (
                hami_container_device_utilization_ratio{device_uuid=~"(GPU|MIG)-.*"} < 1e6
                or (hami_container_device_utilization_ratio{device_uuid!~"(GPU|MIG)-.*"} < 1e6)
                  / ignoring (
                    namespace, pod, container, exported_namespace, exported_pod, exported_container, vdevice_index
                  ) group_left () count without (
                    namespace, pod, container, exported_namespace, exported_pod, exported_container, vdevice_index
                  ) (hami_container_device_utilization_ratio{device_uuid!~"(GPU|MIG)-.*"} < 1e6)
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # The larger of the two shares, as for what is allocated. A reading that has underflowed is left out.
      - record: hami_card:used:cards
        expr: |
          label_join(
            clamp_max(max by (namespace, workload_pod, device_uuid) (
              hami_card:monitor:percent / 100
              or hami_card:slice:bytes ^ 0 / on (node, card) group_left () hami_card:capacity:bytes
              * on (namespace, workload_pod, device_uuid) group_left () max by (namespace, workload_pod, device_uuid) (
                label_replace(label_replace(label_replace(
                  sum without (container, exported_container, vdevice_index) (
                    hami_vgpu_memory_used_bytes < 1e13
                  ),
                  "workload_pod", "$1", "pod", "(.+)"),
                  "workload_pod", "$1", "exported_pod", "(.+)"),
                  "namespace", "$1", "exported_namespace", "(.+)")
              )
            ), 1)
            and on (namespace, workload_pod, device_uuid) hami_card:pod_device:bytes
            unless on (namespace, workload_pod) hami_card:pod:finished,
            "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod")
  methods:
    - name: Allocation
      displayName: {en: Allocated Cards, zh: 整卡分配量}
      item: hamiCardAllocationHours
      unit: {en: card-hours, zh: 卡·时}
      usage:
        query: hami_card:allocated:cards
        mappers: {name: virtual_device_id, namespace: namespace}
      labels:
        query: hami_card:allocated:cards
      meter:
        step: 1m
        coverage: hami_card:allocated:coverage
        gaps: hami_card:allocated:gaps > 0
        mappers: {pod: workload_pod, device: device_uuid, node: node}
        capacity: {query: "hami_card:capacity:cards", by: node_card}
        used: hami_card:used:cards
