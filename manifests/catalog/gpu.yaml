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
    # Any of these shows who holds a device. None is exported on every card and in every mode.
    gauges: DCGM_FI_DEV_(SM_CLOCK|GPU_UTIL|FB_USED|FB_FREE)|DCGM_FI_PROF_GR_ENGINE_ACTIVE
    # A regular expression of quota keys, which are added up.
    quotaResource: requests.nvidia.com/gpu
    # The cards in one unit of those keys: 0.25 where a card is offered as four time slices.
    quotaUnitCards: "1"
  rules:
    interval: 30s
    records:
      # There is no allocation metric: a card is held while its gauges name a workload. That is exported_pod without
      # honorLabels, pod_name with old-style labels, and pod with honorLabels. Idle cards, and the extra series of a
      # time-sliced card, match none, even where the scrape job puts the exporter's name in pod_name.
      - record: gpu:gauge:held
        expr: |
          group by (UUID, modelName, namespace, workload_pod) (
            label_replace(label_replace(
              label_replace({__name__=~"$(gauges)", GPU_I_ID="", exported_pod!=""},
                "workload_pod", "$1", "exported_pod", "(.+)")
              or label_replace({__name__=~"$(gauges)", GPU_I_ID="", exported_pod="", pod_name!~"|$(exporterPods)"},
                "workload_pod", "$1", "pod_name", "(.+)")
              or label_replace({__name__=~"$(gauges)", GPU_I_ID="", exported_pod="", pod_name=~"|$(exporterPods)",
                  pod!~"|$(exporterPods)"},
                "workload_pod", "$1", "pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "namespace", "$1", "pod_namespace", "(.+)")
          )

      # A pod counts once, even while two exporters spell the model differently.
      - record: gpu:pod_device:held
        expr: |
          topk by (UUID, namespace, workload_pod) (1,
            label_replace(gpu:gauge:held, "label_modelName", "$1", "modelName", "(.+)")
          )

      # Time-slicing pods share the device evenly. Nobody pays kube-system's part.
      - record: gpu:allocated:cards
        expr: |
          label_join(
            gpu:pod_device:held / on (UUID) group_left () count by (UUID) (gpu:pod_device:held),
            "allocation", "/", "UUID", "namespace", "workload_pod")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      - record: gpu:allocated:coverage
        expr: count({__name__=~"$(gauges)"})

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
    # Any of these shows who holds a device. None is exported on every card and in every mode.
    gauges: DCGM_FI_DEV_(SM_CLOCK|GPU_UTIL|FB_USED|FB_FREE)|DCGM_FI_PROF_GR_ENGINE_ACTIVE
  rules:
    interval: 30s
    records:
      # As for whole cards. UUID is the parent card's, so an instance is known by UUID and GPU_I_ID.
      - record: mig:gauge:held
        expr: |
          group by (UUID, GPU_I_ID, modelName, GPU_I_PROFILE, namespace, workload_pod) (
            label_replace(label_replace(
              label_replace({__name__=~"$(gauges)", GPU_I_ID!="", exported_pod!=""},
                "workload_pod", "$1", "exported_pod", "(.+)")
              or label_replace({__name__=~"$(gauges)", GPU_I_ID!="", exported_pod="", pod_name!~"|$(exporterPods)"},
                "workload_pod", "$1", "pod_name", "(.+)")
              or label_replace({__name__=~"$(gauges)", GPU_I_ID!="", exported_pod="", pod_name=~"|$(exporterPods)",
                  pod!~"|$(exporterPods)"},
                "workload_pod", "$1", "pod", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "namespace", "$1", "pod_namespace", "(.+)")
          )

      - record: mig:pod_device:held
        expr: |
          topk by (UUID, GPU_I_ID, namespace, workload_pod) (1,
            label_replace(label_replace(
              mig:gauge:held,
              "label_modelName", "$1", "modelName", "(.+)"),
              "label_profile", "$1", "GPU_I_PROFILE", "(.+)")
          )

      # Time-slicing pods share the device evenly. Nobody pays kube-system's part.
      - record: mig:allocated:instances
        expr: |
          label_join(
            mig:pod_device:held / on (UUID, GPU_I_ID) group_left () count by (UUID, GPU_I_ID) (mig:pod_device:held),
            "allocation", "/", "UUID", "GPU_I_ID", "namespace", "workload_pod")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      - record: mig:allocated:coverage
        expr: count({__name__=~"$(gauges)"})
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
