#include "api/conditions.h"
#include "base/decimal.h"
#include "base/metrics.h"
#include "base/text.h"
#include "finance/metrics/metrics.h"
#include "kube/status.h"

static void print_sample(const char *name, const KubeObject *budget, const char *value, Buffer *out)
{
    AUTO(buffer_done) Buffer labels = {0};
    metric_spell_label("namespace", budget->namespace, &labels);
    metric_spell_label("budget", budget->name, &labels);
    metric_spell_label("model", json_string(budget->json, "spec.model"), &labels);
    metric_spell_label("currency", json_string(budget->json, "status.currency"), &labels);
    buffer_printf(out, "%s{%s} %s\n", name, labels.data, value);
}

void budget_metrics_print(const KubeObjects *budgets, Buffer *out)
{
    static const struct {
        const char *name, *field, *help;
    } figures[] = {
        {"slark_budget_amount", "status.amount", "What the Budget allows in its period."},
        {"slark_budget_spent", "status.spent", "What has been billed against it."},
        {"slark_budget_forecast", "status.forecast", "What will have been at the period's end, at the present pace."},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        metric_print_heading(figures[i].name, figures[i].help, "gauge", out);
        ARRAY_FOREACH (budget, budgets) {
            Decimal figure;
            const char *text = json_string((*budget)->json, figures[i].field);
            if (decimal_parse(text, DECIMAL_PLACES, &figure, &(Error){0}) == 0)
                print_sample(figures[i].name, *budget, decimal_format(figure).text, out);
        }
    }
    metric_print_heading("slark_budget_threshold_passed", "The highest threshold that is passed, in percent, or 0.",
                         "gauge", out);
    ARRAY_FOREACH (budget, budgets) {
        const Decimal passed = decimal_from_integer(json_integer((*budget)->json, "status.thresholdPassed", 0));
        print_sample("slark_budget_threshold_passed", *budget, decimal_format(passed).text, out);
    }
    metric_print_heading("slark_budget_ready", "1 if the Budget's figures follow the ledger, else 0.", "gauge", out);
    ARRAY_FOREACH (budget, budgets) {
        const char *ready = json_string(kube_condition_find(*budget, CONDITION_READY), "status");
        print_sample("slark_budget_ready", *budget, text_equal(ready, "True") ? "1" : "0", out);
    }
}
