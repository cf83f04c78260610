# A Prometheus rule file, for /api/v1/metrics scraped as the job slark-costs.
# last_over_time bridges a restart of the operator, which would otherwise resolve an alert and send it again.
groups:
  - name: slark-costs
    rules:
      # The threshold is a label, so that the next one is a new alert.
      - alert: SlarkBudgetThresholdPassed
        expr: count_values without (instance, pod) ("threshold", last_over_time(slark_budget_threshold_passed[15m]) > 0)
        labels: {severity: warning}
        annotations:
          summary: Budget {{ $labels.namespace }}/{{ $labels.budget }} has passed {{ $labels.threshold }}% of its amount.
          description: "`kubectl -n {{ $labels.namespace }} get budget {{ $labels.budget }}` gives the figures."
      - alert: SlarkBudgetForecastOverrun
        expr: >-
          max without (instance, pod) (
            last_over_time(slark_budget_forecast[15m]) > last_over_time(slark_budget_amount[15m])
            and last_over_time(slark_budget_spent[15m]) < last_over_time(slark_budget_amount[15m])
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Budget {{ $labels.namespace }}/{{ $labels.budget }} will run out before its period ends.
          description: >-
            The forecast is {{ printf "%.2f" $value }} {{ $labels.currency }}.
            `kubectl -n {{ $labels.namespace }} describe budget {{ $labels.budget }}` says when.
      - alert: SlarkBudgetNotReady
        expr: max without (instance, pod) (slark_budget_ready) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Budget {{ $labels.namespace }}/{{ $labels.budget }} cannot be worked out, so it warns of nothing.
          description: "`kubectl -n {{ $labels.namespace }} describe budget {{ $labels.budget }}` gives the cause."
      - alert: SlarkMonthIncomplete
        expr: max without (instance, pod) (last_over_time(slark_cost_incomplete_hours[15m])) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: This month's cost of CostModel {{ $labels.model }} on {{ $labels.cluster }} may be too low.
          description: "Incomplete hours: {{ $value }}. `slark-operator report` for the month names them."
      - alert: SlarkCostScrapeFailing
        expr: max without (instance, pod) (up{job="slark-costs"}) == 0 or absent(up{job="slark-costs"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prometheus cannot read costs and Budgets, so no alert on them can fire.
          description: Its list of targets gives the cause. 401 is a token that is no longer valid.
