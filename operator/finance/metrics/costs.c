#include <string.h>

#include "base/metrics.h"
#include "base/month.h"
#include "base/text.h"
#include "finance/metrics/metrics.h"
#include "report/scan.h"

/* Past this, billing has stopped, and its last hour would pass for the present. */
enum { LAST_HOURS = 24 };

typedef struct {
    Decimal amount;
    const char *labels;
    char folded[]; /* the labels under which it is summed past the limit */
} Sum;

/* A bit for each of the last hours, the newest lowest. */
typedef struct {
    uint32_t measured, pending;
} Recent;

typedef struct {
    int64_t now;
    Map month, last_hour; /* of Sum, by labels */
    Map recent;           /* by model, cluster and item */
    Map incomplete;       /* by model and cluster: a Map of the hours */
    Map *sums;            /* that the present hour's facts go to, or NULL */
    Buffer key, folded;
} Costs;

static void costs_done(Costs *costs)
{
    MAP_FOREACH (entry, &costs->incomplete)
        map_done(entry->value);
    map_done_values(&costs->incomplete);
    map_done_values(&costs->month);
    map_done_values(&costs->last_hour);
    map_done_values(&costs->recent);
    buffer_done(&costs->key);
    buffer_done(&costs->folded);
}

static const char *spell_cluster(const Hour *hour, Buffer *labels)
{
    buffer_truncate(labels, 0);
    metric_spell_label("model", hour->model, labels);
    metric_spell_label("cluster", hour->id.cluster, labels);
    return labels->data;
}

static const char *spell_series(const Fact *fact, const char *project, const char *namespace, Buffer *labels)
{
    spell_cluster(fact->hour, labels);
    metric_spell_label("project", project, labels);
    metric_spell_label("namespace", namespace, labels);
    metric_spell_label("item", fact->hour->item, labels);
    metric_spell_label("currency", fact->terms->currency, labels);
    return labels->data;
}

static Sum *sum_of(Map *sums, const char *labels, const char *folded)
{
    MapEntry *entry = map_entry(sums, labels);
    if (!entry->value) {
        Sum *sum = entry->value = xcalloc(1, sizeof *sum + strlen(folded) + 1);
        sum->labels = entry->key;
        memcpy(sum->folded, folded, strlen(folded) + 1);
    }
    return entry->value;
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    Costs *costs = context;
    const Account *account = &fact->subtotal->account;
    if (!costs->sums)
        return 0;
    Sum *sum =
        sum_of(costs->sums, spell_series(fact, account->project, account->namespace, &costs->key), costs->folded.data);
    return decimal_add(&sum->amount, fact_totals(fact)->amount, error);
}

static void direct(Costs *costs, const Fact *fact, Map *sums)
{
    costs->sums = sums;
    spell_series(fact, OTHERS, OTHERS, &costs->folded);
}

static int on_hour_of_month(void *context, Fact *fact, Error *error)
{
    (void)error;
    Costs *costs = context;
    const bool present = month_of(fact->date) == month_at(fact->terms->time_zone, hour_of(costs->now));
    direct(costs, fact, present ? &costs->month : NULL);
    if (!present)
        return 0;
    Map *hours = map_value(&costs->incomplete, spell_cluster(fact->hour, &costs->key), sizeof *hours);
    if (fact->hour->phase != PHASE_BILLED && fact->hour->id.start + HOUR <= costs->now)
        map_entry(hours, fact->hour_text.text);
    return 0;
}

static Recent *recent_of(Costs *costs, const Hour *hour, uint32_t *bit)
{
    *bit = UINT32_C(1) << ((hour_of(costs->now) - HOUR - hour->id.start) / HOUR);
    spell_cluster(hour, &costs->key);
    metric_spell_label("item", hour->item, &costs->key);
    return map_value(&costs->recent, costs->key.data, sizeof(Recent));
}

static int survey_recent(void *costs, Fact *fact, Error *error)
{
    (void)error;
    const Hour *hour = fact->hour;
    uint32_t bit;
    Recent *recent = recent_of(costs, hour, &bit);
    recent->pending |= hour->phase == PHASE_PENDING && !hour->result.id ? bit : 0;
    recent->measured |= hour->result.id && hour->result.phase != PHASE_NO_DATA ? bit : 0;
    return 0;
}

