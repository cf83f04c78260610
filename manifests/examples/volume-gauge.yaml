# An item of your own on a gauge: GiB-hours of persistent volume claims, priced by storage class.
# It needs kube-state-metrics, scraped with honorLabels.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: volume-request
spec:
  serviceCategory: Storage
  displayName: {en: Persistent volumes}
  parameters:
    skipNamespaces: kube-system
  rules:
    records:
      # Reduce each side of a join to one series first, or a second exporter replica fails the rule.
      - record: volume_request:claim:bytes
        expr: |
          max by (namespace, persistentvolumeclaim) (
            kube_persistentvolumeclaim_resource_requests_storage_bytes{namespace!~"$(skipNamespaces)"}
          )

      # A label that begins with label_ is a price label: an override matches this one as storageClass.
      - record: volume_request:claim:class
        expr: |
          group by (namespace, persistentvolumeclaim, label_storageClass) (
            label_replace(kube_persistentvolumeclaim_info, "label_storageClass", "$1", "storageclass", "(.+)")
          )

      # Something that the exporter has even with no claim. It tells an idle hour from an unobserved one.
      - record: volume_request:claim:coverage
        expr: count(kube_namespace_status_phase)
  methods:
    - name: Request
      item: volumeRequestGiBHours
      unit: {en: GiB-hours}
      divisor: 1073741824
      usage:
        query: volume_request:claim:bytes
        mappers: {name: persistentvolumeclaim, namespace: namespace}
      labels:
        query: volume_request:claim:class
      meter:
        step: 1m
        coverage: volume_request:claim:coverage
