# Device-hours of the extended resources that pods request, kube-system's too, for devices that no other file covers.
# It needs kube-state-metrics. Price label: resource, such as amd_com_gpu.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: extended
spec:
  slark: false
  displayName: {en: Extended Resources, zh: 扩展资源}
  parameters:
    # A regular expression of the resources to bill, as kube-state-metrics spells them: AMD's cards and their
    # partitions, Neuron's devices and cores, and Gaudi.
    resources: amd_com_(gpu|[a-z]px_nps[0-9]+)|aws_amazon_com_neuron(core|device)?|habana_ai_gaudi
    # A regular expression of namespaces whose pods kube-state-metrics need not list, as static pods may not be.
    unlisted: kube-system
    # How long a pod may go unnamed, or a target be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # A pod that has finished, or that a target which still answers no longer lists. A namesake that runs is another
      # pod.
      - record: extended:pod:ended
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1
              or last_over_time(kube_pod_status_phase{phase="Running"}[5m])
                and on (job, instance) (kube_pod_status_phase{phase="Running"} or kube_node_status_allocatable),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            kube_pod_status_phase{phase=~"Pending|Running|Unknown"} == 1,
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")

      # Pods that have a node and have not finished. Without honorLabels the workload is in exported_*, and a pod with
      # no node gets the target's, if that has one: the phase, which has no node of its own, shows it.
      - record: extended:pod:placed
        expr: |
          group by (namespace, workload_pod, uid, node) (
            label_replace(label_replace(label_replace(label_replace(
              (kube_pod_info{node!=""} or kube_pod_container_resource_requests{node!="", resource=~"$(resources)"})
              unless on (namespace, pod, exported_namespace, exported_pod, uid, node, exported_node)
                kube_pod_status_phase{phase="Pending", exported_pod!="", node!=""} == 1,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          )
          unless on (namespace, workload_pod, uid) label_replace(label_replace(label_replace(
            kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1,
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")
          unless on (namespace, workload_pod) extended:pod:ended

      # The larger of the containers with their sidecars, and the largest init container. The innermost max drops
      # replicas, double scrapes and OpenCost's copies.
      - record: extended:requested:devices
        expr: |
          label_join(
            label_replace(
              max by (namespace, workload_pod, node, resource) (
                max by (namespace, workload_pod, uid, resource) (
                  sum by (namespace, workload_pod, uid, resource) (
                    max by (namespace, workload_pod, uid, resource, container) (
                      label_replace(label_replace(label_replace(label_replace(
                        kube_pod_container_resource_requests{resource=~"$(resources)"}
                        or kube_pod_init_container_resource_requests{resource=~"$(resources)"}
                          and on (namespace, pod, exported_namespace, exported_pod, uid, container, exported_container)
                          kube_pod_init_container_info{restart_policy="Always"},
                        "workload_pod", "$1", "pod", "(.+)"),
                        "workload_pod", "$1", "exported_pod", "(.+)"),
                        "namespace", "$1", "exported_namespace", "(.+)"),
                        "container", "$1", "exported_container", "(.+)")
                    )
                  )
                  or label_replace(label_replace(label_replace(
                    kube_pod_init_container_resource_requests{resource=~"$(resources)"},
                    "workload_pod", "$1", "pod", "(.+)"),
                    "workload_pod", "$1", "exported_pod", "(.+)"),
                    "namespace", "$1", "exported_namespace", "(.+)")
                )
                * on (namespace, workload_pod, uid) group_left (node)
                  topk by (namespace, workload_pod, uid) (1, extended:pod:placed)
              ),
              "label_resource", "$1", "resource", "(.+)"),
            "allocation", "/", "resource", "namespace", "workload_pod")

      # Without phases, finished pods would go on paying.
      - record: extended:requested:coverage
        expr: |
          (count(kube_pod_status_phase{phase="Running"}) or count(kube_pod_info)
            or count(kube_node_status_allocatable))
          unless on () (kube_pod_container_resource_requests unless on () kube_pod_status_phase)

      # The pods that a kube-state-metrics listed before it went down. OpenCost, whose copies lack sidecars, has no
      # kube_pod_info.
      - record: extended:pod:lost
        expr: |
          group by (job, instance, namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              last_over_time(kube_pod_info[1h]) and on (job, instance) (
                up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A replica has pods in common with another, and a shard has none.
      - record: extended:shard:down
        expr: |
          group by (job, instance) (extended:pod:lost)
          unless on (job, instance) (
            extended:pod:lost and on (namespace, workload_pod) label_replace(label_replace(label_replace(
              kube_pod_info,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A kubelet's pods show a shard that has been down for longer, or that is no target at all.
      - record: extended:pod:unlisted
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              (
                container_memory_working_set_bytes{pod!="", exported_namespace="", namespace!~"$(unlisted)"}
                or container_memory_working_set_bytes{pod!="", exported_namespace!~"|$(unlisted)"}
              )
              and container_memory_working_set_bytes offset $(gapWindow)
              and count_over_time(container_memory_working_set_bytes[$(gapWindow)]),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )
          and on () kube_pod_info
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            last_over_time(kube_pod_info[$(gapWindow)])
            or last_over_time(kube_pod_status_phase{phase="Running"}[$(gapWindow)]),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")

      # The last series shows that this rule ran.
      - record: extended:requested:gaps
        expr: |
          label_replace(extended:shard:down, "gap", "this target is down", "", "")
          or label_replace(extended:pod:unlisted, "gap", "kube-state-metrics does not list this pod", "", "")
          or vector(0)
  methods:
    - name: Request
      displayName: {en: Request, zh: 请求量}
      item: extendedRequestDeviceHours
      unit: {en: device-hours, zh: 设备·时}
      usage:
        query: extended:requested:devices
        mappers: {name: allocation, namespace: namespace}
      labels:
        query: extended:requested:devices
      meter:
        step: 1m
        coverage: extended:requested:coverage
        gaps: extended:requested:gaps > 0
        mappers: {pod: workload_pod, node: node}