/* An item's last hour is the newest that it has measured, once none of its methods is still to come. */
static const Hour *only_last(void *costs, const Hour *hour)
{
    uint32_t bit;
    const Recent *recent = recent_of(costs, hour, &bit);
    const uint32_t whole = recent->measured & ~recent->pending;
    return (whole & -whole) == bit ? hour : NULL;
}

static int on_last_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Costs *costs = context;
    direct(costs, fact, &costs->last_hour);
    return 0;
}

/* The present month of the zone furthest west is the earliest. */
static int64_t first_day(int64_t now)
{
    return date_in_utc(month_first_day(month_at(NULL, now - 13 * HOUR)));
}

Bound cost_metrics_since(int64_t now)
{
    const int64_t month = first_day(now) - 14 * HOUR, last = hour_of(now) - LAST_HOURS * HOUR;
    return (Bound){.moment = month < last ? month : last};
}

static int read_costs(Costs *costs, Ledger *ledger, const ReportQuery *asked, Error *error)
{
    ReportQuery query = {.scope = asked->scope, .cancelled = asked->cancelled, .cancel_context = asked->cancel_context};
    AUTO(incomplete_done) Incomplete unopened_too = {0};
    const Scan month = {&query,
                        costs->now,
                        .on_hour = on_hour_of_month,
                        .on_omitted = on_hour_of_month,
                        .on_fact = on_fact,
                        .context = costs,
                        .incomplete = &unopened_too};
    const Scan survey = {&query, costs->now, .on_hour = survey_recent, .context = costs};
    const Scan last = {
        &query, costs->now, .substitute = only_last, .on_hour = on_last_hour, .on_fact = on_fact, .context = costs};

    query.from = (Bound){first_day(costs->now), true};
    if (report_scan(ledger, &month, error) < 0)
        return -1;
    query.from = (Bound){.moment = hour_of(costs->now) - LAST_HOURS * HOUR};
    query.to = (Bound){.moment = hour_of(costs->now)};
    return report_scan(ledger, &survey, error) < 0 ? -1 : report_scan(ledger, &last, error);
}

static int dearest_first(const void *left_pointer, const void *right_pointer)
{
    const Sum *left = *(const Sum *const *)left_pointer, *right = *(const Sum *const *)right_pointer;
    const int order = decimal_compare(right->amount, left->amount);
    return order ? order : strcmp(left->labels, right->labels);
}

static int print_sums(const char *name, const char *help, Map *sums, size_t *folded, Buffer *out, Error *error)
{
    AUTO(array_done) ARRAY(const Sum *) ranked = {0};
    MAP_FOREACH (entry, sums)
        *ARRAY_PUSH(&ranked) = entry->value;
    ARRAY_SORT(&ranked, dearest_first);
    for (size_t i = COST_SERIES_LIMIT; i < ranked.count; i++) {
        const Sum *cheap = ranked.items[i];
        if (text_equal(cheap->labels, cheap->folded))
            continue;
        if (decimal_add(&sum_of(sums, cheap->folded, cheap->folded)->amount, cheap->amount, error) < 0)
            return -1;
        free(map_remove(sums, cheap->labels));
        ++*folded;
    }
    metric_print_heading(name, help, "gauge", out);
    MAP_FOREACH (entry, sums)
        buffer_printf(out, "%s{%s} %s\n", name, entry->key, decimal_format(((const Sum *)entry->value)->amount).text);
    return 0;
}

int cost_metrics_print(Ledger *ledger, const ReportQuery *asked, int64_t now, Buffer *out, Error *error)
{
    AUTO(costs_done) Costs costs = {.now = now};
    size_t folded = 0;
    if (read_costs(&costs, ledger, asked, error) < 0 ||
        print_sums("slark_cost_month", "Billed so far in the present month of the model's zone.", &costs.month, &folded,
                   out, error) < 0 ||
        print_sums("slark_cost_last_hour", "Billed in the item's last measured hour.", &costs.last_hour, &folded, out,
                   error) < 0)
        return -1;
    metric_print_heading("slark_cost_incomplete_hours",
                         "Hours of the present month that have ended and are not Billed.", "gauge", out);
    MAP_FOREACH (entry, &costs.incomplete)
        buffer_printf(out, "slark_cost_incomplete_hours{%s} %zu\n", entry->key, map_count(entry->value));
    metric_print_heading("slark_cost_folded_series", "Series past the limit, which are summed under " OTHERS ".",
                         "gauge", out);
    buffer_printf(out, "slark_cost_folded_series %zu\n", folded);
    return 0;
}
