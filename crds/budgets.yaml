# A figure is untyped, because x-kubernetes-int-or-string refuses 0.05, and so CEL cannot see it. A refusal quotes the
# first pattern of its anyOf, which is therefore words. They let nothing through, being longer than its maxLength.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: budgets.cost.slark.io
  labels:
    app.kubernetes.io/name: slark-operator
spec:
  group: cost.slark.io
  scope: Namespaced
  names:
    kind: Budget
    listKind: BudgetList
    plural: budgets
    singular: budget
    categories: [billing]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Model, type: string, jsonPath: .spec.model, priority: 1}
        - {name: Amount, type: string, jsonPath: .status.amount}
        - {name: Spent, type: string, jsonPath: .status.spent}
        - {name: Percent, type: string, jsonPath: .status.percent}
        - {name: Forecast, type: string, jsonPath: .status.forecast}
        - {name: Currency, type: string, jsonPath: .status.currency}
        - {name: Runs Out, type: string, jsonPath: .status.exhaustedAt}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        # Conditions lie in the order of their writing, so this is a union of filters, of which the first match shows.
        # Without the space after its bracket it would be read as one filter.
        - name: Reason
          description: The gravest thing that needs attention. Empty, there is none.
          type: string
          jsonPath: >-
            .status.conditions[ ?(@.reason=="InvalidSpec"), ?(@.reason=="UnknownModel"), ?(@.reason=="TooLarge"),
            ?(@.reason=="LedgerUnavailable"), ?(@.reason=="NotReady"), ?(@.reason=="TotalTooLarge"),
            ?(@.reason=="CannotWatch"), ?(@.reason=="Conflict"), ?(@.reason=="WriteFailed"), ?(@.reason=="Exhausted"),
            ?(@.reason=="NotEnforced"), ?(@.reason=="NoNamespace"), ?(@.reason=="ForecastOverrun"),
            ?(@.reason=="ThresholdPassed"), ?(@.reason=="NoMatch")].reason
        - {name: Blocking, type: string, jsonPath: '.status.conditions[?(@.type=="Blocking")].reason'}
        - {name: Incomplete, type: integer, jsonPath: .status.incompleteHours, priority: 1}
        - {name: Until, type: string, jsonPath: .status.to, priority: 1}
        - name: Message
          type: string
          jsonPath: >-
            .status.conditions[ ?(@.reason=="InvalidSpec"), ?(@.reason=="UnknownModel"), ?(@.reason=="TooLarge"),
            ?(@.reason=="LedgerUnavailable"), ?(@.reason=="NotReady"), ?(@.reason=="TotalTooLarge"),
            ?(@.reason=="CannotWatch"), ?(@.reason=="Conflict"), ?(@.reason=="WriteFailed"), ?(@.reason=="Exhausted"),
            ?(@.reason=="NotEnforced"), ?(@.reason=="NoNamespace"), ?(@.reason=="ForecastOverrun"),
            ?(@.reason=="ThresholdPassed"), ?(@.type=="Ready")].message
          priority: 1
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            A limit on some charges of one CostModel. In the operator's namespace it may cover any; in another, only
            that namespace's.
          type: object
          required: [spec]
          properties:
            apiVersion:
              description: The group and version of this object.
              type: string
            kind:
              description: The kind of this object.
              type: string
            metadata:
              type: object
            spec:
              description: The limit. What the schema cannot tell is wrong gives Ready=False.
              type: object
              required: [model, amount]
              properties:
                model:
                  description: The CostModel whose charges count. It gives the currency and the time zone.
                  type: string
                  minLength: 1
                  maxLength: 63
                  x-kubernetes-validations:
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: must be the name of a CostModel, in lower case
                where:
                  description: >-
                    Columns of a report, such as project, namespace, item or dim:NAME, each with the values that count.
                    Absent means all that the Budget may cover.
                  type: object
                  maxProperties: 32
                  additionalProperties:
                    description: The values.
                    type: array
                    minItems: 1
                    maxItems: 1024
                    items:
                      description: One value, matched exactly.
                      type: string
                      maxLength: 256
                amount:
                  description: What may be spent in a period, before Contracts. A number or a decimal string, above 0.
                  x-kubernetes-preserve-unknown-fields: true
                  anyOf:
                    - pattern: >-
                        a number that is not negative, such as 1234.05, with no comma, space, currency or percent sign,
                        and up to 12 decimals
                    - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                  maxLength: 40
                  minimum: 0
                  exclusiveMinimum: true
                period:
                  description: The calendar period, in the CostModel's zone. Absent is Month, unless there are from and to.
                  type: string
                  maxLength: 16
                  enum: [Month, Quarter, Year]
                from:
                  description: >-
                    The first hour of a grant, in place of a period: a whole UTC hour in RFC 3339, or a date in the
                    CostModel's zone. Absent unless there is a to.
                  type: string
                  maxLength: 40
                to:
                  description: The end of the grant, in the same forms. It is exclusive. Absent unless there is a from.
                  type: string
                  maxLength: 40
                thresholds:
                  description: The percentages of the amount that each give one Warning Event in a period.
                  type: array
                  maxItems: 16
                  default: [80, 100]
                  x-kubernetes-list-type: atomic
                  items:
                    description: One percentage.
                    type: integer
                    minimum: 1
                    maximum: 1000
                block:
                  description: >-
                    Keys of a ResourceQuota to hold at 0 while the amount is spent. It needs an operator with
                    --enforce-budgets. Absent means none.
                  type: array
                  maxItems: 64
                  items:
                    description: One key, such as requests.nvidia.com/gpu.
                    type: string
                    minLength: 1
                    maxLength: 317
            status:
              description: Where the Budget stands. Figures are exact decimals, as strings, and absent if it is wrong.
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
                    Ready and WithinBudget; Blocking if it asks for that; EventsWritten if they cannot be. Absent until
                    the operator has seen the Budget.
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
                from:
                  description: The first hour of the present period.
                  type: string
                  maxLength: 64
                  format: date-time
                to:
                  description: Its end.
                  type: string
                  maxLength: 64
                  format: date-time
                currency:
                  description: The CostModel's currency.
                  type: string
                  maxLength: 3
                amount:
                  description: The amount that the figures were held against.
                  type: string
                  maxLength: 48
                spent:
                  description: What has been billed in the period.
                  type: string
                  maxLength: 48
                percent:
                  description: That as a percentage of the amount. It is 100 only once all is spent.
                  type: string
                  maxLength: 48
                forecast:
                  description: >-
                    What is spent, plus the mean of the last 168 measured hours for each hour of the period that is not
                    yet measured.
                  type: string
                  maxLength: 48
                exhaustedAt:
                  description: >-
                    The end of the hour in which the amount was spent, or by the forecast will be. Absent if that is not
                    within the period.
                  type: string
                  maxLength: 64
                  format: date-time
                incompleteHours:
                  description: Hours of the period that have ended and are not Billed. Above 0, more may have been spent.
                  type: integer
                  format: int64
                thresholdPassed:
                  description: The highest threshold that is passed. Absent if none is.
                  type: integer
                notified:
                  description: The thresholds that have had their Event in this period. Absent if none has.
                  type: array
                  maxItems: 1000
                  items:
                    description: One percentage.
                    type: integer
                blocked:
                  description: The first 256 namespaces in which it blocks. Absent if there are none.
                  type: array
                  maxItems: 256
                  items:
                    description: One namespace.
                    type: string
                    maxLength: 63
