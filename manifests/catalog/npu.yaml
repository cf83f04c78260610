# Chip-hours of Ascend NPUs that running containers hold, and of project quota. Price label: modelName.
# It needs npu-exporter. Chips that HAMi hands out are in hami.yaml too: price only one.
#
# The category, items, kinds and display texts are those of Alauda's guide, so that slark's history carries on.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: npu
spec:
  category: NPUCount
  displayName: {en: NPU, zh: NPU}
  parameters:
    # A regular expression of quota keys, which are added up. HAMi has a key for each model, such as Ascend910B4.
    quotaResource: requests.huawei.com/Ascend910
    # The chips in one unit of those keys.
    quotaUnitChips: "1"
    # How long a sample counts: over one scrape interval. An ended container pays for up to that long. It is no multiple
    # of a usual interval, because Prometheus 2 takes a sample on a window's edge and other stores do not.
    window: 95s
    # A regular expression of what pods request, as kube-state-metrics spells it.
    resources: huawei_com_(Ascend|npu).*
    # How long a Running pod may go unnamed, or an exporter be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # The exporter stamps its own samples, so Prometheus marks no end and would show an ended container for 5 minutes.
      - record: npu:container:running
        expr: npu_container_info{pod_name!=""} and count_over_time(npu_container_info[$(window)])

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: npu:pod:finished
        expr: |
          group by (namespace, pod_name) (
            label_replace(label_replace(label_replace(
              kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1
              unless on (namespace, pod, exported_namespace, exported_pod)
                kube_pod_status_phase{phase=~"Pending|Running"} == 1,
              "pod_name", "$1", "pod", "(.+)"),
              "pod_name", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)")
          )

      # A restarted container overlaps with its old self: group counts the pod once. Without honorLabels, namespace is
      # the exporter's and the workload's is exported_namespace. A chip with no die id goes by its exporter and number,
      # or all such chips would count as one.
      - record: npu:pod_chip:held
        expr: |
          group by (job, instance, chip, namespace, pod_name, label_modelName) (
            label_replace(label_replace(label_replace(
              label_join(npu:container:running, "chip", "/", "instance", "npuID"),
              "chip", "$1", "vdie_id", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "label_modelName", "$1", "model_name", "(.+)")
          )
          unless on (namespace, pod_name) npu:pod:finished

      # Each slice of a 310P is listed as the whole chip, so a chip's pods share it evenly. They are counted for each
      # target, which is one node's, and max drops a double scrape. Nobody pays kube-system's part.
      - record: npu:allocated:chips
        expr: |
          label_join(
            max without (job, instance) (
              npu:pod_chip:held / on (job, instance, chip) group_left ()
              count by (job, instance, chip) (npu:pod_chip:held)
            ),
            "allocation", "/", "chip", "namespace", "pod_name")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # The first two are exported for idle chips too.
      - record: npu:allocated:coverage
        expr: |
          count(npu_chip_info_name and count_over_time(npu_chip_info_name[$(window)]))
          or count(machine_npu_nums and count_over_time(machine_npu_nums[$(window)]))
          or count(npu:container:running)

      # Of the pods that share a chip through HAMi, the exporter names one at most. Those are for hami.yaml.
      - record: npu:node:hami
        expr: |
          group by (node) (
            label_replace(label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m]))
              or group by (nodeid) (last_over_time(GPUDeviceMemoryLimit{devicename=""}[10m])),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)")
          )

      # Pods that have been Running for a while, and asked for a chip. A container that waits to be restarted is not
      # listed.
      - record: npu:pod:requesting
        expr: |
          group by (namespace, pod_name, node) (
            label_replace(label_replace(label_replace(label_replace(
              kube_pod_container_resource_requests{resource=~"$(resources)"} > 0
              and on (namespace, pod, exported_namespace, exported_pod, uid) (
                kube_pod_status_phase{phase="Running"} == 1
                and kube_pod_status_phase{phase="Running"} offset $(gapWindow) == 1
              )
              unless on (namespace, pod, exported_namespace, exported_pod, uid, container, exported_container)
                min_over_time(kube_pod_container_status_running[$(gapWindow)]) == 0,
              "pod_name", "$1", "pod", "(.+)"),
              "pod_name", "$1", "exported_pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "node", "$1", "exported_node", "(.+)")
          )

      - record: npu:pod:unnamed
        expr: |
          npu:pod:requesting
          unless on (namespace, pod_name) label_replace(
            npu:container:running or last_over_time(npu_container_info[$(gapWindow)]),
            "namespace", "$1", "exported_namespace", "(.+)")
          unless on (node) npu:node:hami
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # A second job may still scrape the same exporter. A node's other exporters may share instance, and do not count.
      - record: npu:target:down
        expr: |
          group by (job, instance, node) (
            up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
          )
          and on (job, instance) (
            last_over_time(npu_chip_info_name[1h]) or last_over_time(machine_npu_nums[1h])
            or last_over_time(npu_container_info[1h])
          )
          unless on (instance) (
            up == 1 and on (job, instance) (npu_chip_info_name or machine_npu_nums or npu_container_info)
          )

      # Nodes are scraped at different moments, so together they give coverage even where each has holes. This is a
      # container that is back after a step without a sample. `up` tells a long interval from one lost scrape.
      - record: npu:target:seldom
        expr: |
          group by (job, instance, node) (
            count_over_time(npu_container_info{pod_name!=""}[$(window)]) and npu_container_info offset 1m
            unless on (instance) count_over_time(npu_container_info[$(window)] offset 1m)
          )
          and on (job, instance) count_over_time(up[10m]) < 8

      # The last series shows that this rule ran.
      - record: npu:allocated:gaps
        expr: |
          label_replace(npu:pod:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(npu:target:down, "gap", "this target is down", "", "")
          or label_replace(npu:target:seldom, "gap", "this target is scraped too seldom for window", "", "")
          or vector(0)

      # The exporter names no node. There is one only if the scrape adds it.
      - record: npu:capacity:chips
        expr: |
          group by (chip, node, label_modelName) (
            label_replace(label_replace(
              label_join(
                npu_chip_info_utilization and count_over_time(npu_chip_info_utilization[$(window)])
                or on (instance, id, vdie_id) npu_chip_info_hbm_total_memory
                  and count_over_time(npu_chip_info_hbm_total_memory[$(window)])
                or on (instance, id, vdie_id) npu_chip_info_total_memory
                  and count_over_time(npu_chip_info_total_memory[$(window)])
                or on (instance, id, vdie_id) npu_chip_info_name
                  and count_over_time(npu_chip_info_name[$(window)]),
                "chip", "/", "instance", "id"),
              "chip", "$1", "vdie_id", "(.+)"),
              "label_modelName", "$1", "model_name", "(.+)")
          )

      # Each pod gets its share of the chip's AI core utilisation.
      - record: npu:used:chips
        expr: |
          npu:allocated:chips * on (chip) group_left () max by (chip) (
            label_replace(
              label_join(
                npu_chip_info_utilization and count_over_time(npu_chip_info_utilization[$(window)])
                or on (instance, id, vdie_id) container_npu_utilization
                  and count_over_time(container_npu_utilization[$(window)]),
                "chip", "/", "instance", "id"),
              "chip", "$1", "vdie_id", "(.+)") <= 100
          ) / 100

      # cpaas_project_resourcequota exists only on Alauda's platform. Elsewhere, leave ProjectQuota without a price.
      - record: npu:quota:chips
        expr: |
          sum by (cluster, project) (max by (cluster, project, resource) (
            cpaas_project_resourcequota{type="project-hard", resource=~"$(quotaResource)"}
          )) * $(quotaUnitChips)

      # A quota of any resource shows that the exporter runs. The cluster stays, so that a wrong name gives NoData.
      - record: npu:quota:coverage
        expr: count by (cluster) (cpaas_project_resourcequota)
  methods:
    - name: Request
      displayName: {en: Request Usage, zh: 请求量}
      item: NPUCountQuota
      kind: NPU
      unit: {en: count-hours, zh: count-hours}
      usage:
        query: npu:allocated:chips
        mappers: {name: allocation, namespace: namespace}
      labels:
        query: npu:allocated:chips
      meter:
        step: 1m
        coverage: npu:allocated:coverage
        gaps: npu:allocated:gaps > 0
        mappers: {pod: pod_name, device: chip, node: node}
        capacity: {query: "npu:capacity:chips", by: chip}
        used: npu:used:chips
    - name: ProjectQuota
      displayName: {en: Project Quota, zh: 项目配额}
      item: NPUCountsProjectQuota
      kind: Project
      unit: {en: count-hours, zh: count-hours}
      usage:
        query: npu:quota:chips
        mappers: {name: project, cluster: cluster, project: project}
      meter:
        step: 1m
        coverage: npu:quota:coverage
