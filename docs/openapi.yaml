openapi: 3.0.3
info:
  title: slark-operator reports
  version: v1
  description: |
    The reports of `slark-operator report`, over HTTP. Whoever may list CostModels sees everything. Anyone else sees
    the namespaces of the operator's own cluster in which they may list Bills, and on every cluster the
    charges.cost.slark.io that they may get. api.md has the rules, and sign-in.md the headers of --proxy-socket.
security:
  - kubernetesToken: []
paths:
  /api/v1/report:
    get:
      operationId: report
      summary: Totals by any columns, single lines, or the history of results
      description: |
        Without `limit` the report is streamed. If it fails after it has begun, the connection is closed before the
        last chunk, so that a cut-off export never looks whole.
      parameters:
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/where"
        - name: by
          in: query
          description: >-
            What to sum by, separated by commas: month, day, hour, model, cluster, project, namespace, item, method,
            name, price, pod, node, device, workload, label:KEY, dim:NAME. At most 32.
          schema: {type: string, default: "month,project,namespace,item,method"}
        - name: lines
          in: query
          description: Explain each charge, instead of summing.
          schema: {type: boolean, default: false}
        - name: revisions
          in: query
          description: Give every result that each hour has had.
          schema: {type: boolean, default: false}
        - name: efficiency
          in: query
          description: Add used, efficiency and wasted to sums or lines.
          schema: {type: boolean, default: false}
        - name: search
          in: query
          description: Only charges whose name, pod or workload contains this, whatever the case of ASCII letters.
          schema: {type: string, example: chat}
        - name: sort
          in: query
          description: >-
            Any column that the rows have; with a minus in front, falling. Without a limit, or deep into the pages,
            more than 250,000 rows are refused. Not for focus.
          schema: {type: string, example: -amount}
        - name: format
          in: query
          schema: {type: string, enum: [json, csv, table, focus], default: json}
        - name: limit
          in: query
          description: The rows of one page. Absent means all.
          schema: {type: integer, minimum: 1, maximum: 10000}
        - name: offset
          in: query
          description: The rows before this page.
          schema: {type: integer, format: int64, minimum: 0, default: 0}
      responses:
        "200":
          description: The rows, oldest period first unless they are sorted.
          headers:
            X-Incomplete-Hours:
              description: How many hours of the range have ended and are not Billed. Above 0, amounts may be too low.
              schema: {type: integer}
            X-Billed-Until:
              description: >-
                The end of the last hour in the range that has a result; absent if none has. Earlier hours may be
                incomplete. Conditions on project, namespace, price, labels and name do not change it.
              schema: {type: string, format: date-time}
            X-Dimensions:
              description: The names of up to 32 dimensions that the range's hours have, between commas; absent if none.
              schema: {type: string}
            X-Dropped-Hours:
              description: >-
                How many hours of the range have lost their lines to --keep-lines, if the request needs lines. Their
                charges have __dropped__ as name, pod, node, device and workload.
              schema: {type: integer}
            X-Total-Rows:
              description: With a limit, the number of rows on all pages. Absent for focus.
              schema: {type: integer, format: int64}
            X-Next-Offset:
              description: The offset of the next page. Absent on the last.
              schema: {type: integer, format: int64}
            Link:
              description: The same as a relative URL, with rel="next".
              schema: {type: string}
          content:
            application/json:
              schema:
                type: array
                items:
                  description: >-
                    The columns asked for, then quantity and unit if method is among them, amount and currency.
                    Every value is a string. reports.md lists the columns of lines and revisions.
                  type: object
                  additionalProperties: {type: string}
                  example: {namespace: vision, amount: "5.01", currency: USD}
            text/csv:
              schema: {type: string}
            text/plain:
              schema: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/values:
    get:
      operationId: values
      summary: The values that each column has among the charges, to filter by
      parameters:
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/where"
      responses:
        "200":
          description: >-
            Up to 1,000 sorted values for each of model, cluster, item, method, project and namespace, and for up to 58
            of dim:NAME and label:KEY. `truncated` names the columns that have more.
          content:
            application/json:
              schema:
                type: object
                required: [model, cluster, item, method, project, namespace, truncated]
                additionalProperties: {type: array, items: {type: string}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/incomplete:
    get:
      operationId: incomplete
      summary: The hours that have ended and are not Billed
      description: Conditions on project, namespace, price, labels and name do not narrow it.
      parameters:
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/where"
      responses:
        "200":
          description: The hours, oldest first.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [hour, days, phase]
                  properties:
                    hour: {type: string, format: date-time}
                    days:
                      type: array
                      items: {type: string, format: date}
                      description: Its day in the time zone of each model that lacks it.
                    phase: {type: string, enum: [Pending, Partial, NoData, Failed]}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/hours:
    get:
      operationId: hours
      summary: How far a report's figures reach, what they lack, and whether they have changed
      description: It reads no charges, so it is cheap to poll. Only conditions on the columns of an hour narrow it.
      parameters:
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/where"
      responses:
        "200":
          description: The selected hours, in short. It is empty for a caller who may see no charges.
          content:
            application/json:
              schema:
                type: object
                required: [version, timeZones, currencies, incompleteHours, incompleteDays, gaps, earlierGaps]
                properties:
                  version:
                    description: It changes whenever a result, a phase or what the caller may see does.
                    type: string
                  billedFrom: {type: string, format: date-time, description: The start of the first hour with a result.}
                  billedUntil: {type: string, format: date-time, description: The end of the last.}
                  timeZones: {type: array, items: {type: string}}
                  currencies: {type: array, items: {type: string}}
                  incompleteHours: {type: integer}
                  incompleteDays: {type: array, items: {type: string, format: date}}
                  gaps:
                    description: The last 200 runs of incomplete hours that have one cluster, method and phase.
                    type: array
                    items:
                      type: object
                      required: [cluster, item, method, phase, from, to]
                      properties:
                        cluster: {type: string}
                        item: {type: string, description: Empty if every item is lacking.}
                        method: {type: string}
                        phase: {type: string, enum: [Pending, Partial, NoData, Failed]}
                        from: {type: string, format: date-time}
                        to: {type: string, format: date-time}
                        message: {type: string, description: "Of its first hour, for those who may list CostModels."}
                  earlierGaps: {type: integer}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/forecast:
    get:
      operationId: forecast
      summary: Each model's present month, as a Budget of all that the caller may see would forecast it
      responses:
        "200":
          description: A row for each model and currency. Every value is a string.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  additionalProperties: {type: string}
                  example: {model: gpu, month: "2026-12", currency: USD, spent: "410.5", forecast: "1270.25"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/catalog:
    get:
      operationId: catalog
      summary: The CostModels, the names of their items, and the months that are being invoiced
      description: >-
        A caller who sees only charges of the operator's own cluster gets only its models, and one who sees neither
        charges nor Invoices gets none. It holds no price.
      responses:
        "200":
          description: The catalog.
          content:
            application/json:
              schema:
                type: object
                required: [sees, granted, namespace, models, items, periods]
                properties:
                  sees:
                    description: As in whoami, or nothing if the caller has no right to any charge.
                    type: string
                    enum: [everything, cluster, namespaces, nothing]
                  granted:
                    description: Whether a right to charges by name was found. Not every name is asked about.
                    type: boolean
                  namespace: {type: string, description: The operator's own.}
                  models:
                    description: >-
                      Each has name, currency, timeZone, today, dimensions, and conditions: Invoicing, and Ready and
                      Billing unless they are True. Their messages are for those who may list CostModels.
                    type: array
                    items: {type: object}
                  items:
                    description: Each has name, displayName and methods, with their name, displayName and unit.
                    type: array
                    items: {type: object}
                  periods:
                    description: Each has model, month, closed, and in by the report column that names its payers.
                    type: array
                    items: {type: object}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/invoices:
    get:
      operationId: invoices
      summary: Issued invoices and drafts, by month and payer
      parameters:
        - {name: month, in: query, description: One month., schema: {type: string, example: 2026-11}}
        - {name: model, in: query, description: One CostModel., schema: {type: string, example: gpu}}
        - {name: payer, in: query, description: One payer., schema: {type: string, example: vision}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv, table, html], default: json}}
        - {name: language, in: query, description: Of the HTML., schema: {type: string, enum: [en, zh], default: en}}
      responses:
        "200":
          description: Those that the caller may see.
          content:
            application/json:
              schema:
                type: array
                items: {type: object, description: The status of an Invoice.}
            text/csv: {}
            text/html: {}
            text/plain: {}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/budgets:
    get:
      operationId: budgets
      summary: The Budgets of which the caller may see all charges
      responses:
        "200":
          description: By namespace and name. budgets.md describes spec and status.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [namespace, name, generation, spec, status]
                  properties:
                    namespace: {type: string}
                    name: {type: string}
                    generation: {type: integer, format: int64}
                    spec: {type: object}
                    status: {type: object}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/metrics:
    get:
      operationId: metrics
      summary: The costs and Budgets that the caller may see, for Prometheus to scrape
      responses:
        "200":
          description: Prometheus's text format. operations.md lists the metrics.
          content:
            text/plain:
              schema: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/whoami:
    get:
      operationId: whoami
      summary: Who is asking, and what they may see
      parameters:
        - name: rights
          in: query
          description: False leaves out namespaces and charges, which take a review for each name.
          schema: {type: boolean, default: true}
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema:
                type: object
                required: [user, knownBy, cluster, sees]
                properties:
                  user: {type: string}
                  knownBy:
                    description: A bearer token, or the headers of a proxy on --proxy-socket.
                    type: string
                    enum: [token, proxy]
                  cluster: {type: string, description: The operator's own.}
                  sees: {type: string, enum: [everything, cluster, namespaces]}
                  namespaces:
                    description: Those that the caller sees, if sees is namespaces.
                    type: array
                    items: {type: string}
                  charges:
                    description: >-
                      The names that the caller may get besides, among those that have had charges and the projects of
                      the cluster's namespaces. Empty if sees is everything; absent if the ledger cannot be read.
                    type: array
                    items: {type: string, example: project=vision}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
components:
  securitySchemes:
    kubernetesToken:
      description: Any token that the API server accepts.
      type: http
      scheme: bearer
  parameters:
    month:
      name: month
      in: query
      description: One month in each model's time zone, instead of from and to.
      schema: {type: string, example: "2026-12"}
    from:
      name: from
      in: query
      description: The first hour, in RFC 3339; or a date in each model's time zone.
      schema: {type: string, example: "2026-12-01"}
    to:
      name: to
      in: query
      description: The end, which is not included.
      schema: {type: string, example: "2026-12-08T00:00:00Z"}
    where:
      name: where
      in: query
      description: >-
        COLUMN=VALUE, or COLUMN~TEXT for values that contain it. Those of one column are alternatives; different columns
        must all match.
      explode: true
      schema: {type: array, items: {type: string, example: namespace=vision}}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
  responses:
    BadRequest:
      description: A parameter is unknown, repeated or malformed, or there are more than 64.
      content: &error
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Unauthorized:
      description: There is no token, or the API server does not accept it.
      content: *error
    TooLarge:
      description: One period has more than 250,000 rows to sum.
      content: *error
    Busy:
      description: The caller has 8 requests under way, or the operator has 32. Retry-After says when to try again.
      content: *error
    Unavailable:
      description: The API server or the ledger does not answer.
      content: *error
