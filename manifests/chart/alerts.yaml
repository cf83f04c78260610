# A Prometheus rule file. Every alert drops `instance` and `pod`, so that a new pod does not start its `for` again.
groups:
  - name: slark-operator
    rules:
      - alert: SlarkOperatorNoLeader
        expr: max without (instance, pod) (slark_operator_leader) == 0 or absent(slark_operator_leader)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: No slark-operator is working, or none is scraped.
          description: Look at its pods and their logs. It catches up as far back as Prometheus has data.
      # In good health the lag climbs to an hour and the settle delay, then falls by an hour.
      - alert: SlarkBillingStalled
        expr: max without (instance, pod) (slark_operator_billing_lag_seconds) > 2 * 3600
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: CostModel {{ $labels.model }} is more than two hours behind.
          description: "`kubectl describe costmodel {{ $labels.model }}` gives the cause."
      - alert: SlarkBillingIncomplete
        expr: max without (instance, pod) (slark_operator_periods{phase=~"Partial|NoData|Failed"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: CostModel {{ $labels.model }} has hours that are {{ $labels.phase }}.
          description: "`kubectl describe costmodel {{ $labels.model }}` gives the cause."
      - alert: SlarkCostModelUnhealthy
        expr: max without (instance, pod) (slark_operator_model_condition{condition=~"Ready|Billing"}) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: CostModel {{ $labels.model }} is not {{ $labels.condition }}.
          description: "`kubectl describe costmodel {{ $labels.model }}` gives the cause."
      # Naming a month in closeThrough before it is over is no fault.
      - alert: SlarkMonthCannotClose
        expr: max without (instance, pod) (slark_operator_closing_held{reason!="MonthNotOver"}) == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "CostModel {{ $labels.model }} cannot close its month: {{ $labels.reason }}."
          description: "`kubectl describe costmodel {{ $labels.model }}` gives the cause, in the condition Invoicing."
      - alert: SlarkOperatorWatchFailing
        expr: sum without (instance, pod) (rate(slark_operator_watch_failures_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: slark-operator cannot watch {{ $labels.resource }}.
          description: Its log names the missing permission or CRD, or the fault of the API server.
      - alert: SlarkLedgerFillingUp
        expr: min without (instance, pod) (slark_operator_ledger_until_full_seconds) / 86400 < 30
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The ledger's volume will be full in {{ $value | printf "%.0f" }} days.
          description: Enlarge the volume, or set --keep-lines. Billing stops on a full one, and catches up afterwards.
