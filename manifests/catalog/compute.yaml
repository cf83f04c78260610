# Core-hours and GiB-hours of every pod, kube-system's too: what it requests, what it uses, or the larger of the two.
# Requests come from kube-state-metrics and usage from the kubelets' cAdvisor. There is no price label.
# slark bills CPU and memory itself, so it is told nothing of these items.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: cpu
spec:
  slark: false
  displayName: {en: CPU, zh: CPU}
  parameters:
    # How long a kubelet's sample counts: over one scrape interval, and no multiple of it.
    window: 95s
    # A regular expression of namespaces whose pods kube-state-metrics need not list, as static pods may not be.
    unlisted: kube-system
    # How long a pod may go unnamed, or a target be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # Records named compute:* hold no parameter, and both items declare them. Change both copies alike.

      # A pod that has finished, or that a target which still answers no longer lists. A namesake that runs is another
      # pod.
      - record: compute:pod:ended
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
      - record: compute:pod:placed
        expr: |
          group by (namespace, workload_pod, uid, node) (
            label_replace(label_replace(label_replace(label_replace(
              (kube_pod_info{node!=""} or kube_pod_container_resource_requests{node!="", resource=~"cpu|memory"})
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
          unless on (namespace, workload_pod) compute:pod:ended

      # Records named cpu:* are this item's own, coverage included, which so ends when these rules stop.

      # The larger of the containers with their sidecars, and the largest init container. The innermost max drops
      # replicas, double scrapes and OpenCost's copies. Overhead comes on top.
      - record: cpu:requested:cores
        expr: |
          label_join(
            max by (namespace, workload_pod, node) (
              sum by (namespace, workload_pod, uid) (
                max by (namespace, workload_pod, uid) (
                  sum by (namespace, workload_pod, uid) (
                    max by (namespace, workload_pod, uid, container) (
                      label_replace(label_replace(label_replace(label_replace(
                        kube_pod_container_resource_requests{resource="cpu"}
                        or kube_pod_init_container_resource_requests{resource="cpu"}
                          and on (namespace, pod, exported_namespace, exported_pod, uid, container, exported_container)
                          kube_pod_init_container_info{restart_policy="Always"},
                        "workload_pod", "$1", "pod", "(.+)"),
                        "workload_pod", "$1", "exported_pod", "(.+)"),
                        "namespace", "$1", "exported_namespace", "(.+)"),
                        "container", "$1", "exported_container", "(.+)")
                    )
                  )
                  or label_replace(label_replace(label_replace(
                    kube_pod_init_container_resource_requests{resource="cpu"},
                    "workload_pod", "$1", "pod", "(.+)"),
                    "workload_pod", "$1", "exported_pod", "(.+)"),
                    "namespace", "$1", "exported_namespace", "(.+)")
                )
                or label_replace(max by (namespace, workload_pod, uid) (
                  label_replace(label_replace(label_replace(
                    kube_pod_overhead_cpu_cores,
                    "workload_pod", "$1", "pod", "(.+)"),
                    "workload_pod", "$1", "exported_pod", "(.+)"),
                    "namespace", "$1", "exported_namespace", "(.+)")
                ), "part", "overhead", "", "")
              )
              * on (namespace, workload_pod, uid) group_right () compute:pod:placed
            ),
            "allocation", "/", "namespace", "workload_pod")

      # The mean since the sample of a minute ago, so that no burst is missed and none is smeared over later steps.
      # Where there is no such sample, or no newer one, the last two count. The offset of 1s keeps rules.bridge from
      # holding a value without its time. The kubelet stamps its own samples, so Prometheus may mark no end. max counts
      # a container once beside its old self and under two Services. Rows without a container are the whole pod's and
      # the sandbox's, and get no part. With no label node, an instance without a port is the node.
      - record: cpu:pod_part:cores
        expr: |
          sum by (namespace, workload_pod, node, part) (
            label_replace(label_replace(
              max by (namespace, workload_pod, host, workload_container) (
                label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
                  label_join(
                    sum without (cpu) (
                      (
                        (container_cpu_usage_seconds_total{pod!=""} offset 1s
                            - container_cpu_usage_seconds_total offset 61s)
                          / (timestamp(container_cpu_usage_seconds_total offset 1s)
                            - timestamp(container_cpu_usage_seconds_total offset 61s)) >= 0
                        or irate(container_cpu_usage_seconds_total{pod!=""}[10m])
                      )
                      and container_cpu_usage_seconds_total
                      and count_over_time(container_cpu_usage_seconds_total[$(window)])
                    ),
                    "workload_container", "/", "exported_pod", "exported_container", "container"),
                  "workload_pod", "$1", "pod", "(.+)"),
                  "workload_pod", "$1", "exported_pod", "(.+)"),
                  "namespace", "$1", "exported_namespace", "(.+)"),
                  "workload_container", "$1$2", "workload_container", "//(.*)|[^/]+/(.*)/.*"),
                  "workload_container", "", "workload_container", "POD"),
                  "host", "$1", "instance", "([^:]+)"),
                  "host", "$1", "node", "(.+)")
              ),
              "node", "$1", "host", "(.+)"),
              "part", "containers", "workload_container", ".+")
          )

      # The whole pod's row counts only where its containers show nothing, as under gVisor.
      - record: cpu:used:cores
        expr: |
          label_join(
            (
              max by (namespace, workload_pod, node) (cpu:pod_part:cores > 0 unless on (part) vector(1))
              or on (namespace, workload_pod) max by (namespace, workload_pod, node) (cpu:pod_part:cores)
            )
            unless on (namespace, workload_pod) compute:pod:ended,
            "allocation", "/", "namespace", "workload_pod")

      # Without the label part, `or` would drop the usage.
      - record: cpu:effective:cores
        expr: |
          max by (allocation, namespace, workload_pod, node) (
            cpu:requested:cores or label_replace(cpu:used:cores, "part", "used", "", "")
          )

      - record: cpu:allocatable:cores
        expr: |
          max by (node) (
            label_replace(kube_node_status_allocatable{resource="cpu"}, "node", "$1", "exported_node", "(.+)")
          )

      # Without phases, finished pods would go on paying.
      - record: cpu:requested:coverage
        expr: |
          (count(kube_pod_status_phase{phase="Running"}) or count(kube_pod_info)
            or count(kube_node_status_allocatable))
          unless on () (kube_pod_container_resource_requests unless on () kube_pod_status_phase)

      # The pods that a kube-state-metrics listed before it went down. OpenCost, whose copies lack sidecars, has no
      # kube_pod_info.
      - record: cpu:pod:lost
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
      - record: cpu:shard:down
        expr: |
          group by (job, instance) (cpu:pod:lost)
          unless on (job, instance) (
            cpu:pod:lost and on (namespace, workload_pod) label_replace(label_replace(label_replace(
              kube_pod_info,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A kubelet's pods show a shard that has been down for longer, or that is no target at all.
      - record: cpu:pod:unlisted
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              (
                container_cpu_usage_seconds_total{pod!="", exported_namespace="", namespace!~"$(unlisted)"}
                or container_cpu_usage_seconds_total{pod!="", exported_namespace!~"|$(unlisted)"}
              )
              and container_cpu_usage_seconds_total offset $(gapWindow)
              and count_over_time(container_cpu_usage_seconds_total[$(window)]),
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
      - record: cpu:requested:gaps
        expr: |
          label_replace(cpu:shard:down, "gap", "this target is down", "", "")
          or label_replace(cpu:pod:unlisted, "gap", "kube-state-metrics does not list this pod", "", "")
          or vector(0)

      - record: cpu:used:coverage
        expr: |
          count(container_cpu_usage_seconds_total
            and count_over_time(container_cpu_usage_seconds_total[$(window)]))

      # Pods that have been Running for a while. One whose containers all wait to be restarted needs no series.
      - record: cpu:pod:unnamed
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase="Running"} == 1
              and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              unless on (namespace, pod, exported_namespace, exported_pod, uid)
                max by (namespace, pod, exported_namespace, exported_pod, uid) (
                  min_over_time(kube_pod_container_status_running[$(gapWindow)])
                ) == 0,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            last_over_time(container_cpu_usage_seconds_total{pod!=""}[$(gapWindow)])
            or count_over_time(container_cpu_usage_seconds_total{pod!=""}[$(window)]),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")

      # The pods that a kubelet measured before it went down.
      - record: cpu:pod:unmeasured
        expr: |
          group by (job, instance, namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              last_over_time(container_cpu_usage_seconds_total{pod!=""}[1h]) and on (job, instance) (
                up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A second Service may still give them, and a kubelet's other paths have the same job and instance.
      - record: cpu:kubelet:down
        expr: |
          group by (job, instance) (cpu:pod:unmeasured)
          unless on (job, instance) (
            cpu:pod:unmeasured and on (namespace, workload_pod) label_replace(label_replace(label_replace(
              count_over_time(container_cpu_usage_seconds_total{pod!=""}[$(window)]),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Nodes are scraped at different moments, so together they give coverage even where each has holes. `up` tells a
      # long interval from one lost scrape.
      - record: cpu:kubelet:seldom
        expr: |
          group by (job, instance) (
            count_over_time(container_cpu_usage_seconds_total{pod!=""}[$(window)])
            and container_cpu_usage_seconds_total offset 1m
            unless on (instance) count_over_time(container_cpu_usage_seconds_total[$(window)] offset 1m)
          )
          and on (job, instance) count_over_time(up[10m]) < 8

      - record: cpu:used:gaps
        expr: |
          label_replace(cpu:pod:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(cpu:kubelet:down, "gap", "this target is down", "", "")
          or label_replace(cpu:kubelet:seldom, "gap", "this target is scraped too seldom for window", "", "")
          or vector(0)

      - record: cpu:effective:coverage
        expr: cpu:requested:coverage and on () cpu:used:coverage

      - record: cpu:effective:gaps
        expr: cpu:requested:gaps > 0 or cpu:used:gaps > 0 or vector(0)
  methods:
    - name: Request
      displayName: {en: Request, zh: 请求量}
      item: cpuRequestCoreHours
      unit: {en: core-hours, zh: 核·时}
      usage:
        query: cpu:requested:cores
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: cpu:requested:coverage
        gaps: cpu:requested:gaps > 0
        mappers: {pod: workload_pod, node: node}
        capacity: {query: "cpu:allocatable:cores", by: node}
        used: cpu:used:cores
    - name: Usage
      displayName: {en: Usage, zh: 使用量}
      item: cpuUsageCoreHours
      unit: {en: core-hours, zh: 核·时}
      usage:
        query: cpu:used:cores
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: cpu:used:coverage
        gaps: cpu:used:gaps > 0
        mappers: {pod: workload_pod, node: node}
        capacity: {query: "cpu:allocatable:cores", by: node}
        used: cpu:used:cores
    - name: Effective
      displayName: {en: Effective, zh: 有效用量}
      item: cpuEffectiveCoreHours
      unit: {en: core-hours, zh: 核·时}
      usage:
        query: cpu:effective:cores
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: cpu:effective:coverage
        gaps: cpu:effective:gaps > 0
        mappers: {pod: workload_pod, node: node}
        capacity: {query: "cpu:allocatable:cores", by: node}
        used: cpu:used:cores
---
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: memory
spec:
  slark: false
  displayName: {en: Memory, zh: 内存}
  parameters:
    # How long a kubelet's sample counts: over one scrape interval, and no multiple of it.
    window: 95s
    # A regular expression of namespaces whose pods kube-state-metrics need not list, as static pods may not be.
    unlisted: kube-system
    # How long a pod may go unnamed, or a target be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # Records named compute:* hold no parameter, and both items declare them. Change both copies alike.

      # A pod that has finished, or that a target which still answers no longer lists. A namesake that runs is another
      # pod.
      - record: compute:pod:ended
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
      - record: compute:pod:placed
        expr: |
          group by (namespace, workload_pod, uid, node) (
            label_replace(label_replace(label_replace(label_replace(
              (kube_pod_info{node!=""} or kube_pod_container_resource_requests{node!="", resource=~"cpu|memory"})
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
          unless on (namespace, workload_pod) compute:pod:ended

      # Records named memory:* are this item's own, coverage included, which so ends when these rules stop.

      # The larger of the containers with their sidecars, and the largest init container. The innermost max drops
      # replicas, double scrapes and OpenCost's copies. Overhead comes on top.
      - record: memory:requested:bytes
        expr: |
          label_join(
            max by (namespace, workload_pod, node) (
              sum by (namespace, workload_pod, uid) (
                max by (namespace, workload_pod, uid) (
                  sum by (namespace, workload_pod, uid) (
                    max by (namespace, workload_pod, uid, container) (
                      label_replace(label_replace(label_replace(label_replace(
                        kube_pod_container_resource_requests{resource="memory"}
                        or kube_pod_init_container_resource_requests{resource="memory"}
                          and on (namespace, pod, exported_namespace, exported_pod, uid, container, exported_container)
                          kube_pod_init_container_info{restart_policy="Always"},
                        "workload_pod", "$1", "pod", "(.+)"),
                        "workload_pod", "$1", "exported_pod", "(.+)"),
                        "namespace", "$1", "exported_namespace", "(.+)"),
                        "container", "$1", "exported_container", "(.+)")
                    )
                  )
                  or label_replace(label_replace(label_replace(
                    kube_pod_init_container_resource_requests{resource="memory"},
                    "workload_pod", "$1", "pod", "(.+)"),
                    "workload_pod", "$1", "exported_pod", "(.+)"),
                    "namespace", "$1", "exported_namespace", "(.+)")
                )
                or label_replace(max by (namespace, workload_pod, uid) (
                  label_replace(label_replace(label_replace(
                    kube_pod_overhead_memory_bytes,
                    "workload_pod", "$1", "pod", "(.+)"),
                    "workload_pod", "$1", "exported_pod", "(.+)"),
                    "namespace", "$1", "exported_namespace", "(.+)")
                ), "part", "overhead", "", "")
              )
              * on (namespace, workload_pod, uid) group_right () compute:pod:placed
            ),
            "allocation", "/", "namespace", "workload_pod")

      # The kubelet stamps its own samples, so Prometheus may mark no end. max counts a container once beside its old
      # self and under two Services. Rows without a container are the whole pod's and the sandbox's, and get no part.
      # With no label node, an instance without a port is the node.
      - record: memory:pod_part:bytes
        expr: |
          sum by (namespace, workload_pod, node, part) (
            label_replace(label_replace(
              max by (namespace, workload_pod, host, workload_container) (
                label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
                  label_join(
                    container_memory_working_set_bytes{pod!=""}
                    and count_over_time(container_memory_working_set_bytes[$(window)]),
                    "workload_container", "/", "exported_pod", "exported_container", "container"),
                  "workload_pod", "$1", "pod", "(.+)"),
                  "workload_pod", "$1", "exported_pod", "(.+)"),
                  "namespace", "$1", "exported_namespace", "(.+)"),
                  "workload_container", "$1$2", "workload_container", "//(.*)|[^/]+/(.*)/.*"),
                  "workload_container", "", "workload_container", "POD"),
                  "host", "$1", "instance", "([^:]+)"),
                  "host", "$1", "node", "(.+)")
              ),
              "node", "$1", "host", "(.+)"),
              "part", "containers", "workload_container", ".+")
          )

      # The whole pod's row counts only where its containers show nothing, as under gVisor.
      - record: memory:used:bytes
        expr: |
          label_join(
            (
              max by (namespace, workload_pod, node) (memory:pod_part:bytes > 0 unless on (part) vector(1))
              or on (namespace, workload_pod) max by (namespace, workload_pod, node) (memory:pod_part:bytes)
            )
            unless on (namespace, workload_pod) compute:pod:ended,
            "allocation", "/", "namespace", "workload_pod")

      # Without the label part, `or` would drop the usage.
      - record: memory:effective:bytes
        expr: |
          max by (allocation, namespace, workload_pod, node) (
            memory:requested:bytes or label_replace(memory:used:bytes, "part", "used", "", "")
          )

      - record: memory:allocatable:bytes
        expr: |
          max by (node) (
            label_replace(kube_node_status_allocatable{resource="memory"}, "node", "$1", "exported_node", "(.+)")
          )

      # Without phases, finished pods would go on paying.
      - record: memory:requested:coverage
        expr: |
          (count(kube_pod_status_phase{phase="Running"}) or count(kube_pod_info)
            or count(kube_node_status_allocatable))
          unless on () (kube_pod_container_resource_requests unless on () kube_pod_status_phase)

      # The pods that a kube-state-metrics listed before it went down. OpenCost, whose copies lack sidecars, has no
      # kube_pod_info.
      - record: memory:pod:lost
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
      - record: memory:shard:down
        expr: |
          group by (job, instance) (memory:pod:lost)
          unless on (job, instance) (
            memory:pod:lost and on (namespace, workload_pod) label_replace(label_replace(label_replace(
              kube_pod_info,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A kubelet's pods show a shard that has been down for longer, or that is no target at all.
      - record: memory:pod:unlisted
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              (
                container_memory_working_set_bytes{pod!="", exported_namespace="", namespace!~"$(unlisted)"}
                or container_memory_working_set_bytes{pod!="", exported_namespace!~"|$(unlisted)"}
              )
              and container_memory_working_set_bytes offset $(gapWindow)
              and count_over_time(container_memory_working_set_bytes[$(window)]),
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
      - record: memory:requested:gaps
        expr: |
          label_replace(memory:shard:down, "gap", "this target is down", "", "")
          or label_replace(memory:pod:unlisted, "gap", "kube-state-metrics does not list this pod", "", "")
          or vector(0)

      - record: memory:used:coverage
        expr: |
          count(container_memory_working_set_bytes
            and count_over_time(container_memory_working_set_bytes[$(window)]))

      # Pods that have been Running for a while. One whose containers all wait to be restarted needs no series.
      - record: memory:pod:unnamed
        expr: |
          group by (namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase="Running"} == 1
              and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              unless on (namespace, pod, exported_namespace, exported_pod, uid)
                max by (namespace, pod, exported_namespace, exported_pod, uid) (
                  min_over_time(kube_pod_container_status_running[$(gapWindow)])
                ) == 0,
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )
          unless on (namespace, workload_pod) label_replace(label_replace(label_replace(
            last_over_time(container_memory_working_set_bytes{pod!=""}[$(gapWindow)])
            or count_over_time(container_memory_working_set_bytes{pod!=""}[$(window)]),
            "workload_pod", "$1", "pod", "(.+)"),
            "workload_pod", "$1", "exported_pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")

      # The pods that a kubelet measured before it went down.
      - record: memory:pod:unmeasured
        expr: |
          group by (job, instance, namespace, workload_pod) (
            label_replace(label_replace(label_replace(
              last_over_time(container_memory_working_set_bytes{pod!=""}[1h]) and on (job, instance) (
                up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
              ),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A second Service may still give them, and a kubelet's other paths have the same job and instance.
      - record: memory:kubelet:down
        expr: |
          group by (job, instance) (memory:pod:unmeasured)
          unless on (job, instance) (
            memory:pod:unmeasured and on (namespace, workload_pod) label_replace(label_replace(label_replace(
              count_over_time(container_memory_working_set_bytes{pod!=""}[$(window)]),
              "workload_pod", "$1", "pod", "(.+)"),
              "workload_pod", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # Nodes are scraped at different moments, so together they give coverage even where each has holes. `up` tells a
      # long interval from one lost scrape.
      - record: memory:kubelet:seldom
        expr: |
          group by (job, instance) (
            count_over_time(container_memory_working_set_bytes{pod!=""}[$(window)])
            and container_memory_working_set_bytes offset 1m
            unless on (instance) count_over_time(container_memory_working_set_bytes[$(window)] offset 1m)
          )
          and on (job, instance) count_over_time(up[10m]) < 8

      - record: memory:used:gaps
        expr: |
          label_replace(memory:pod:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(memory:kubelet:down, "gap", "this target is down", "", "")
          or label_replace(memory:kubelet:seldom, "gap", "this target is scraped too seldom for window", "", "")
          or vector(0)

      - record: memory:effective:coverage
        expr: memory:requested:coverage and on () memory:used:coverage

      - record: memory:effective:gaps
        expr: memory:requested:gaps > 0 or memory:used:gaps > 0 or vector(0)
  methods:
    - name: Request
      displayName: {en: Request, zh: 请求量}
      item: memoryRequestGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: memory:requested:bytes
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: memory:requested:coverage
        gaps: memory:requested:gaps > 0
        mappers: {pod: workload_pod, node: node}
        capacity: {query: "memory:allocatable:bytes", by: node}
        used: memory:used:bytes
    - name: Usage
      displayName: {en: Usage, zh: 使用量}
      item: memoryUsageGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: memory:used:bytes
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: memory:used:coverage
        gaps: memory:used:gaps > 0
        mappers: {pod: workload_pod, node: node}
        capacity: {query: "memory:allocatable:bytes", by: node}
        used: memory:used:bytes
    - name: Effective
      displayName: {en: Effective, zh: 有效用量}
      item: memoryEffectiveGiBHours
      unit: {en: GiB-hours, zh: GiB·时}
      divisor: 1073741824
      usage:
        query: memory:effective:bytes
        mappers: {name: allocation, namespace: namespace}
      meter:
        step: 1m
        coverage: memory:effective:coverage
        gaps: memory:effective:gaps > 0
        mappers: {pod: workload_pod, node: node}
        capacity: {query: "memory:allocatable:bytes", by: node}
        used: memory:used:bytes
