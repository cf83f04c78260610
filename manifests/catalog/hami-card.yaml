# Card-hours that HAMi 2.9 or later has allocated: the larger of a pod's share of a card's cores and of its memory.
# So a pod that reserves no cores still pays. It needs HAMi's scheduler (port 9395). Price label: modelName.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: hami-card
spec:
  category: HAMiCard
  displayName: {en: HAMi Card Share, zh: HAMi 整卡份额}
  rules:
    interval: 30s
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

      # Records named hami_card:* are this item's own, coverage included, which so ends when these rules stop.

      # While a card's series is missing, the last hour's size holds.
      - record: hami_card:capacity:bytes
        expr: |
          hami:card:capacity_bytes > 0
          or max by (card) (
            label_replace(max_over_time(hami_gpu_memory_limit_bytes[1h]), "card", "$1", "device_uuid", "(.+)")
          ) > 0

      # Not divided by hami_gpu_core_limit_ratio, which is inflated by oversubscription, or on Ascend counts AI cores.
      - record: hami_card:cores:share
        expr: |
          label_replace(
            label_join(hami:pod_device:core_percent,
              "virtual_device_id", "/", "device_uuid", "namespace", "workload_pod"),
            "card", "$1", "device_uuid", "([^[]+).*") / 100

      # Without the label part, `or` would drop the memory share. HAMi 2.9's init containers can add up to over a card.
      - record: hami_card:slice:share
        expr: |
          clamp_max(max without (part) (
            label_replace(hami_card:cores:share, "part", "cores", "", "")
            or hami:slice:memory_bytes / on (card) group_left () hami_card:capacity:bytes
          ), 1)

      # A slice on a card of unknown model and size is still billed, by its cores.
      - record: hami_card:allocated:cards
        expr: |
          hami_card:slice:share * on (card) group_left (label_modelName) hami:card:model
          or on (virtual_device_id) hami_card:slice:share

      # If such a slice has no cores either, its share is unknown, and the hour is Partial rather than free.
      - record: hami_card:allocated:coverage
        expr: |
          count(hami:card:capacity_bytes) unless on () (
            hami:slice:memory_bytes > 0
            unless on (card) hami_card:capacity:bytes
            unless on (virtual_device_id) hami_card:cores:share > 0
          )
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
