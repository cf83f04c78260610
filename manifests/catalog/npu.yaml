# Chip-hours of Ascend NPUs that running containers hold, and of project quota. Price label: modelName.
# It needs npu-exporter, scraped at least once a minute. Chips that HAMi hands out are in hami.yaml too: price only one.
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
  rules:
    interval: 30s
    records:
      # The exporter stamps its own samples, so Prometheus marks no end and would show an ended container for 5 minutes.
      - record: npu:container:running
        expr: npu_container_info{pod_name!=""} and count_over_time(npu_container_info[90s])

      # A restarted container overlaps with its old self, and a double scrape repeats it: group counts the pod once.
      # Without honorLabels, namespace is the exporter's and the workload's is exported_namespace.
      # A chip with no die id goes by its exporter and number, or all such chips would count as one.
      - record: npu:pod_chip:held
        expr: |
          group by (chip, namespace, pod_name, label_modelName) (
            label_replace(label_replace(label_replace(
              label_join(npu:container:running, "chip", "/", "instance", "npuID"),
              "chip", "$1", "vdie_id", "(.+)"),
              "namespace", "$1", "exported_namespace", "(.+)"),
              "label_modelName", "$1", "model_name", "(.+)")
          )

      # Each slice of a 310P is listed as the whole chip, so a chip's pods share it evenly. Nobody pays kube-system's
      # part.
      - record: npu:allocated:chips
        expr: |
          label_join(
            npu:pod_chip:held / on (chip) group_left () count by (chip) (npu:pod_chip:held),
            "allocation", "/", "chip", "namespace", "pod_name")
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # The first two are exported for idle chips too.
      - record: npu:allocated:coverage
        expr: |
          count(npu_chip_info_name and count_over_time(npu_chip_info_name[90s]))
          or count(machine_npu_nums and count_over_time(machine_npu_nums[90s]))
          or count(npu:container:running)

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
