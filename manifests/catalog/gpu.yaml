# Card-hours of whole or time-sliced NVIDIA GPUs, instance-hours of MIG, and project quota. A pod pays while it holds
# the device, busy or not. It needs dcgm-exporter (port 9400) with its Kubernetes labels, and --kubernetes-virtual-gpus
# for time-slicing. Price labels: modelName, and profile for MIG.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: gpu
spec:
  category: GPU
  displayName: {en: NVIDIA GPU, zh: NVIDIA GPU}
  parameters:
    # A regular expression of the exporter's own pods, whose name Prometheus puts on idle cards.
    exporterPods: .*dcgm-exporter.*
    # Any of these shows who holds a device. None is exported on every card and in every mode. It is a regular
    # expression, which Google's and Azure's stores take only while it spells out at most 8 names.
    gauges: DCGM_FI_DEV_(SM_CLOCK|GPU_UTIL|FB_USED|FB_FREE)|DCGM_FI_PROF_GR_ENGINE_ACTIVE
    # A regular expression of quota keys, which are added up.
    quotaResource: requests.nvidia.com/gpu
    # The cards in one unit of those keys: 0.25 where a card is offered as four time slices.
    quotaUnitCards: "1"
    # A regular expression of what pods request, as kube-state-metrics spells it.
    resources: nvidia_com_gpu(_shared)?
    # A regular expression of the UUIDs to skip while HAMi or Volcano lists them. Write .+ if their own item is priced
    # and the exporter names pods on those cards too.
    skipHamiCards: none
    # How long a Running pod may go unnamed, or an exporter be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # There is no allocation metric: a card is held while its gauges name a workload. That is exported_pod without
      # honorLabels, pod_name with old-style labels (whose id is uuid), and pod with honorLabels. Idle cards, and the
      # extra series of a time-sliced card, match none, even where the scrape job puts the exporter's name in pod_name.
      # host is the node. Hostname names it, unless the exporter was not told and gives its own pod's name.
      - record: gpu:gauge:held
        expr: |
          group by (host, UUID, modelName, namespace, workload_pod) (
            label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
              label_replace(group without () (
                any_of("$(gauges)"){GPU_I_ID="", exported_pod!=""}
              ), "workload_pod", "$1", "exported_pod", "(.+)")
              or label_replace(label_replace(group without () (
                any_of("$(gauges)"){GPU_I_ID="", exported_pod="", pod_name!~"|$(exporterPods)"}
              ), "workload_pod", "$1", "pod_name", "(.+)"), "namespace", "$1", "pod_namespace", "(.+)")
              or label_replace(group without () (
                any_of("$(gauges)"){GPU_I_ID="", exported_pod="", pod_name=~"|$(exporterPods)",
                  pod!~"|$(exporterPods)"}
              ), "workload_pod", "$1", "pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "UUID", "$1", "uuid", "(.+)"),
              "host", "$1", "Hostname", "(.+)"),
              "host", "$1", "hostname", "(.+)"),
              "host", "", "host", "$(exporterPods)"),
              "host", "$1", "node", "(.+)")
          )

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: gpu:pod:finished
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

      - record: gpu:pod_device:held
        expr: |
          label_replace(
            gpu:gauge:held unless on (namespace, workload_pod) gpu:pod:finished,
            "label_modelName", "$1", "modelName", "(.+)")

      # Pods that share a device, by time-slicing or through one claim, pay evenly. Nobody pays kube-system's part.
      # Two scrapes may spell the model or the node differently. One is picked only after the division, or a device's
      # pods could be counted apart.
      - record: gpu:allocated:cards
        expr: |
          label_join(
            bottomk by (UUID, namespace, workload_pod) (1,
              gpu:pod_device:held / on (host, UUID) group_left ()
              count by (host, UUID) (group by (host, UUID, namespace, workload_pod) (gpu:pod_device:held))
            ),
            "allocation", "/", "UUID", "namespace", "workload_pod")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")
          unless on (UUID) label_replace(label_replace(label_replace(
            group by (device_uuid) (
              last_over_time(hami_gpu_memory_limit_bytes{device_uuid=~"$(skipHamiCards)"}[10m])
              or last_over_time(hami_dra_gpu_memory_limit_bytes{device_uuid=~"$(skipHamiCards)"}[10m])
            )
            or group by (deviceuuid) (
              last_over_time(GPUDeviceMemoryLimit{deviceuuid=~"$(skipHamiCards)"}[10m])
              or last_over_time(nodeGPUOverview{deviceuuid=~"$(skipHamiCards)"}[10m])
            )
            or group by (devID) (last_over_time(volcano_vgpu_device_memory_limit{devID=~"$(skipHamiCards)"}[10m])),
            "UUID", "$1", "device_uuid", "(.+)"),
            "UUID", "$1", "deviceuuid", "(.+)"),
            "UUID", "$1", "devID", "(.+)")

      - record: gpu:allocated:coverage
        expr: count(any_of("$(gauges)"))

      # The exporter seldom names a pod on a card that HAMi hands out. Those are for hami.yaml or vgpu.yaml.
      - record: gpu:node:hami
        expr: |
          group by (node) (
            label_replace(label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m]))
              or group by (nodeid) (last_over_time(GPUDeviceMemoryLimit{devicename=""}[10m])),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)")
          )

      # Pods that have been Running for a while, and asked for a device.
      - record: gpu:pod:requesting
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

      # A whole card and an instance alike name a pod.
      - record: gpu:pod:unnamed
        expr: |
          gpu:pod:requesting
          unless on (namespace, workload_pod) gpu:gauge:held
          unless on (namespace, workload_pod) label_replace(
            label_replace(group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(any_of("$(gauges)"){exported_pod!=""}[$(gapWindow)])
            ), "workload_pod", "$1", "exported_pod", "(.+)")
            or label_replace(label_replace(group by (namespace, pod, exported_namespace, pod_namespace, pod_name) (
              last_over_time(any_of("$(gauges)"){exported_pod="", pod_name!~"|$(exporterPods)"}[$(gapWindow)])
            ), "workload_pod", "$1", "pod_name", "(.+)"), "namespace", "$1", "pod_namespace", "(.+)")
            or label_replace(group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(any_of("$(gauges)"){exported_pod="", pod_name=~"|$(exporterPods)",
                pod!~"|$(exporterPods)"}[$(gapWindow)])
            ), "workload_pod", "$1", "pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")
          unless on (node) gpu:node:hami
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # Another target may still give the same devices.
      - record: gpu:target:down
        expr: |
          group by (job, instance, host) (
            label_replace(label_replace(label_replace(
              last_over_time(any_of("$(gauges)"){GPU_I_ID=""}[1h])
              and on (job, instance) (
                up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
              )
              unless on (UUID, uuid, Hostname, hostname) any_of("$(gauges)"){GPU_I_ID=""},
              "host", "$1", "Hostname", "(.+)"),
              "host", "$1", "hostname", "(.+)"),
              "host", "$1", "node", "(.+)")
          )

      # The last series shows that this rule ran.
      - record: gpu:allocated:gaps
        expr: |
          label_replace(gpu:pod:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(gpu:target:down, "gap", "this target is down", "", "")
          or vector(0)

      # own_host is the exporter's word for its node, which is the same in every scrape.
      - record: gpu:card:listed
        expr: |
          group by (UUID, own_host, host, label_modelName) (
            label_replace(label_replace(label_replace(
              label_replace(label_replace(label_replace(label_replace(
                group by (UUID, uuid, Hostname, hostname, node, modelName) (any_of("$(gauges)"){GPU_I_ID=""}),
                "UUID", "$1", "uuid", "(.+)"),
                "host", "$1", "Hostname", "(.+)"),
                "host", "$1", "hostname", "(.+)"),
                "host", "", "host", "$(exporterPods)"),
              "own_host", "$1", "host", "(.+)"),
              "host", "$1", "node", "(.+)"),
              "label_modelName", "$1", "modelName", "(.+)")
          )

      # A UUID that several nodes have counts once for each. Cards that HAMi or Volcano hand out may name no pod, and
      # are not idle for that.
      - record: gpu:capacity:cards
        expr: |
          gpu:card:listed * on (UUID) group_left () count by (UUID) (group by (UUID, own_host) (gpu:card:listed))
          unless on (UUID) label_replace(label_replace(label_replace(
            group by (device_uuid) (last_over_time(hami_gpu_memory_limit_bytes[10m]))
            or group by (device_uuid) (last_over_time(hami_dra_gpu_memory_limit_bytes[10m]))
            or group by (deviceuuid) (last_over_time(GPUDeviceMemoryLimit[10m]))
            or group by (devID) (last_over_time(volcano_vgpu_device_memory_limit[10m])),
            "UUID", "$1", "device_uuid", "(.+)"),
            "UUID", "$1", "deviceuuid", "(.+)"),
            "UUID", "$1", "devID", "(.+)")

      # A time-sliced card that keeps a series of its own has a reading for each pod. Otherwise each pod gets its share
      # of the card's.
      - record: gpu:used:cards
        expr: |
          max by (allocation, namespace) (
            label_join(
              label_replace(label_replace(label_replace(label_replace(
                DCGM_FI_DEV_GPU_UTIL{vgpu!=""} <= 100 and on (UUID, uuid) DCGM_FI_DEV_GPU_UTIL{vgpu=""},
                "workload_pod", "$1", "pod", "(.+)"),
                "workload_pod", "$1", "exported_pod", "(.+)"),
                "namespace", "$1", "exported_namespace", "(.+)"),
                "UUID", "$1", "uuid", "(.+)"),
              "allocation", "/", "UUID", "namespace", "workload_pod")
          ) / 100
          or on (allocation) gpu:allocated:cards * on (host, UUID) group_left () max by (host, UUID) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
              max by (UUID, uuid, Hostname, hostname, node) (DCGM_FI_DEV_GPU_UTIL{GPU_I_ID=""} <= 100) / 100
              or max by (UUID, uuid, Hostname, hostname, node) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{GPU_I_ID=""} <= 1),
              "UUID", "$1", "uuid", "(.+)"),
              "host", "$1", "Hostname", "(.+)"),
              "host", "$1", "hostname", "(.+)"),
              "host", "", "host", "$(exporterPods)"),
              "host", "$1", "node", "(.+)")
          )

      # cpaas_project_resourcequota exists only on Alauda's platform. Elsewhere, leave ProjectQuota without a price.
      - record: gpu:quota:cards
        expr: |
          sum by (cluster, project) (max by (cluster, project, resource) (
            cpaas_project_resourcequota{type="project-hard", resource=~"$(quotaResource)"}
          )) * $(quotaUnitCards)

      # A quota of any resource shows that the exporter runs. The cluster stays, so that a wrong name gives NoData.
      - record: gpu:quota:coverage
        expr: count by (cluster) (cpaas_project_resourcequota)
  methods:
    - name: Allocation
      displayName: {en: Allocated Cards, zh: 分配量}
      item: gpuAllocationCardHours
      unit: {en: card-hours, zh: 卡·时}
      usage:
        query: gpu:allocated:cards
        mappers: {name: allocation, namespace: namespace}
      labels:
        query: gpu:allocated:cards
      meter:
        step: 1m
        minimumDuration: 5m
        coverage: gpu:allocated:coverage
        gaps: gpu:allocated:gaps > 0
        mappers: {pod: workload_pod, device: UUID, node: host}
        capacity: {query: "gpu:capacity:cards", by: UUID}
        used: gpu:used:cards
    - name: ProjectQuota
      displayName: {en: Project Quota, zh: 项目配额}
      item: gpuProjectQuotaCardHours
      kind: Project
      unit: {en: card-hours, zh: 卡·时}
      usage:
        query: gpu:quota:cards
        mappers: {name: project, cluster: cluster, project: project}
      meter:
        step: 1m
        coverage: gpu:quota:coverage
