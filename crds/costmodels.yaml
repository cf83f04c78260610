# A figure is untyped, because x-kubernetes-int-or-string refuses 0.05, and so CEL cannot see it. A refusal quotes the
# first pattern of its anyOf, which is therefore words. They let nothing through, being longer than its maxLength.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: costmodels.cost.slark.io
  labels:
    app.kubernetes.io/name: slark-operator
spec:
  group: cost.slark.io
  scope: Cluster
  names:
    kind: CostModel
    listKind: CostModelList
    plural: costmodels
    singular: costmodel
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
        # Conditions lie in the order of their writing, so this is a union of filters, of which the first match shows.
        # Without the space after its bracket it would be read as one filter.
        - name: Reason
          description: The gravest thing that needs attention. Empty, there is none.
          type: string
          jsonPath: >-
            .status.conditions[ ?(@.reason=="LedgerMismatch"), ?(@.reason=="LedgerBehind"),
            ?(@.reason=="LedgerUnavailable"), ?(@.reason=="CannotWatch"), ?(@.reason=="InvalidSpec"),
            ?(@.reason=="Conflict"), ?(@.reason=="UnresolvedPrice"), ?(@.reason=="SameSource"),
            ?(@.reason=="ClusterNotMetered"), ?(@.reason=="NothingToBill"), ?(@.reason=="TotalTooLarge"),
            ?(@.reason=="Failed"), ?(@.reason=="NoData"), ?(@.reason=="Partial"), ?(@.reason=="OlderHourFailed"),
            ?(@.reason=="InvalidContract"), ?(@.reason=="NoIssuer"), ?(@.reason=="TooLarge"),
            ?(@.reason=="WriteFailed"), ?(@.reason=="CorrectionFailed"), ?(@.reason=="NotReady"),
            ?(@.reason=="HoursUnfinished"), ?(@.reason=="CorrectionPending")].reason
        - name: Last-Hour
          type: string
          jsonPath: .status.hours[0].phase
        - name: Billed-Through
          type: string
          jsonPath: .status.billedThrough
        - name: Month
          type: string
          jsonPath: .status.months[0].month
        - name: Amount
          type: string
          jsonPath: .status.months[0].amount
        - name: Currency
          type: string
          jsonPath: .spec.currency
        - name: Billing
          type: string
          jsonPath: .status.conditions[?(@.type=="Billing")].status
          priority: 1
        - name: Message
          type: string
          jsonPath: >-
            .status.conditions[ ?(@.reason=="LedgerMismatch"), ?(@.reason=="LedgerBehind"),
            ?(@.reason=="LedgerUnavailable"), ?(@.reason=="CannotWatch"), ?(@.reason=="InvalidSpec"),
            ?(@.reason=="Conflict"), ?(@.reason=="UnresolvedPrice"), ?(@.reason=="SameSource"),
            ?(@.reason=="ClusterNotMetered"), ?(@.reason=="NothingToBill"), ?(@.reason=="TotalTooLarge"),
            ?(@.reason=="Failed"), ?(@.reason=="NoData"), ?(@.reason=="Partial"), ?(@.reason=="OlderHourFailed"),
            ?(@.reason=="InvalidContract"), ?(@.reason=="NoIssuer"), ?(@.reason=="TooLarge"),
            ?(@.reason=="WriteFailed"), ?(@.reason=="CorrectionFailed"), ?(@.reason=="NotReady"),
            ?(@.reason=="HoursUnfinished"), ?(@.reason=="CorrectionPending")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            A CostModel says what the methods of BillingItems cost on a set of clusters. The operator bills every hour
            by it and shows the result in the status.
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
              description: Always CostModel.
              type: string
            metadata:
              type: object
            spec:
              description: What usage costs.
              type: object
              required: [currency]
              x-kubernetes-validations:
                - rule: >-
                    (has(self.timeZone) ? self.timeZone : 'UTC') == (has(oldSelf.timeZone) ? oldSelf.timeZone : 'UTC')
                  message: timeZone cannot be changed, because billed hours would move between days and months
              properties:
                currency:
                  description: The ISO 4217 code of every price and amount. It cannot be changed.
                  type: string
                  maxLength: 3
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Z]{3}$')
                      message: must be an ISO 4217 code in capitals, such as USD or CNY
                    - rule: self == oldSelf
                      message: currency cannot be changed; create another CostModel
                timeZone:
                  description: >-
                    The IANA time zone of days, months and bare dates. It cannot be changed. Absent means UTC.
                  type: string
                  minLength: 1
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: >-
                        self != 'Local' && self.matches('^[A-Za-z][A-Za-z0-9_+/-]*$')
                        && timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0
                      message: must be an IANA time zone, such as Asia/Shanghai or UTC
                billFrom:
                  description: >-
                    The first hour to bill: a whole UTC hour in RFC 3339, or a date in timeZone. It may lie up to 5
                    years before the model's creation. Absent, billing starts with the next whole hour. Hours from before
                    Prometheus's data stay incomplete for ever, even if it is moved forward again.
                  type: string
                  maxLength: 40
                  x-kubernetes-validations:
                    - rule: >-
                        self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:00([.]0+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                        && timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self).getMinutes('UTC') == 0
                      message: >-
                        must be a date (2026-12-01) or a whole hour in UTC, with any offset
                        (2026-12-01T08:00:00Z, 2026-12-01T13:30:00+05:30)
                clusters:
                  description: >-
                    The clusters to bill. A cluster belongs to one CostModel at a time. Absent or empty, it is the
                    operator's own cluster.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One cluster.
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: The cluster's name in bills, and the value that a cluster mapper must match.
                        type: string
                        minLength: 1
                        maxLength: 253
                      prometheus:
                        description: >-
                          Where this cluster's metrics are. Absent, the cluster is metered by the operator whose
                          --cluster-name is its name.
                        type: object
                        required: [url]
                        properties:
                          url:
                            description: >-
                              The base URL of a Prometheus-compatible API, without /api/v1. Redirects are not followed.
                            type: string
                            maxLength: 2048
                            x-kubernetes-validations:
                              - rule: self.matches('^https?://[^/?# ]+')
                                message: must start with http:// or https:// and a host
                              - rule: >-
                                  !self.matches('^https?://[^/?#]*@')
                                message: must not hold credentials; put them in a Secret and name it in secretRef
                          secretRef:
                            description: >-
                              A Secret in the operator's namespace, with token, or username and password, and any of
                              ca.crt, tls.crt and tls.key. Its annotation cost.slark.io/prometheus-url must equal url.
                              Absent, no credentials are sent.
                            type: object
                            required: [name]
                            properties:
                              name:
                                description: The Secret's name.
                                type: string
                                minLength: 1
                                maxLength: 253
                                x-kubernetes-validations:
                                  - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                                    message: must be the name of a Secret, in lower case
                          headers:
                            description: >-
                              HTTP headers for every query, such as X-Scope-OrgID. Whoever can read the CostModel can
                              read them. Absent or empty, none are added.
                            type: object
                            maxProperties: 32
                            additionalProperties:
                              description: The header's value, on one line.
                              type: string
                              maxLength: 4096
                              anyOf:
                                - pattern: one line, with no line break even at its end
                                - pattern: ^[^\x00\r\n]*$
                          selector:
                            description: >-
                              Label matchers, such as cluster="east", that pick this cluster's series in a store that
                              holds several. They are added to every series selector of every query. Absent or empty,
                              all series count.
                            type: string
                            maxLength: 1024
                          queryParams:
                            description: >-
                              URL parameters for every query, such as dedup, but not query, start, end, step or time.
                              Absent or empty, none are added.
                            type: object
                            maxProperties: 32
                            additionalProperties:
                              description: The parameter's value, not URL-encoded.
                              type: string
                              maxLength: 4096
                dimensions:
                  description: >-
                    Further ways to say who pays, such as team. Each is a column dim:NAME of reports, and overrides can
                    test it. An edit holds from the next hour. Absent or empty, there are none.
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One dimension.
                    type: object
                    required: [name, sources]
                    properties:
                      name:
                        description: >-
                          A letter, and then letters, digits, _ or -. It may not be that of one of a report's own
                          columns.
                        type: string
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^[A-Za-z][-A-Za-z0-9_]*$')
                            message: must be a letter, and then letters, digits, _ or -
                          - rule: >-
                              !(self in ['month', 'day', 'hour', 'model', 'cluster', 'item', 'method', 'project',
                              'namespace', 'price', 'name', 'pod', 'node', 'device', 'workload'])
                            message: >-
                              is reserved, as reports have a column of that name
                      sources:
                        description: Where the value comes from. The first that gives one wins; with none it is empty.
                        type: array
                        minItems: 1
                        maxItems: 64
                        x-kubernetes-list-type: atomic
                        items:
                          description: One source, which may be limited to some namespaces, projects or hours.
                          type: object
                          x-kubernetes-validations:
                            - rule: >-
                                [has(self.value), has(self.podLabel), has(self.namespaceLabel),
                                has(self.namespaceAnnotation), has(self.nodeLabel)].exists_one(stated, stated)
                              message: >-
                                a source needs exactly one of value, podLabel, namespaceLabel, namespaceAnnotation and
                                nodeLabel
                          properties:
                            value:
                              description: A fixed value.
                              type: string
                              minLength: 1
                              maxLength: 256
                            podLabel:
                              description: >-
                                The key of a label of the resource's pod. Tenants write their own pods' labels.
                              type: string
                              maxLength: 317
                              x-kubernetes-validations:
                                - rule: >-
                                    self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                                  message: must be a key such as team or example.com/team, without a value
                            namespaceLabel:
                              description: The key of a label of the resource's namespace.
                              type: string
                              maxLength: 317
                              x-kubernetes-validations:
                                - rule: >-
                                    self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                                  message: must be a key such as team or example.com/team, without a value
                            namespaceAnnotation:
                              description: >-
                                The key of an annotation of the resource's namespace. A value is cut at 1024 bytes.
                              type: string
                              maxLength: 317
                              x-kubernetes-validations:
                                - rule: >-
                                    self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                                  message: must be a key such as team or example.com/team, without a value
                            nodeLabel:
                              description: The key of a label of the resource's node.
                              type: string
                              maxLength: 317
                              x-kubernetes-validations:
                                - rule: >-
                                    self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                                  message: must be a key such as team or example.com/team, without a value
                            namespaces:
                              description: The namespaces that it holds for. Absent, all. The list may not be empty.
                              type: array
                              minItems: 1
                              maxItems: 1024
                              x-kubernetes-list-type: atomic
                              items:
                                description: A namespace.
                                type: string
                                maxLength: 256
                            projects:
                              description: The projects that it holds for. Absent, all. The list may not be empty.
                              type: array
                              minItems: 1
                              maxItems: 1024
                              x-kubernetes-list-type: atomic
                              items:
                                description: A project.
                                type: string
                                maxLength: 256
                            from:
                              description: >-
                                The first hour that it holds for: a whole UTC hour in RFC 3339, or a date in timeZone.
                                Absent, always.
                              type: string
                              maxLength: 40
                              x-kubernetes-validations:
                                - rule: >-
                                    self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:00([.]0+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                                    && timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self).getMinutes('UTC') == 0
                                  message: >-
                                    must be a date (2026-12-01) or a whole hour in UTC, with any offset
                                    (2026-12-01T08:00:00Z, 2026-12-01T13:30:00+05:30)
                            to:
                              description: The first hour that it no longer holds for, in the same form. Absent, never.
                              type: string
                              maxLength: 40
                              x-kubernetes-validations:
                                - rule: >-
                                    self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:00([.]0+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                                    && timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self).getMinutes('UTC') == 0
                                  message: >-
                                    must be a date (2026-12-01) or a whole hour in UTC, with any offset
                                    (2026-12-01T08:00:00Z, 2026-12-01T13:30:00+05:30)
                prices:
                  description: >-
                    The prices. Of a method's entries, the one with the latest from not after the hour holds. Only
                    priced methods are metered, so absent or empty, nothing is billed.
                  type: array
                  maxItems: 256
                  x-kubernetes-list-type: atomic
                  x-kubernetes-validations:
                    # Comparing every pair of a longer list would pass CEL's run-time budget; the operator checks
                    # those.
                    - rule: >-
                        size(self) > 128 || self.all(a, self.exists_one(b, a.item == b.item && a.method == b.method
                        && (has(a.from) ? has(b.from) && a.from == b.from : !has(b.from))))
                      message: two entries have the same item, method and from
                  items:
                    description: The price of one method from some hour on. It inherits nothing from other entries.
                    type: object
                    required: [item, method, price]
                    properties:
                      item:
                        description: The metadata.name of a BillingItem.
                        type: string
                        minLength: 1
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                            message: must be a BillingItem's metadata.name, in lower case, and not a method's item
                      method:
                        description: The name of one of that item's methods.
                        type: string
                        minLength: 1
                        maxLength: 128
                      from:
                        description: >-
                          The first hour of this price: a whole UTC hour in RFC 3339, or a date in timeZone. Hours
                          already opened keep their price until a correction. Absent, the entry holds before any other.
                        type: string
                        maxLength: 40
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:00([.]0+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                              && timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self).getMinutes('UTC') == 0
                            message: >-
                              must be a date (2026-12-01) or a whole hour in UTC, with any offset
                              (2026-12-01T08:00:00Z, 2026-12-01T13:30:00+05:30)
                      price:
                        description: >-
                          The price of one unit where no override matches. A number or a decimal string, not negative,
                          with up to 12 decimals; quote it beyond 15 digits.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                      idle:
                        description: >-
                          True also bills the method's capacity that nobody held, to the namespace __idle__. Absent,
                          false.
                        type: boolean
                      efficiency:
                        description: >-
                          True also stores how much of each line was used, which is never billed. Absent, false.
                        type: boolean
                      overrides:
                        description: >-
                          Other prices for some resources; the first that matches wins. Absent or empty, there are none,
                          but an entry that follows one with overrides must state its own, if only [].
                        type: array
                        maxItems: 64
                        x-kubernetes-list-type: atomic
                        items:
                          description: >-
                            A price for the resources that match every stated part. Matching is exact and
                            case-sensitive.
                          type: object
                          required: [price]
                          x-kubernetes-validations:
                            - rule: >-
                                has(self.labels) && size(self.labels) > 0 || has(self.projects) || has(self.namespaces)
                                || has(self.dimensions) && size(self.dimensions) > 0 || has(self.clusters) ||
                                has(self.days) || has(self.hours)
                              message: >-
                                an override needs labels, projects or namespaces, or dimensions, clusters, days or
                                hours; without any it would hide the entry's own price
                          properties:
                            labels:
                              description: >-
                                Price labels, without the prefix label_, and the values that match. Every key must
                                match. A quota has no labels. Absent or empty, any labels match.
                              type: object
                              maxProperties: 32
                              additionalProperties:
                                description: The values, of which one must match. The list may not be empty.
                                type: array
                                minItems: 1
                                maxItems: 1024
                                x-kubernetes-list-type: atomic
                                items:
                                  description: A label value.
                                  type: string
                                  maxLength: 256
                            projects:
                              description: >-
                                The projects, of which one must match. Absent, any does. The list may not be empty.
                              type: array
                              minItems: 1
                              maxItems: 1024
                              x-kubernetes-list-type: atomic
                              items:
                                description: A project.
                                type: string
                                maxLength: 256
                            namespaces:
                              description: >-
                                The namespaces, of which one must match. Absent, any does. The list may not be empty.
                              type: array
                              minItems: 1
                              maxItems: 1024
                              x-kubernetes-list-type: atomic
                              items:
                                description: A namespace.
                                type: string
                                maxLength: 256
                            dimensions:
                              description: >-
                                Names of the model's dimensions, and the values that match. Every key must match. Absent
                                or empty, any do.
                              type: object
                              maxProperties: 8
                              additionalProperties:
                                description: The values, of which one must match. The list may not be empty.
                                type: array
                                minItems: 1
                                maxItems: 1024
                                x-kubernetes-list-type: atomic
                                items:
                                  description: A value of the dimension.
                                  type: string
                                  maxLength: 256
                            clusters:
                              description: >-
                                The clusters, of which one must match. Absent, any does. The list may not be empty.
                              type: array
                              minItems: 1
                              maxItems: 1024
                              x-kubernetes-list-type: atomic
                              items:
                                description: A cluster.
                                type: string
                                maxLength: 256
                            days:
                              description: >-
                                The days, in timeZone, on one of which the hour must start. Absent, any. The list may
                                not be empty.
                              type: array
                              minItems: 1
                              maxItems: 7
                              x-kubernetes-list-type: atomic
                              items:
                                description: A day of the week.
                                type: string
                                maxLength: 3
                                enum: [Mon, Tue, Wed, Thu, Fri, Sat, Sun]
                            hours:
                              description: >-
                                The time of day, in timeZone, within which the hour must start. "22-06" is from 22:00 up
                                to 06:00. It is tested apart from days. Absent, any.
                              type: string
                              maxLength: 5
                              x-kubernetes-validations:
                                - rule: self.matches('^([01]?[0-9]|2[0-3])-([01]?[0-9]|2[0-4])$')
                                  message: must be two whole hours from 0 to 24, such as "22-06"
                                - rule: >-
                                    !self.matches('^[0-9]+-[0-9]+$') || int(self.split('-')[0]) !=
                                    int(self.split('-')[1])
                                  message: >-
                                    could be no hour or every hour; the whole day is "00-24"
                            price:
                              description: >-
                                The price of one unit for these resources. A number or a decimal string, not negative,
                                with up to 12 decimals; quote it beyond 15 digits.
                              x-kubernetes-preserve-unknown-fields: true
                              anyOf:
                                - pattern: >-
                                    a number that is not negative, such as 1234.05, with no comma, space, currency or
                                    percent sign, and up to 12 decimals
                                - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                              maxLength: 40
                              minimum: 0
                corrections:
                  description: >-
                    Orders to bill past hours again on the terms of the spec as it then stands. Each runs once. Absent
                    or empty, billed hours never change.
                  type: array
                  maxItems: 128
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One correction.
                    type: object
                    required: [name, from, to, reason]
                    x-kubernetes-validations:
                      - rule: >-
                          size(self.from) == 10 && size(self.to) == 10 ? self.from < self.to : size(self.from) == 10
                          || size(self.to) == 10 || timestamp(self.from) < timestamp(self.to)
                        message: to must be after from; it is exclusive, so one day runs to the next day's date
                    properties:
                      name:
                        description: >-
                          Identifies the correction. To correct the same hours again, add one with another name.
                        type: string
                        minLength: 1
                        maxLength: 128
                      from:
                        description: 'The first hour to correct: a whole UTC hour in RFC 3339, or a date in timeZone.'
                        type: string
                        maxLength: 40
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:00([.]0+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                              && timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self).getMinutes('UTC') == 0
                            message: >-
                              must be a date (2026-12-01) or a whole hour in UTC, with any offset
                              (2026-12-01T08:00:00Z, 2026-12-01T13:30:00+05:30)
                      to:
                        description: >-
                          The end of the range, which is not part of it: a whole UTC hour in RFC 3339, or a date in
                          timeZone.
                        type: string
                        maxLength: 40
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:00([.]0+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                              && timestamp(size(self) == 10 ? self + 'T00:00:00Z' : self).getMinutes('UTC') == 0
                            message: >-
                              must be a date (2026-12-01) or a whole hour in UTC, with any offset
                              (2026-12-01T08:00:00Z, 2026-12-01T13:30:00+05:30)
                      reason:
                        description: Why the hours change. It is kept with the revisions.
                        type: string
                        minLength: 1
                        maxLength: 1024
                      items:
                        description: The BillingItems to correct. Absent or empty means all.
                        type: array
                        maxItems: 256
                        x-kubernetes-list-type: atomic
                        items:
                          description: The metadata.name of a BillingItem.
                          type: string
                          minLength: 1
                          maxLength: 63
                          x-kubernetes-validations:
                            - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                              message: must be a BillingItem's metadata.name, in lower case, and not a method's item
                      methods:
                        description: The methods of those items to correct. Absent or empty means all.
                        type: array
                        maxItems: 256
                        x-kubernetes-list-type: atomic
                        items:
                          description: The name of a method, as prices give it.
                          type: string
                          minLength: 1
                          maxLength: 128
                      clusters:
                        description: The clusters to correct. Absent or empty means all.
                        type: array
                        maxItems: 64
                        x-kubernetes-list-type: atomic
                        items:
                          description: The name of one of this model's clusters.
                          type: string
                          minLength: 1
                          maxLength: 253
                      remeasure:
                        description: True asks Prometheus again. Absent or false, the stored usage is priced again.
                        type: boolean
                invoicing:
                  description: Turns each month into an Invoice for each payer. Absent, there are none.
                  type: object
                  properties:
                    by:
                      description: >-
                        Who the payers are: project, namespace or dim:NAME. Absent means project.
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                        - rule: self.matches('^(project|namespace|dim:[A-Za-z][A-Za-z0-9_-]*)$')
                          message: must be project, namespace, or a dimension such as dim:team
                    from:
                      description: The first month to invoice. Absent means that of billFrom.
                      type: string
                      maxLength: 7
                      x-kubernetes-validations:
                        - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                          message: must be a month such as "2026-11"
                    closeThrough:
                      description: Closes every month up to this one, as soon as nothing holds it up. Absent means none.
                      type: string
                      maxLength: 7
                      x-kubernetes-validations:
                        - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                          message: must be a month such as "2026-11"
                    closeAfter:
                      description: >-
                        Closes each month this long after its end, or after its first draft if that is later, such as
                        72h. Absent means never.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^(0|([0-9]+([.][0-9]+)?[smhdw])+)$')
                          message: must be a duration such as 72h or 3d
                    cluster:
                      description: >-
                        The --cluster-name of the operator that issues. Absent means the only one that runs this
                        model.
                      type: string
                      minLength: 1
                      maxLength: 253
                    shares:
                      description: Cost that leaves its own payer and is split among the others. Absent means none.
                      type: array
                      maxItems: 32
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        description: One pool. A ledger line goes to the first that matches it.
                        type: object
                        required: [name, namespaces]
                        properties:
                          name:
                            description: Names the line on invoices.
                            type: string
                            minLength: 1
                            maxLength: 128
                          namespaces:
                            description: The namespaces whose lines it pools.
                            type: array
                            minItems: 1
                            maxItems: 1024
                            items:
                              description: A namespace, or __idle__.
                              type: string
                              maxLength: 256
                          items:
                            description: The items that it pools, and by whose usage it is split. Absent means all.
                            type: array
                            minItems: 1
                            maxItems: 256
                            items:
                              description: The name of a BillingItem.
                              type: string
                              minLength: 1
                              maxLength: 63
                              x-kubernetes-validations:
                                - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                                  message: must be a BillingItem's metadata.name, in lower case, and not a method's item
                          split:
                            description: >-
                              In proportion to the payers' own usage, or evenly among those who have any. Absent means
                              Usage.
                            type: string
                            maxLength: 16
                            enum: [Usage, Even]
                          weights:
                            description: The payers that take it, in place of split. Absent means by split.
                            type: object
                            minProperties: 1
                            maxProperties: 1024
                            additionalProperties:
                              description: One payer's weight. A number or a decimal string.
                              x-kubernetes-preserve-unknown-fields: true
                              anyOf:
                                - pattern: >-
                                    a number that is not negative, such as 1234.05, with no comma, space, currency or
                                    percent sign, and up to 12 decimals
                                - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                              maxLength: 40
                              minimum: 0
            status:
              description: 'What has been billed: a bounded view of the ledger.'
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
                    Ready and Billing, Invoicing with spec.invoicing, Stalled while the spec cannot work, and History
                    while an older hour or a correction has failed. Absent until the operator has seen the model.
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
                billedThrough:
                  description: >-
                    Every hour before this time, RFC 3339 in UTC, has been measured: none is Pending or Failed. Absent
                    until there is such a time.
                  type: string
                  maxLength: 64
                progress:
                  description: >-
                    How far billing has got with the hours that have ended since billFrom. Absent until the operator has
                    read the ledger for this model.
                  type: object
                  properties:
                    hoursDone:
                      description: How many of them have no method that is Pending or Failed. Absent means 0.
                      type: integer
                      format: int64
                      minimum: 0
                    hoursLeft:
                      description: How many hours have ended and are Pending or Failed in some method. Absent means 0.
                      type: integer
                      format: int64
                      minimum: 0
                    dataFrom:
                      description: >-
                        Where the data begins, RFC 3339 in UTC: the oldest hour from billFrom on that has a result.
                        Absent while there is none, or an earlier hour is left.
                      type: string
                      maxLength: 64
                clusters:
                  description: >-
                    The clusters that this model holds; another model that asks for one is in Conflict. Absent or empty,
                    it holds none.
                  type: array
                  maxItems: 128
                  x-kubernetes-list-type: atomic
                  items:
                    description: A cluster's name.
                    type: string
                    maxLength: 253
                hours:
                  description: >-
                    The last 24 hours that have ended, newest first. Absent or empty, none has ended since billing
                    began.
                  type: array
                  maxItems: 48
                  x-kubernetes-list-type: atomic
                  items:
                    description: The bill of one hour.
                    type: object
                    properties:
                      start:
                        description: When the hour began, as RFC 3339 in UTC.
                        type: string
                        maxLength: 64
                      phase:
                        description: >-
                          Pending, Billed, Partial, NoData or Failed. Where methods differ it is Failed, else Pending,
                          else Partial.
                        type: string
                        maxLength: 32
                      amount:
                        description: >-
                          The amount, as a decimal. Absent when the hour has no result, which is not the same as 0.
                        type: string
                        maxLength: 64
                      message:
                        description: Why the hour is not Billed. Absent or empty, there is nothing to add.
                        type: string
                        maxLength: 1024
                months:
                  description: The last 13 months in timeZone, newest first. Absent or empty, nothing has been billed.
                  type: array
                  maxItems: 24
                  x-kubernetes-list-type: atomic
                  items:
                    description: The bill of one month so far.
                    type: object
                    properties:
                      month:
                        description: The month, as 2026-12.
                        type: string
                        maxLength: 16
                      amount:
                        description: The amount, as a decimal. Absent when no hour has a result.
                        type: string
                        maxLength: 64
                      incompleteHours:
                        description: How many of the month's hours have ended and are not Billed. Absent means 0.
                        type: integer
                        format: int64
                corrections:
                  description: The outcome of each correction. Absent or empty, there are none.
                  type: array
                  maxItems: 256
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: The outcome of one correction.
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: The correction's name.
                        type: string
                        maxLength: 128
                      phase:
                        description: Pending, Done or Failed.
                        type: string
                        maxLength: 32
                      delta:
                        description: The new amount less the old, as a decimal. Absent until it is known.
                        type: string
                        maxLength: 64
                      message:
                        description: What holds the correction up. Absent or empty, nothing does.
                        type: string
                        maxLength: 1024
                unmatchedOverrides:
                  description: >-
                    The overrides that matched nothing in the listed hours, often for a misspelt value. Absent or empty,
                    there are none.
                  type: array
                  maxItems: 256
                  x-kubernetes-list-type: atomic
                  items:
                    description: One override that matched nothing.
                    type: object
                    properties:
                      item:
                        description: The BillingItem of the price.
                        type: string
                        maxLength: 253
                      method:
                        description: The method of the price.
                        type: string
                        maxLength: 128
                      override:
                        description: The override's position in its list, from 0.
                        type: integer
                        format: int64
                      message:
                        description: What the override asks for. Absent or empty, there is nothing to add.
                        type: string
                        maxLength: 1024
                ledger:
                  description: >-
                    How far the ledger had got when this status was written. Billing stops if a ledger knows less.
                    Absent until the model has been billed.
                  type: object
                  properties:
                    cluster:
                      description: The --cluster-name of the operator that wrote this status.
                      type: string
                      maxLength: 253
                    id:
                      description: The ledger's identity.
                      type: string
                      maxLength: 256
                    sequence:
                      description: The ledger's position, which only grows.
                      type: integer
                      format: int64
