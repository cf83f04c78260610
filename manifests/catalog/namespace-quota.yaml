# Unit-hours of one ResourceQuota key, for each namespace, used or not. It needs kube-state-metrics. No price label.
# For a second key, copy this item and give the copy its own name, category, item and record names.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: namespace-quota
spec:
  category: NamespaceQuota
  displayName: {en: Namespace Quota, zh: 命名空间配额}
  parameters:
    # The key as the ResourceQuota spells it.
    resource: requests.nvidia.com/gpu
  rules:
    interval: 30s
    records:
      # Every quota of a namespace applies, so the smallest is the limit. min drops replicas too.
      - record: namespace_quota:hard:units
        expr: |
          min by (namespace) (
            label_replace(
              kube_resourcequota{type="hard", resource="$(resource)"},
              "namespace", "$1", "exported_namespace", "(.+)")
          )
          unless on (namespace) label_replace(vector(1), "namespace", "kube-system", "", "")

      # The second shows that the exporter runs on a cluster with no quota at all.
      - record: namespace_quota:hard:coverage
        expr: count(kube_resourcequota) or count(kube_namespace_status_phase)
  methods:
    - name: Quota
      displayName: {en: Quota, zh: 配额}
      item: namespaceQuotaUnitHours
      unit: {en: unit-hours, zh: 单位·时}
      usage:
        query: namespace_quota:hard:units
        mappers: {name: namespace, namespace: namespace}
      meter:
        step: 1m
        coverage: namespace_quota:hard:coverage
