apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: billingitems.cost.slark.io
  labels:
    app.kubernetes.io/name: slark-operator
spec:
  group: cost.slark.io
  scope: Cluster
  names:
    kind: BillingItem
    listKind: BillingItemList
    plural: billingitems
    singular: billingitem
    categories: [billing]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Metrics
          type: string
          jsonPath: .status.conditions[?(@.type=="MetricsFound")].status
        - name: Rules
          type: string
          jsonPath: .status.conditions[?(@.type=="RulesLoaded")].status
        # Conditions lie in the order of their writing, so this is a union of filters, of which the first match shows.
        # Without the space after its bracket it would be read as one filter.
        - name: Reason
          description: The gravest thing that needs attention. Empty, there is none.
          type: string
          jsonPath: >-
            .status.conditions[ ?(@.reason=="InvalidSpec"), ?(@.reason=="Conflict"), ?(@.reason=="Forbidden"),
            ?(@.reason=="APIError"), ?(@.reason=="Unreachable"), ?(@.reason=="QueryFailed"), ?(@.reason=="NotScraped"),
            ?(@.reason=="NoMatch"), ?(@.reason=="EmptyResult"), ?(@.reason=="MissingLabel"), ?(@.reason=="NoCoverage"),
            ?(@.reason=="WrongCluster"), ?(@.reason=="SeveralClusters"), ?(@.reason=="RuleRewritten"),
            ?(@.reason=="RuleFailing"), ?(@.reason=="DuplicateRecord"), ?(@.reason=="MissingCRD"),
            ?(@.reason=="RulesNotLoaded"), ?(@.status=="False")].reason
        - name: Reloaded
          type: string
          jsonPath: .status.conditions[?(@.type=="SlarkReloaded")].status
          priority: 1
        - name: Message
          type: string
          jsonPath: >-
            .status.conditions[ ?(@.reason=="InvalidSpec"), ?(@.reason=="Conflict"), ?(@.reason=="Forbidden"),
            ?(@.reason=="APIError"), ?(@.reason=="Unreachable"), ?(@.reason=="QueryFailed"), ?(@.reason=="NotScraped"),
            ?(@.reason=="NoMatch"), ?(@.reason=="EmptyResult"), ?(@.reason=="MissingLabel"), ?(@.reason=="NoCoverage"),
            ?(@.reason=="WrongCluster"), ?(@.reason=="SeveralClusters"), ?(@.reason=="RuleRewritten"),
            ?(@.reason=="RuleFailing"), ?(@.reason=="DuplicateRecord"), ?(@.reason=="MissingCRD"),
            ?(@.reason=="RulesNotLoaded"), ?(@.status=="False")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            A BillingItem says what to measure. The operator turns it into recording rules and slark's configuration,
            and meters each method that a CostModel prices.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: metadata.name may have at most 63 characters, because it is part of other objects' names
          properties:
            apiVersion:
              description: The group and version of this schema.
              type: string
            kind:
              description: Always BillingItem.
              type: string
            metadata:
              type: object
            spec:
              description: What to measure.
              type: object
              required: [methods]
              x-kubernetes-validations:
                - rule: >-
                    !has(self.category) || self.category != 'Pod' || self.methods.all(m, has(m.kind))
                  message: >-
                    kind defaults to the category, and Pod is reserved for slark's built-in items: give each method a
                    kind
              properties:
                serviceCategory:
                  description: The ServiceCategory of its rows in a FOCUS export. Absent means Compute.
                  type: string
                  maxLength: 32
                  enum: [Compute, Storage, Networking, AI and Machine Learning, Other]
                slark:
                  description: >-
                    False leaves out both of slark's ConfigMaps, for what slark bills by itself. Absent, true.
                  type: boolean
                category:
                  description: >-
                    The name under which slark groups the methods. It must be unique in the cluster. Absent, it is
                    metadata.name.
                  type: string
                  minLength: 1
                  maxLength: 128
                displayName:
                  description: The item's title in slark's console. Absent or empty, it is the category.
                  type: object
                  properties:
                    en:
                      description: English. Absent or empty, it takes the Chinese text.
                      type: string
                      maxLength: 256
                    zh:
                      description: Chinese. Absent or empty, it takes the English text.
                      type: string
                      maxLength: 256
                parameters:
                  description: >-
                    Values that replace $(name) in every expr and query; $1 and ${1} stay as they are. An undefined name
                    or an empty value makes the item not Ready. Absent or empty, there are none.
                  type: object
                  maxProperties: 32
                  additionalProperties:
                    description: The text to put in, as it is.
                    type: string
                    maxLength: 16384
                rules:
                  description: >-
                    Prometheus recording rules for the queries to use. Absent or without records, no PrometheusRule is
                    written.
                  type: object
                  properties:
                    interval:
                      description: How often Prometheus evaluates the records. Absent means 30s.
                      type: string
                      minLength: 1
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+([.][0-9]+)?(ms|[smhdw]))+$')
                          message: must be a duration such as 90s, 5m or 1h30m
                        - rule: self.matches('[1-9]')
                          message: must be longer than zero
                    bridge:
                      description: >-
                        For how long after its last good scrape a target's series keep their values in these records,
                        while the target is not up. Two and a half scrape intervals outlast one lost scrape. Absent
                        means that a lost scrape leaves a hole.
                      type: string
                      minLength: 1
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+([.][0-9]+)?(ms|[smhdw]))+$')
                          message: must be a duration such as 90s, 5m or 1h30m
                        - rule: self.matches('[1-9]')
                          message: must be longer than zero
                    optional:
                      description: >-
                        True for a store that evaluates no rules. Billing does without them anyway, and their absence
                        is then no fault. They are still written where that is possible. Absent means false.
                      type: boolean
                    records:
                      description: >-
                        The recording rules, in the order of evaluation. Several items may declare the same record if
                        its expr is the same. Absent or empty, there are none.
                      type: array
                      maxItems: 128
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [record]
                      items:
                        description: One recording rule.
                        type: object
                        required: [record, expr]
                        properties:
                          record:
                            description: >-
                              The name of the recorded metric. Used with no range or offset, it can also be
                              metered for hours before the rule was loaded.
                            type: string
                            minLength: 1
                            maxLength: 256
                            x-kubernetes-validations:
                              - rule: self.matches('^[a-zA-Z_:][a-zA-Z0-9_:]*$')
                                message: must be a metric's name, of letters, digits, _ and colons, with no digit first
                          expr:
                            description: The PromQL to record. $(name) is replaced by that parameter.
                            type: string
                            minLength: 1
                            maxLength: 16384
                            x-kubernetes-validations:
                              - rule: self.matches('\\S')
                                message: must not be blank
                methods:
                  description: The ways to measure the item. There must be at least one.
                  type: array
                  minItems: 1
                  maxItems: 32
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  x-kubernetes-validations:
                    - rule: >-
                        self.all(a, has(a.enabled) && !a.enabled || self.exists_one(b, b.item == a.item
                        && (!has(b.enabled) || b.enabled)))
                      message: each enabled method needs an item of its own
                  items:
                    description: One way to measure the item, which a CostModel can price.
                    type: object
                    required: [name, item, usage]
                    x-kubernetes-validations:
                      - rule: >-
                          [has(self.meter) && has(self.meter.step) ? self.meter.step : has(self.usage.step)
                          ? self.usage.step : '5m'].all(step, duration(step) > duration('0s')
                          && 3600 % duration(step).getSeconds() == 0)
                        message: meter.step, which defaults to usage.step, must divide one hour, as 30s, 1m and 5m do
                      - rule: >-
                          !has(self.meter) || !has(self.meter.type) || self.meter.type != 'Increase'
                          || !has(self.meter.step) || duration(self.meter.step) == duration(has(self.usage.step)
                          ? self.usage.step : '5m')
                        message: >-
                          with meter.type Increase, meter.step must equal usage.step, or amounts would be counted twice
                          or not at all
                    properties:
                      name:
                        description: The name by which a price refers to the method.
                        type: string
                        minLength: 1
                        maxLength: 128
                      enabled:
                        description: >-
                          False leaves the method out of slark's configuration, of metering and of the status. Absent
                          means true.
                        type: boolean
                      displayName:
                        description: The method's title in slark's console. Absent or empty, it is the name.
                        type: object
                        properties:
                          en:
                            description: English. Absent or empty, it takes the Chinese text.
                            type: string
                            maxLength: 256
                          zh:
                            description: Chinese. Absent or empty, it takes the English text.
                            type: string
                            maxLength: 256
                      item:
                        description: >-
                          The key under which slark and the ledger store the method's usage. It must be unique in the
                          cluster, and changing it starts a new history.
                        type: string
                        minLength: 1
                        maxLength: 128
                      kind:
                        description: >-
                          The kind of slark's usage records. Project marks a quota. Absent, it is the category.
                        type: string
                        minLength: 1
                        maxLength: 128
                        x-kubernetes-validations:
                          - rule: self != 'Pod'
                            message: kind Pod is reserved for slark's built-in items
                      period:
                        description: >-
                          How often slark collects. The operator meters by the hour either way. Absent means Hourly.
                        type: string
                        maxLength: 16
                        enum: [Hourly, Daily]
                      unit:
                        description: >-
                          The name of what one price buys, such as GiB-hours. Absent or empty, it is unit-hours for a
                          Gauge and units for an Increase.
                        type: object
                        properties:
                          en:
                            description: English. Absent or empty, it takes the Chinese text.
                            type: string
                            maxLength: 256
                          zh:
                            description: Chinese. Absent or empty, it takes the English text.
                            type: string
                            maxLength: 256
                      divisor:
                        description: >-
                          How much of the query's value makes one unit: 1073741824 turns bytes into GiB. Absent means 1.
                        type: integer
                        format: int64
                        minimum: 1
                        maximum: 9007199254740992
                      usage:
                        description: How much each resource uses.
                        type: object
                        required: [query, mappers]
                        properties:
                          query:
                            description: >-
                              PromQL that gives the usage of each resource. $(name) is replaced by that parameter.
                            type: string
                            minLength: 1
                            maxLength: 16384
                            x-kubernetes-validations:
                              - rule: self.matches('\\S')
                                message: must not be blank
                          step:
                            description: >-
                              The time between slark's samples, and the default of meter.step. Absent means 5m.
                            type: string
                            minLength: 1
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: self.matches('^([0-9]+([.][0-9]+)?(ms|[smhdw]))+$')
                                message: must be a duration such as 90s, 5m or 1h30m
                              - rule: self.matches('[1-9]')
                                message: must be longer than zero
                          mappers:
                            description: >-
                              The series labels that identify a resource. Any label name will do, also one with dots.
                            type: object
                            required: [name]
                            properties:
                              name:
                                description: The label that names the resource. A series without it fails the hour.
                                type: string
                                minLength: 1
                                maxLength: 256
                              namespace:
                                description: >-
                                  The label that holds the namespace. A series without it is billed to __unattributed__.
                                  Absent or empty, resources have no namespace.
                                type: string
                                maxLength: 256
                              cluster:
                                description: >-
                                  The label that holds the cluster's name; series of other clusters are skipped. Absent
                                  or empty, every series belongs to the metered cluster.
                                type: string
                                maxLength: 256
                              project:
                                description: >-
                                  The label that holds the project. Absent or empty, the project is read from the
                                  namespace's label that --project-label names.
                                type: string
                                maxLength: 256
                      labels:
                        description: >-
                          Where the labels that price overrides match come from. Absent, resources have no price labels.
                        type: object
                        required: [query]
                        properties:
                          query:
                            description: >-
                              PromQL whose series carry the price labels, each with the prefix label_: label_modelName
                              becomes modelName. Values are ignored. $(name) is replaced by that parameter.
                            type: string
                            minLength: 1
                            maxLength: 16384
                            x-kubernetes-validations:
                              - rule: self.matches('\\S')
                                message: must not be blank
                          mappers:
                            description: >-
                              The labels that identify a resource in this query's series. Absent or empty, they are
                              those of usage.
                            type: object
                            properties:
                              name:
                                description: >-
                                  The label that names the resource. A series without it fails the hour. Absent, it is
                                  the one of usage.
                                type: string
                                minLength: 1
                                maxLength: 256
                              namespace:
                                description: >-
                                  The label that holds the namespace. A series without it is billed to __unattributed__.
                                  Absent, it is the one of usage; empty, there is no namespace.
                                type: string
                                maxLength: 256
                              cluster:
                                description: >-
                                  The label that holds the cluster's name; series of other clusters are skipped. Absent,
                                  it is the one of usage; empty, every series belongs to the metered cluster.
                                type: string
                                maxLength: 256
                              project:
                                description: >-
                                  The label that holds the project. Absent, it is the one of usage; empty, the project
                                  is read from the namespace's label that --project-label names.
                                type: string
                                maxLength: 256
                      meter:
                        description: >-
                          The operator's own metering, which is never sent to slark. Absent or empty, every field takes
                          its default.
                        type: object
                        properties:
                          type:
                            description: >-
                              Gauge: each point is a level, held for one step. Increase: each point is an amount, such
                              as tokens. Absent means Gauge.
                            type: string
                            maxLength: 16
                            enum: [Gauge, Increase]
                          step:
                            description: >-
                              The time between the operator's samples. It must divide one hour, and for Increase equal
                              usage.step. Absent, it is usage.step.
                            type: string
                            minLength: 1
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: self.matches('^([0-9]+([.][0-9]+)?(ms|[smhdw]))+$')
                                message: must be a duration such as 90s, 5m or 1h30m
                              - rule: self.matches('[1-9]')
                                message: must be longer than zero
                          minimumDuration:
                            description: >-
                              The least time for which a Gauge resource is billed in an hour in which it is seen. Absent
                              means 0s.
                            type: string
                            minLength: 1
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: self == '0' || self.matches('^([0-9]+([.][0-9]+)?(ms|[smhdw]))+$')
                                message: must be a duration such as 90s, 5m or 1h30m
                          combine:
                            description: >-
                              What several series of one resource mean. Max: they are copies, as from two exporter
                              replicas. Sum: they are parts. Absent means Max.
                            type: string
                            maxLength: 16
                            enum: [Max, Sum]
                          coverage:
                            description: >-
                              PromQL that returns something wherever the usage query can be trusted, which tells an idle
                              hour from a lost one. $(name) is replaced by that parameter. Absent or empty, an hour
                              without usage is NoData.
                            type: string
                            maxLength: 16384
                          mappers:
                            description: >-
                              The labels of the usage series that say more of a resource. Absent, reports have none of
                              these.
                            type: object
                            properties:
                              pod:
                                description: >-
                                  The label that holds the pod, by which its labels, node and workload are found in
                                  kube-state-metrics. Absent or empty, none.
                                type: string
                                maxLength: 256
                              device:
                                description: >-
                                  The label that holds the exporter's id of the device. Absent or empty, none.
                                type: string
                                maxLength: 256
                              node:
                                description: The label that holds the node. Absent or empty, it is the pod's.
                                type: string
                                maxLength: 256
                          capacity:
                            description: >-
                              What there is to be allocated, for a price with idle. Absent, a price cannot have that.
                            type: object
                            required: [query, by]
                            properties:
                              query:
                                description: >-
                                  PromQL in the usage query's unit, with the price labels as label_*. $(name) is
                                  replaced by that parameter.
                                type: string
                                minLength: 1
                                maxLength: 16384
                              by:
                                description: >-
                                  The label, on usage and capacity alike, of what is filled, such as a card or a node.
                                type: string
                                minLength: 1
                                maxLength: 256
                          used:
                            description: >-
                              PromQL for how much of its usage each resource really used, in the usage query's unit and
                              with its mappers, for a price with efficiency. $(name) is replaced by that parameter.
                              Absent or empty, a price cannot have that.
                            type: string
                            maxLength: 16384
                          gaps:
                            description: >-
                              PromQL that returns a series wherever usage is known to be missing, such as a node whose
                              exporter is down. The hour is then Partial, and its message gives the series' labels.
                              $(name) is replaced by that parameter. Absent or empty, only coverage is checked.
                            type: string
                            maxLength: 16384
            status:
              description: What the operator has written and measured.
              type: object
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  description: >-
                    The metadata.generation that the status describes; -1 until the operator has seen the object.
                  type: integer
                  format: int64
                  default: -1
                conditions:
                  description: >-
                    Ready, MetricsFound, RulesLoaded and SlarkReloaded, and Stalled while the spec cannot work. Absent
                    until the operator has seen the item.
                  type: array
                  maxItems: 16
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    description: One aspect of the present state.
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type:
                        description: The aspect that the condition describes.
                        type: string
                        maxLength: 316
                      status:
                        description: Whether the condition holds.
                        type: string
                        maxLength: 16
                        enum: ['True', 'False', Unknown]
                      reason:
                        description: The cause, as one CamelCase word for programs.
                        type: string
                        maxLength: 1024
                      message:
                        description: The cause, for a person. Empty when there is nothing to add.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        description: When status last changed.
                        type: string
                        maxLength: 64
                        format: date-time
                      observedGeneration:
                        description: The metadata.generation that the condition describes. Absent means unknown.
                        type: integer
                        format: int64
                generated:
                  description: The objects written for this item. Absent or empty, there are none.
                  type: array
                  maxItems: 16
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [kind, namespace, name]
                  items:
                    description: One generated object.
                    type: object
                    required: [kind, namespace, name]
                    properties:
                      kind:
                        description: PrometheusRule or ConfigMap.
                        type: string
                        maxLength: 63
                      namespace:
                        description: The object's namespace.
                        type: string
                        maxLength: 63
                      name:
                        description: The object's name.
                        type: string
                        maxLength: 253
                claims:
                  description: >-
                    What this item holds; another item that asks for the same is in Conflict. Absent or empty, it holds
                    nothing.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    category:
                      description: The category held. Absent or empty, none is.
                      type: string
                      maxLength: 256
                    items:
                      description: The methods' item keys held. Absent or empty, none is.
                      type: array
                      maxItems: 256
                      x-kubernetes-list-type: atomic
                      items:
                        description: An item key.
                        type: string
                        maxLength: 256
                    records:
                      description: >-
                        The records held, alone or with items that declare them alike. Absent or empty, none is.
                      type: array
                      maxItems: 512
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        description: One record.
                        type: object
                        required: [name]
                        properties:
                          name:
                            description: The recorded metric.
                            type: string
                            maxLength: 256
                          digest:
                            description: A hash of the record's expr, with parameters replaced.
                            type: string
                            maxLength: 128
                          written:
                            description: >-
                              True when this item's PrometheusRule carries the record. Absent or false, another item's
                              does.
                            type: boolean
                methods:
                  description: What is seen of each enabled method. Absent until the operator has looked.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: The state of one method.
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: The method's name.
                        type: string
                        maxLength: 128
                      metrics:
                        description: >-
                          What Prometheus has right now: Found, Idle (coverage but no usage) or Missing. Absent until it
                          has been asked.
                        type: string
                        maxLength: 32
                      message:
                        description: What is wrong with the metrics. Absent or empty, nothing is.
                        type: string
                        maxLength: 1024
                      hours:
                        description: >-
                          The last 24 hours, newest first. Absent or empty, no hour has been metered; only priced
                          methods are.
                        type: array
                        maxItems: 48
                        x-kubernetes-list-type: atomic
                        items:
                          description: The usage of one hour.
                          type: object
                          properties:
                            start:
                              description: When the hour began, as RFC 3339 in UTC.
                              type: string
                              maxLength: 64
                            phase:
                              description: Pending, Billed, Partial, NoData or Failed.
                              type: string
                              maxLength: 32
                            quantity:
                              description: >-
                                The units used, as a decimal. Absent when the hour has no result, which is not the same
                                as 0.
                              type: string
                              maxLength: 64
                            resources:
                              description: How many resources were seen. Absent when the hour has no result.
                              type: integer
                              format: int64
                            message:
                              description: Why the hour is not Billed. Absent or empty, there is nothing to add.
                              type: string
                              maxLength: 1024
