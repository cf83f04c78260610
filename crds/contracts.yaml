# A figure is untyped, because x-kubernetes-int-or-string refuses 0.05, and so CEL cannot see it. A refusal quotes the
# first pattern of its anyOf, which is therefore words. They let nothing through, being longer than its maxLength.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: contracts.cost.slark.io
  labels:
    app.kubernetes.io/name: slark-operator
spec:
  group: cost.slark.io
  scope: Cluster
  names:
    kind: Contract
    listKind: ContractList
    plural: contracts
    singular: contract
    categories: [billing]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Model, type: string, jsonPath: .spec.model}
        - {name: Payers, type: string, jsonPath: .spec.payers}
        - {name: From, type: string, jsonPath: .spec.from}
        - {name: To, type: string, jsonPath: .spec.to}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.status=="False")].reason'}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            The deal that some payers have under one CostModel. It shapes their Invoices, and never an hourly bill.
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
              description: >-
                The deal. What the schema cannot tell is wrong gives Ready=False, and keeps months from closing.
              type: object
              required: [model]
              properties:
                model:
                  description: The CostModel whose invoices it applies to.
                  type: string
                  minLength: 1
                  maxLength: 63
                  x-kubernetes-validations:
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: must be the name of a CostModel, in lower case
                payers:
                  description: The payers that it is for. Absent means every payer that no other Contract names.
                  type: array
                  minItems: 1
                  maxItems: 1024
                  items:
                    description: A project, a namespace or the value of a dimension.
                    type: string
                    minLength: 1
                    maxLength: 1024
                from:
                  description: The first month, such as 2026-11. Absent is open.
                  type: string
                  maxLength: 7
                  x-kubernetes-validations:
                    - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                      message: must be a month such as "2026-11"
                to:
                  description: The first month in which it no longer holds. Absent is open.
                  type: string
                  maxLength: 7
                  x-kubernetes-validations:
                    - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                      message: must be a month such as "2026-11"
                reservations:
                  description: >-
                    Capacity that is paid for whether or not it is used, and covers usage hour by hour. Absent means
                    none.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One reservation. A ledger line goes to the first that matches it.
                    type: object
                    required: [name, item, method, quantity, price]
                    properties:
                      name:
                        description: Names the line on invoices.
                        type: string
                        minLength: 1
                        maxLength: 128
                      item:
                        description: The name of a BillingItem.
                        type: string
                        minLength: 1
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                            message: must be a BillingItem's metadata.name, in lower case, and not a method's item
                      method:
                        description: The name of one of its methods.
                        type: string
                        minLength: 1
                        maxLength: 128
                      labels:
                        description: Price labels, each with the values that match. Absent means any.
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
                      quantity:
                        description: How many units are reserved in each hour. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                      price:
                        description: The price of one reserved unit. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                      from:
                        description: >-
                          Its first hour. A whole UTC hour in RFC 3339, or a date in the CostModel's zone. Absent is
                          open.
                        type: string
                        maxLength: 40
                      to:
                        description: >-
                          Its end, which is not part of it. A whole UTC hour in RFC 3339, or a date in the CostModel's
                          zone. Absent is open.
                        type: string
                        maxLength: 40
                tiers:
                  description: Graduated discounts on the month's usage that no reservation covers. Absent means none.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One tier. A ledger line goes to the first that matches it.
                    type: object
                    required: [name, item, method, bands]
                    properties:
                      name:
                        description: Names the line on invoices.
                        type: string
                        minLength: 1
                        maxLength: 128
                      item:
                        description: The name of a BillingItem.
                        type: string
                        minLength: 1
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                            message: must be a BillingItem's metadata.name, in lower case, and not a method's item
                      method:
                        description: The name of one of its methods.
                        type: string
                        minLength: 1
                        maxLength: 128
                      labels:
                        description: Price labels, each with the values that match. Absent means any.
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
                      bands:
                        description: In rising order.
                        type: array
                        minItems: 1
                        maxItems: 32
                        items:
                          description: One band of the quantity.
                          type: object
                          required: [percentOff]
                          properties:
                            upTo:
                              description: Where it ends. The last band may leave it out. A number or a decimal string.
                              x-kubernetes-preserve-unknown-fields: true
                              anyOf:
                                - pattern: >-
                                    a number that is not negative, such as 1234.05, with no comma, space, currency or
                                    percent sign, and up to 12 decimals
                                - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                              maxLength: 40
                              minimum: 0
                            percentOff:
                              description: From 0 to 100. A number or a decimal string.
                              x-kubernetes-preserve-unknown-fields: true
                              anyOf:
                                - pattern: >-
                                    a number that is not negative, such as 1234.05, with no comma, space, currency or
                                    percent sign, and up to 12 decimals
                                - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                              maxLength: 40
                              minimum: 0
                discounts:
                  description: Percentages off the Usage, Covered and Tier lines. Absent means none.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One discount. An item goes to the first that has it.
                    type: object
                    required: [name, percent]
                    properties:
                      name:
                        description: Names the line on invoices.
                        type: string
                        minLength: 1
                        maxLength: 128
                      percent:
                        description: From 0 to 100. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                      items:
                        description: The items that it is for. Absent means all.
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
                fees:
                  description: Charged each month. Absent means none.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One fee, with an amount or a percent.
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: Names the line on invoices.
                        type: string
                        minLength: 1
                        maxLength: 128
                      amount:
                        description: A fixed amount. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                      percent:
                        description: From 0 to 100, of the lines from Usage to Share. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                minimum:
                  description: >-
                    The least that a month costs before adjustments and credits. Absent means none. A number or a
                    decimal string.
                  x-kubernetes-preserve-unknown-fields: true
                  anyOf:
                    - pattern: >-
                        a number that is not negative, such as 1234.05, with no comma, space, currency or percent sign,
                        and up to 12 decimals
                    - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                  maxLength: 40
                  minimum: 0
                adjustments:
                  description: Amounts that each payer is invoiced once. Absent means none.
                  type: array
                  maxItems: 256
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One adjustment.
                    type: object
                    required: [name, month, amount]
                    properties:
                      name:
                        description: Names the line on invoices.
                        type: string
                        minLength: 1
                        maxLength: 128
                      month:
                        description: The month that it is for. If that is closed, it goes onto the first open one.
                        type: string
                        maxLength: 7
                        x-kubernetes-validations:
                          - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                            message: must be a month such as "2026-11"
                      amount:
                        description: Negative for a refund. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number such as -1234.05, with no comma, space, currency or percent sign, and up to 12
                              decimals
                          - pattern: ^-?[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                      reason:
                        description: Printed on the invoice. Absent means none.
                        type: string
                        maxLength: 1024
                credits:
                  description: Balances that pay invoices until they are used up, in this order. Absent means none.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    description: One credit. Each payer has its own balance.
                    type: object
                    required: [name, amount]
                    properties:
                      name:
                        description: Names the line on invoices.
                        type: string
                        minLength: 1
                        maxLength: 128
                      amount:
                        description: The balance that it begins with. A number or a decimal string.
                        x-kubernetes-preserve-unknown-fields: true
                        anyOf:
                          - pattern: >-
                              a number that is not negative, such as 1234.05, with no comma, space, currency or percent
                              sign, and up to 12 decimals
                          - pattern: ^[0-9]+(\.[0-9]{1,12})?$
                        maxLength: 40
                        minimum: 0
                      from:
                        description: The first month that may draw on it. Absent is open.
                        type: string
                        maxLength: 7
                        x-kubernetes-validations:
                          - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                            message: must be a month such as "2026-11"
                      to:
                        description: The first month that no longer may. Absent is open.
                        type: string
                        maxLength: 7
                        x-kubernetes-validations:
                          - rule: self.matches('^2[0-9]{3}-(0[1-9]|1[0-2])$')
                            message: must be a month such as "2026-11"
            status:
              description: What the operator has made of it. Figures are exact decimals, as strings.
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
                  description: Ready. Absent until the operator has seen the Contract.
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
                credits:
                  description: Each payer's balance of each credit. Absent if there are none.
                  type: array
                  maxItems: 1024
                  items:
                    description: One balance.
                    type: object
                    properties:
                      name:
                        description: The credit.
                        type: string
                        maxLength: 128
                      payer:
                        description: The payer.
                        type: string
                        maxLength: 2048
                      drawn:
                        description: By issued invoices.
                        type: string
                        maxLength: 48
                      balance:
                        description: What those have left.
                        type: string
                        maxLength: 48
                      drafted:
                        description: What the drafts would draw of that.
                        type: string
                        maxLength: 48
                reservations:
                  description: >-
                    How much of each reservation was used, in the last closed month and the open ones. Absent if there
                    are none.
                  type: array
                  maxItems: 1024
                  items:
                    description: One month of one payer's reservation.
                    type: object
                    properties:
                      name:
                        description: The reservation.
                        type: string
                        maxLength: 128
                      payer:
                        description: The payer.
                        type: string
                        maxLength: 2048
                      month:
                        description: Such as 2026-11.
                        type: string
                        maxLength: 7
                      reserved:
                        description: The quantity of the whole month.
                        type: string
                        maxLength: 48
                      used:
                        description: The quantity that it has covered.
                        type: string
                        maxLength: 48
                      percentUsed:
                        description: The second as a percentage of the first.
                        type: string
                        maxLength: 48