---
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: mig
spec:
  category: MIG
  displayName: {en: NVIDIA MIG, zh: NVIDIA MIG}
  parameters:
    # A regular expression of the exporter's own pods, whose name Prometheus puts on idle cards.
    exporterPods: .*dcgm-exporter.*
    # Any of these shows who holds a device. None is exported on every card and in every mode. It is a regular
    # expression, which Google's and Azure's stores take only while it spells out at most 8 names.
    gauges: DCGM_FI_DEV_(SM_CLOCK|GPU_UTIL|FB_USED|FB_FREE)|DCGM_FI_PROF_GR_ENGINE_ACTIVE
    # Regular expressions of what pods request, as kube-state-metrics spells it: instances by name, and what stands
    # for one on a node that has nothing else.
    resources: nvidia_com_mig_.*
    nodeResources: nvidia_com_gpu(_shared)?
    # A regular expression of the UUIDs to skip while HAMi or Volcano lists them. Write .+ if their own item is priced
    # and the exporter names pods on those cards too.
    skipHamiCards: none
    # How long a Running pod may go unnamed, or an exporter be down, before the hour is Partial.
    gapWindow: 3m
  rules:
    interval: 30s
    records:
      # As for whole cards. UUID is the parent card's, so an instance is known by UUID and GPU_I_ID.
      - record: mig:gauge:held
        expr: |
          group by (host, UUID, GPU_I_ID, modelName, GPU_I_PROFILE, namespace, workload_pod) (
            label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(
              label_replace(group without () (
                any_of("$(gauges)"){GPU_I_ID!="", exported_pod!=""}
              ), "workload_pod", "$1", "exported_pod", "(.+)")
              or label_replace(label_replace(group without () (
                any_of("$(gauges)"){GPU_I_ID!="", exported_pod="", pod_name!~"|$(exporterPods)"}
              ), "workload_pod", "$1", "pod_name", "(.+)"), "namespace", "$1", "pod_namespace", "(.+)")
              or label_replace(group without () (
                any_of("$(gauges)"){GPU_I_ID!="", exported_pod="", pod_name=~"|$(exporterPods)",
                  pod!~"|$(exporterPods)"}
              ), "workload_pod", "$1", "pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "UUID", "$1", "uuid", "(.+)"),
              "host", "$1", "Hostname", "(.+)"),
              "host", "$1", "hostname", "(.+)"),
              "host", "", "host", "$(exporterPods)"),
              "host", "$1", "node", "(.+)")
          )

      # An exporter may go on naming a pod that has finished. A namesake that runs is another pod. Without
      # kube-state-metrics this is empty.
      - record: mig:pod:finished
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

      - record: mig:pod_device:held
        expr: |
          label_replace(label_replace(
            mig:gauge:held unless on (namespace, workload_pod) mig:pod:finished,
            "label_modelName", "$1", "modelName", "(.+)"),
            "label_profile", "$1", "GPU_I_PROFILE", "(.+)")

      # Pods that share a device, by time-slicing or through one claim, pay evenly. Nobody pays kube-system's part.
      # Two scrapes may spell the model or the node differently. One is picked only after the division, or a device's
      # pods could be counted apart.
      - record: mig:allocated:instances
        expr: |
          label_join(
            bottomk by (UUID, GPU_I_ID, namespace, workload_pod) (1,
              mig:pod_device:held / on (host, UUID, GPU_I_ID) group_left () count by (host, UUID, GPU_I_ID) (
                group by (host, UUID, GPU_I_ID, namespace, workload_pod) (mig:pod_device:held)
              )
            ),
            "allocation", "/", "UUID", "GPU_I_ID", "namespace", "workload_pod")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")
          unless on (UUID) label_replace(label_replace(label_replace(
            group by (device_uuid) (
              last_over_time(hami_gpu_memory_limit_bytes{device_uuid=~"$(skipHamiCards)"}[10m])
              or last_over_time(hami_dra_gpu_memory_limit_bytes{device_uuid=~"$(skipHamiCards)"}[10m])
            )
            or group by (deviceuuid) (
              last_over_time(GPUDeviceMemoryLimit{deviceuuid=~"$(skipHamiCards)"}[10m])
              or last_over_time(nodeGPUOverview{deviceuuid=~"$(skipHamiCards)"}[10m])
            )
            or group by (devID) (last_over_time(volcano_vgpu_device_memory_limit{devID=~"$(skipHamiCards)"}[10m])),
            "UUID", "$1", "device_uuid", "(.+)"),
            "UUID", "$1", "deviceuuid", "(.+)"),
            "UUID", "$1", "devID", "(.+)")

      - record: mig:allocated:coverage
        expr: count(any_of("$(gauges)"))

      # The exporter seldom names a pod on a card that HAMi hands out. Those are for hami.yaml or vgpu.yaml.
      - record: mig:node:hami
        expr: |
          group by (node) (
            label_replace(label_replace(
              group by (instance, node, exported_node) (last_over_time(hami_gpu_memory_limit_bytes[10m]))
              or group by (nodeid) (last_over_time(GPUDeviceMemoryLimit{devicename=""}[10m])),
              "node", "$1", "exported_node", "(.+)"),
              "node", "$1", "nodeid", "(.+)")
          )

      # Under the strategy single, instances are requested as whole cards, and a node has nothing else.
      - record: mig:node:single
        expr: |
          label_replace(
            group by (host) (
              label_replace(label_replace(label_replace(
                group by (node, Hostname, hostname) (last_over_time(any_of("$(gauges)"){GPU_I_ID!=""}[1h]))
                unless group by (node, Hostname, hostname) (last_over_time(any_of("$(gauges)"){GPU_I_ID=""}[1h])),
                "host", "$1", "Hostname", "(.+)"),
                "host", "$1", "hostname", "(.+)"),
                "host", "$1", "node", "(.+)")
            ),
            "node", "$1", "host", "(.+)")

      # Pods that have been Running for a while, and asked for a device.
      - record: mig:pod:requesting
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
          ) and on (node) mig:node:single

      # A whole card and an instance alike name a pod.
      - record: mig:pod:unnamed
        expr: |
          mig:pod:requesting
          unless on (namespace, workload_pod) mig:gauge:held
          unless on (namespace, workload_pod) label_replace(
            label_replace(group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(any_of("$(gauges)"){exported_pod!=""}[$(gapWindow)])
            ), "workload_pod", "$1", "exported_pod", "(.+)")
            or label_replace(label_replace(group by (namespace, pod, exported_namespace, pod_namespace, pod_name) (
              last_over_time(any_of("$(gauges)"){exported_pod="", pod_name!~"|$(exporterPods)"}[$(gapWindow)])
            ), "workload_pod", "$1", "pod_name", "(.+)"), "namespace", "$1", "pod_namespace", "(.+)")
            or label_replace(group by (namespace, pod, exported_namespace, exported_pod) (
              last_over_time(any_of("$(gauges)"){exported_pod="", pod_name=~"|$(exporterPods)",
                pod!~"|$(exporterPods)"}[$(gapWindow)])
            ), "workload_pod", "$1", "pod", "(.+)"),
            "namespace", "$1", "exported_namespace", "(.+)")
          unless on (node) mig:node:hami
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # Another target may still give the same devices.
      - record: mig:target:down
        expr: |
          group by (job, instance, host) (
            label_replace(label_replace(label_replace(
              last_over_time(any_of("$(gauges)"){GPU_I_ID!=""}[1h])
              and on (job, instance) (
                up == 0 and up offset $(gapWindow) == 0 and max_over_time(up[$(gapWindow)]) == 0
              )
              unless on (UUID, uuid, Hostname, hostname) any_of("$(gauges)"){GPU_I_ID!=""},
              "host", "$1", "Hostname", "(.+)"),
              "host", "$1", "hostname", "(.+)"),
              "host", "$1", "node", "(.+)")
          )

      # The last series shows that this rule ran.
      - record: mig:allocated:gaps
        expr: |
          label_replace(mig:pod:unnamed, "gap", "no series names this pod", "", "")
          or label_replace(mig:target:down, "gap", "this target is down", "", "")
          or vector(0)
  methods:
    - name: Allocation
      displayName: {en: Allocated Instances, zh: 分配量}
      item: migAllocationInstanceHours
      unit: {en: instance-hours, zh: 实例·时}
      usage:
        query: mig:allocated:instances
        mappers: {name: allocation, namespace: namespace}
      labels:
        query: mig:allocated:instances
      meter:
        step: 1m
        minimumDuration: 5m
        coverage: mig:allocated:coverage
        gaps: mig:allocated:gaps > 0
        mappers: {pod: workload_pod, device: UUID, node: host}
