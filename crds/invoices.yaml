apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: invoices.cost.slark.io
  labels:
    app.kubernetes.io/name: slark-operator
spec:
  group: cost.slark.io
  scope: Cluster
  names:
    kind: Invoice
    listKind: InvoiceList
    plural: invoices
    singular: invoice
    categories: [billing]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Month, type: string, jsonPath: .status.month}
        - {name: Payer, type: string, jsonPath: .status.payer}
        - {name: Total, type: string, jsonPath: .status.total}
        - {name: Currency, type: string, jsonPath: .status.currency}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Number, type: string, jsonPath: .status.number}
        - {name: Incomplete, type: integer, jsonPath: .status.incompleteHours}
        - {name: Contract, type: string, jsonPath: .status.contract, priority: 1}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            What one payer owes under one CostModel for one month. Once issued it never changes. The operator writes
            it from the ledger: deleted or edited, it comes back.
          type: object
          properties:
            apiVersion:
              description: The group and version of this object.
              type: string
            kind:
              description: The kind of this object.
              type: string
            metadata:
              type: object
            status:
              description: The invoice. Figures are exact decimals, as strings.
              type: object
              properties:
                model:
                  description: The CostModel.
                  type: string
                  maxLength: 63
                month:
                  description: Such as 2026-11, in its time zone.
                  type: string
                  maxLength: 7
                payer:
                  description: A project, a namespace or the value of a dimension; or __unattributed__ or __idle__.
                  type: string
                  maxLength: 2048
                phase:
                  description: Draft until the month is closed.
                  type: string
                  maxLength: 16
                  enum: [Draft, Issued]
                number:
                  description: Unique, and without a gap in a model. Absent in a draft.
                  type: string
                  maxLength: 128
                issuedAt:
                  description: When the month was closed, in RFC 3339. Absent in a draft.
                  type: string
                  maxLength: 64
                contract:
                  description: The payer's Contract in this month. Absent if it has none.
                  type: string
                  maxLength: 63
                currency:
                  description: The code of every amount and price here.
                  type: string
                  maxLength: 3
                total:
                  description: The sum of the lines. It may be negative.
                  type: string
                  maxLength: 48
                incompleteHours:
                  description: The month's hours that have ended and are not Billed. Above 0, the total may be too low.
                  type: integer
                  format: int64
                message:
                  description: What a draft leaves out, or why the lines are not here. Absent if nothing is amiss.
                  type: string
                  maxLength: 4096
                lines:
                  description: Absent if they are too many for an object.
                  type: array
                  maxItems: 65536
                  items:
                    description: One line. What it does not have is absent.
                    type: object
                    properties:
                      type:
                        description: What it is for. Lines come in the order of this list.
                        type: string
                        maxLength: 16
                        enum: [Usage, Reservation, Covered, Tier, Discount, Share, Fee, Minimum, Adjustment, Correction, Credit]
                      name:
                        description: The clause or share.
                        type: string
                        maxLength: 128
                      item:
                        description: The BillingItem.
                        type: string
                        maxLength: 63
                      method:
                        description: Its method.
                        type: string
                        maxLength: 128
                      month:
                        description: The month that an adjustment or correction is for.
                        type: string
                        maxLength: 7
                      quantity:
                        description: In the unit.
                        type: string
                        maxLength: 48
                      unit:
                        description: What one price buys.
                        type: string
                        maxLength: 256
                      price:
                        description: Of one unit.
                        type: string
                        maxLength: 48
                      amount:
                        description: Rounded to the currency's minor unit.
                        type: string
                        maxLength: 48
                      contract:
                        description: The Contract that has the clause.
                        type: string
                        maxLength: 63
                      formula:
                        description: How the amount comes about, in figures.
                        type: string
                        maxLength: 4096
                      reason:
                        description: Of an adjustment, or the causes of a correction.
                        type: string
                        maxLength: 2048
