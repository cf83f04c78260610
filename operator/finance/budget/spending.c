#include "finance/budget/spending.h"

#include "base/text.h"
#include "report/scan.h"

/* If all that a scan wants has one of so few values in one column, the ledger is asked for no more. */
enum { FEW_VALUES = 32 };

/* The Spendings that have a condition on one column, by each value that it admits. */
typedef struct {
    Column column;
    Map by_value; /* of SpendingList */
} Index;

/* Spendings that one scan can serve: all are tenants' or none, and all need lines or none. */
typedef struct {
    bool lines;
    SpendingList all, unindexed;
    Map indexes; /* by title, so that a charge meets only the few that may want it */
    Map tenants; /* of Resident */
    Strings models;
    HourRange range;
} Reading;

static void reading_done(Reading *reading)
{
    MAP_FOREACH (entry, &reading->indexes) {
        Index *index = entry->value;
        MAP_FOREACH (list, &index->by_value)
            array_done(list->value);
        map_done_values(&index->by_value);
    }
    map_done_values(&reading->indexes);
    map_done_values(&reading->tenants);
    array_done(&reading->all);
    array_done(&reading->unindexed);
    array_done(&reading->models);
}

static void add_to_index(Reading *reading, Spending *spending)
{
    const Condition *finest = NULL;
    ARRAY_FOREACH (condition, &spending->cover.query.where)
        if (condition->column.kind >= COLUMN_PROJECT && (!finest || condition->column.kind > finest->column.kind))
            finest = condition;
    if (!finest) {
        *ARRAY_PUSH(&reading->unindexed) = spending;
        return;
    }
    Index *index = map_value(&reading->indexes, finest->column.title, sizeof *index);
    index->column = finest->column;
    ARRAY_FOREACH (value, &finest->values) {
        SpendingList *list = map_value(&index->by_value, *value, sizeof *list);
        if (!list->count || list->items[list->count - 1] != spending)
            *ARRAY_PUSH(list) = spending;
    }
}

static void reading_add(Reading *reading, Spending *spending, HourRange range)
{
    const Cover *cover = &spending->cover;
    range.from = range.from > spending->hours.origin ? range.from : spending->hours.origin;
    range.to = range.to < cover->period.to ? range.to : cover->period.to;
    if (range.from >= range.to)
        return;
    reading->range.from = reading->all.count && reading->range.from < range.from ? reading->range.from : range.from;
    reading->range.to = reading->range.to > range.to ? reading->range.to : range.to;
    *ARRAY_PUSH(&reading->all) = spending;
    add_to_index(reading, spending);
    if (cover->tenant)
        residents_add(&reading->tenants, cover->tenant, &cover->resident);
    ARRAY_FOREACH (model, &report_query_condition(&cover->query, COLUMN_MODEL)->values)
        strings_add_once(&reading->models, *model);
}

uint8_t spent_flags(const Fact *fact, bool counts)
{
    const Hour *hour = fact->hour;
    const Phase result = hour->result.id ? hour->result.phase : PHASE_PENDING;
    const bool measured = result == PHASE_BILLED || result == PHASE_PARTIAL;
    /* An hour without data is tried again too, but seldom gets any. */
    const bool awaited = hour->next_try != NEVER && hour->phase != PHASE_NO_DATA;
    const int outcome = counts ? SPENT_MEASURED : SPENT_UNCOUNTED;
    return (uint8_t)((hour->phase == PHASE_BILLED ? 0 : SPENT_INCOMPLETE) | (awaited ? SPENT_AWAITED : 0) |
                     (measured ? outcome : 0));
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    const Reading *reading = context;
    const int64_t start = fact->hour->id.start;
    ARRAY_FOREACH (each, &reading->all) {
        Spending *spending = *each;
        spending->selected = start >= spending->hours.origin && start < spending->cover.period.to &&
                             fact_passes(fact, &spending->cover.query, COLUMN_MONTH, COLUMN_METHOD);
        if (!spending->selected)
            continue;
        spending->selected = text_equal(fact->terms->currency, spending->cover.currency) &&
                             !(reading->lines && fact->hour->lines_dropped);
        const size_t place = spent_hours_reach(&spending->hours, start);
        spending->hours.flags.items[place] |= spent_flags(fact, spending->selected);
    }
    return 0;
}

static void add_fact(const SpendingList *list, Fact *fact)
{
    ARRAY_FOREACH (each, list) {
        SpentHours *hours = &(*each)->hours;
        if (!(*each)->selected || !fact_passes(fact, &(*each)->cover.query, COLUMN_PROJECT, COLUMN_WORKLOAD))
            continue;
        const size_t place = spent_hours_reach(hours, fact->hour->id.start);
        Error overflow;
        if (decimal_add(&hours->amounts.items[place], fact_totals(fact)->amount, &overflow) < 0)
            hours->flags.items[place] |= SPENT_OVERFLOWED;
    }
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    (void)error;
    const Reading *reading = context;
    add_fact(&reading->unindexed, fact);
    MAP_FOREACH (entry, &reading->indexes) {
        const Index *index = entry->value;
        const SpendingList *list = map_get(&index->by_value, fact_value(fact, &index->column));
        if (list)
            add_fact(list, fact);
    }
    return 0;
}

static int reading_run(Reading *reading, Ledger *ledger, const char *cluster, int64_t now, Error *error)
{
    Condition where[2] = {{{COLUMN_MODEL, "model"}, .values = reading->models}};
    ReportQuery query = {
        .from.moment = reading->range.from, .to.moment = reading->range.to, .where = {where, .count = 1}};
    AUTO(array_done) Strings values = {0};
    const Index *index = map_count(&reading->indexes) == 1 ? map_first(&reading->indexes)->value : NULL;
    if (index && !reading->unindexed.count && map_count(&index->by_value) <= FEW_VALUES) {
        MAP_FOREACH (value, &index->by_value)
            *ARRAY_PUSH(&values) = value->key;
        where[query.where.count++] = (Condition){index->column, .values = values};
    }
    if (map_count(&reading->tenants))
        query.scope = (Scope){.cluster = cluster, .namespaces = &reading->tenants};
    AUTO(incomplete_done) Incomplete unopened_too = {0};
    const Scan scan = {.query = &query,
                       .now = now,
                       .lines = reading->lines,
                       .attributes = reading->lines,
                       .on_hour = on_hour,
                       .on_omitted = on_hour,
                       .on_fact = on_fact,
                       .context = reading,
                       .incomplete = &unopened_too};
    return report_scan(ledger, &scan, error);
}

int spendings_read(const SpendingList *list, HourRange range, Ledger *ledger, const char *cluster, int64_t now,
                   Error *error)
{
    for (int kind = 0; kind < 4; kind++) {
        const bool tenants = kind & 1, lines = kind & 2;
        AUTO(reading_done) Reading reading = {.lines = lines};
        ARRAY_FOREACH (spending, list) {
            const Cover *cover = &(*spending)->cover;
            if ((cover->tenant != NULL) != tenants || report_query_selects_from(&cover->query, COLUMN_NAME) != lines)
                continue;
            spent_hours_clear(&(*spending)->hours, range);
            reading_add(&reading, *spending, range);
        }
        if (reading.all.count && reading_run(&reading, ledger, cluster, now, error) < 0)
            return -1;
    }
    return 0;
}
