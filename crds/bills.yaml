apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bills.cost.slark.io
  labels:
    app.kubernetes.io/name: slark-operator
spec:
  group: cost.slark.io
  scope: Namespaced
  names:
    kind: Bill
    listKind: BillList
    plural: bills
    singular: bill
    categories: [billing]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Month, type: string, jsonPath: .status.month}
        - {name: Amount, type: string, jsonPath: .status.amount}
        - {name: Currency, type: string, jsonPath: .status.currency}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Incomplete, type: integer, jsonPath: .status.incompleteHours}
        - {name: Revision, type: integer, jsonPath: .status.revision, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            What one namespace owes under one CostModel for one month. The operator writes it from the ledger:
            deleted or edited, it comes back. The Bill in the operator's own namespace also has the charges that have
            no namespace to go to, such as quotas, queues and deleted namespaces.
          type: object
          properties:
            apiVersion: {description: The group and version of this object., type: string}
            kind: {description: The kind of this object., type: string}
            metadata: {type: object}
            status:
              description: The bill. Amounts, quantities and prices are exact decimals, as strings.
              type: object
              properties:
                month:
                  description: Such as 2026-12, in the CostModel's time zone.
                  type: string
                  maxLength: 7
                currency:
                  description: The ISO 4217 code of every amount and price here.
                  type: string
                  maxLength: 3
                amount:
                  description: The sum of the lines, and of the days.
                  type: string
                  maxLength: 48
                phase:
                  description: Open, then Final once the month is over and none of its hours will be tried again.
                  type: string
                  enum: [Open, Final]
                incompleteHours:
                  description: >-
                    The month's hours on this cluster that have ended and are not Billed, or lack a method that cannot be
                    billed. Above 0, the amount may be too low.
                  type: integer
                  minimum: 0
                revision:
                  description: >-
                    1, and one more for each correction that has changed this namespace's charges. Once the Bill is Final,
                    any change raises it.
                  type: integer
                  minimum: 1
                lines:
                  description: One for each item, method, unit and price.
                  type: array
                  maxItems: 4096
                  x-kubernetes-list-type: atomic
                  items:
                    description: The hours and resources that had one price.
                    type: object
                    properties:
                      item: {description: The BillingItem's name., type: string, maxLength: 253}
                      method: {description: The method's name., type: string, maxLength: 253}
                      quantity: {description: How many units were used., type: string, maxLength: 48}
                      unit: {description: "What the quantity counts, in English.", type: string, maxLength: 1024}
                      price: {description: For one unit., type: string, maxLength: 48}
                      amount:
                        description: >-
                          The sum of each resource's amount in each hour. Those are rounded to 6 decimals, so it may
                          differ slightly from quantity times price.
                        type: string
                        maxLength: 48
                days:
                  description: The days that have charges, oldest first.
                  type: array
                  maxItems: 31
                  x-kubernetes-list-type: atomic
                  items:
                    description: One day in the CostModel's time zone.
                    type: object
                    properties:
                      day: {description: Such as 2026-12-03., type: string, maxLength: 10}
                      amount: {description: What the hours that start in it cost., type: string, maxLength: 48}
