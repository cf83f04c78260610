# GPU-hours that KAI Scheduler v0.7.11 or later has allocated to each queue, and that each queue deserves.
# It needs the metrics of KAI's queue controller (port 8080). The queue is the project; it has no price label.
# Set the parameter queues first: until then the item is not Ready.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: kai
spec:
  category: KAI
  displayName: {en: KAI Queue, zh: KAI 队列}
  parameters:
    # A regular expression of the leaf queues, such as team-.*. A parent's figures include its children's and no label
    # tells them apart, so a default would bill each GPU once for every level.
    queues: ""
    # The queue controller's metrics namespace.
    metricPrefix: kai
  rules:
    interval: 30s
    records:
      # Without leader election every replica exports every queue.
      - record: kai:allocated:gpus
        expr: max by (queue_name) ($(metricPrefix)_queue_allocated_gpus{queue_name=~"$(queues)"})

      # -1 means unlimited, which has no price.
      - record: kai:deserved:gpus
        expr: max by (queue_name) ($(metricPrefix)_queue_deserved_gpus{queue_name=~"$(queues)"}) >= 0

      # An expression that matches no queue gives NoData rather than a bill of 0.
      - record: kai:queues:coverage
        expr: count($(metricPrefix)_queue_info{queue_name=~"$(queues)"})

      # So does a release before v0.7.11, which says what queues deserve but not what they hold.
      - record: kai:allocated:coverage
        expr: |
          kai:queues:coverage
          unless on () ($(metricPrefix)_queue_deserved_gpus unless on () $(metricPrefix)_queue_allocated_gpus)
  methods:
    - name: Allocation
      displayName: {en: Allocated GPUs, zh: 分配量}
      item: kaiAllocatedGPUHours
      unit: {en: GPU-hours, zh: GPU·时}
      usage:
        query: kai:allocated:gpus
        mappers: {name: queue_name, project: queue_name}
      meter:
        step: 1m
        coverage: kai:allocated:coverage
    - name: Deserved
      displayName: {en: Deserved GPUs, zh: 配额}
      item: kaiDeservedGPUHours
      kind: Project
      unit: {en: GPU-hours, zh: GPU·时}
      usage:
        query: kai:deserved:gpus
        mappers: {name: queue_name, project: queue_name}
      meter:
        step: 1m
        coverage: kai:queues:coverage
