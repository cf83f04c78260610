# GiB-hours of the volume of every bound claim, kube-system's too, once however many pods mount it.
# It needs kube-state-metrics. Price label: storageClass. slark bills storage itself, so it is told nothing of this.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: volume
spec:
  serviceCategory: Storage
  slark: false
  displayName: {en: Persistent Volumes, zh: 持久卷}
  parameters:
    # How long a claim or a volume may be missing, or a target be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # The volume's size counts, which may exceed the request. A claim and its volume may be on different shards. Up to
      # 2.7, no class is written <none>.
      - record: volume:bound:bytes
        expr: |
          label_join(
            topk by (namespace, persistentvolumeclaim) (1,
              group by (namespace, persistentvolumeclaim, persistentvolume, label_storageClass) (
                label_replace(label_replace(label_replace(
                  kube_persistentvolumeclaim_info{volumename!=""},
                  "namespace", "$1", "exported_namespace", "(.+)"),
                  "persistentvolume", "$1", "volumename", "(.+)"),
                  "label_storageClass", "$1", "storageclass", "([^<].*)")
              )
              * on (persistentvolume) group_left () max by (persistentvolume) (kube_persistentvolume_capacity_bytes)
            )
            and on (namespace, persistentvolumeclaim) label_replace(
              kube_persistentvolumeclaim_status_phase{phase="Bound"} == 1,
              "namespace", "$1", "exported_namespace", "(.+)"),
            "claim", "/", "namespace", "persistentvolumeclaim")

      # A cluster may have no volume. Without phases, no claim would be seen as bound.
      - record: volume:bound:coverage
        expr: |
          (count(kube_persistentvolumeclaim_info) or count(kube_persistentvolume_capacity_bytes)
            or count(kube_namespace_status_phase) or count(kube_node_status_allocatable) or count(kube_pod_info))
          unless on () (
            kube_persistentvolumeclaim_info{volumename!=""} unless on () kube_persistentvolumeclaim_status_phase
          )

      - record: volume:claim:lately
        expr: |
          group by (namespace, persistentvolumeclaim, persistentvolume) (
            label_replace(label_replace(
              last_over_time(kube_persistentvolumeclaim_info{volumename!=""}[$(gapWindow)]),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "persistentvolume", "$1", "volumename", "(.+)")
          )

      # Claims that have been bound or mounted for a while, and lack their own series or their volume's.
      - record: volume:claim:unsized
        expr: |
          group by (namespace, persistentvolumeclaim) (
            label_replace(
              kube_persistentvolumeclaim_status_phase{phase="Bound"} == 1
              and kube_persistentvolumeclaim_status_phase{phase="Bound"} offset $(gapWindow) == 1
              or kube_pod_spec_volumes_persistentvolumeclaims_info
              and on (namespace, pod, exported_namespace, exported_pod, uid) (
                kube_pod_status_phase{phase="Running"} == 1
                and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              ),
              "namespace", "$1", "exported_namespace", "(.+)")
          )
          unless on (namespace, persistentvolumeclaim) (
            volume:claim:lately
            and on (persistentvolume) last_over_time(kube_persistentvolume_capacity_bytes[$(gapWindow)])
          )
          unless on (namespace, persistentvolumeclaim) label_replace(
            kube_persistentvolumeclaim_status_phase{phase="Lost"} == 1,
            "namespace", "$1", "exported_namespace", "(.+)")

      - record: volume:volume:unclaimed
        expr: |
          group by (persistentvolume) (
            kube_persistentvolume_status_phase{phase="Bound"} == 1
            and kube_persistentvolume_status_phase{phase="Bound"} offset $(gapWindow) == 1
          )
          unless on (persistentvolume) volume:claim:lately

      # The claims and volumes that a kube-state-metrics listed before it went down.
      - record: volume:object:lost
        expr: |
          group by (job, instance, persistentvolume, volumename) (
            (last_over_time(kube_persistentvolumeclaim_info{volumename!=""}[1h])
              or last_over_time(kube_persistentvolume_capacity_bytes[1h]))
            and on (job, instance) (
              up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
            )
          )

      # A replica has some in common with another, and a shard has none.
      - record: volume:shard:down
        expr: |
          group by (job, instance) (volume:object:lost)
          unless on (job, instance) (
            volume:object:lost and on (persistentvolume, volumename) (
              kube_persistentvolumeclaim_info{volumename!=""} or kube_persistentvolume_capacity_bytes
            )
          )

      # The last series shows that this rule ran.
      - record: volume:bound:gaps
        expr: |
          label_replace(volume:claim:unsized, "gap", "no series gives the size of this claim", "", "")
          or label_replace(volume:volume:unclaimed, "gap", "no series gives the claim of this volume", "", "")
          or label_replace(volume:shard:down, "gap", "this target is down", "", "")
          or vector(0)
  methods:
    - name: Capacity
      displayName: {en: Capacity, zh: 容量}
      item: volumeCapacityGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: volume:bound:bytes
        mappers: {name: claim, namespace: namespace}
      labels:
        query: volume:bound:bytes
      meter:
        step: 1m
        coverage: volume:bound:coverage
        gaps: volume:bound:gaps > 0
