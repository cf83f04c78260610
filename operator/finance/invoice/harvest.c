#include "finance/invoice/harvest.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/scan.h"

enum { CAUSES_NAMED = 5 };

/* Results that have been invoiced. Only one hour's are indexed at a time, as the month is read in order. */
typedef struct {
    InvoicedResults results;
    int64_t start;
    size_t next; /* the first after that hour */
    Map of_hour;
} Invoiced;

typedef struct {
    const HarvestOrder *order;
    Harvest *harvest;
    Invoiced own, foreign; /* by this series, when it closed the month, and by others */
    Map causes, texts;
    Buffer text;
} Reading;

static void reading_done(Reading *reading)
{
    array_done(&reading->own.results);
    array_done(&reading->foreign.results);
    map_done(&reading->own.of_hour);
    map_done(&reading->foreign.of_hour);
    map_done(&reading->texts);
    map_done(&reading->causes);
    buffer_done(&reading->text);
}

static const char *key_of(HourId id, Buffer *key)
{
    buffer_truncate(key, 0);
    buffer_printf(key, "%" PRId64 " %s %s", id.start, id.cluster, id.key);
    return key->data;
}

static const InvoicedResult *find_invoiced(Invoiced *invoiced, HourId id, Buffer *key)
{
    if (id.start != invoiced->start) {
        InvoicedResult *results = invoiced->results.items;
        size_t next = id.start > invoiced->start ? invoiced->next : 0;
        map_done(&invoiced->of_hour);
        for (; next < invoiced->results.count && results[next].id.start <= id.start; next++)
            if (results[next].id.start == id.start)
                map_entry(&invoiced->of_hour, key_of(results[next].id, key))->value = &results[next];
        invoiced->start = id.start;
        invoiced->next = next;
    }
    return map_count(&invoiced->of_hour) ? map_get(&invoiced->of_hour, key_of(id, key)) : NULL;
}

/* A month has many results, and few different texts. */
static void add_result(Reading *reading, const Fact *fact)
{
    const Hour *hour = fact->hour;
    AUTO(arena_done) Arena scratch = {0};
    InvoicedResult *result = ARRAY_PUSH(&reading->harvest->results);
    *result = (InvoicedResult){hour->id, hour->result.id, hour->item, hour->method, fact->terms->unit};
    deal_name_method(reading->order->deal, hour->id.key, &result->item, &result->method, &scratch);
    const char **texts[] = {&result->id.cluster, &result->id.key, &result->item, &result->method, &result->unit};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = map_intern(&reading->texts, *texts[i], &reading->harvest->arena);
}

static void straggles(Reading *reading, Stragglers *hours, const Fact *fact)
{
    const Hour *hour = fact->hour;
    Arena *arena = &reading->harvest->arena;
    if (reading->order->billers && !strings_contain(reading->order->billers, hour->biller))
        return;
    if (!hours->count++)
        hours->first =
            arena_printf(arena, "%s of %s/%s on %s (%s%s%.400s)", fact->hour_text.text, hour->item, hour->method,
                         hour->id.cluster, phase_name(hour->phase), *hour->message ? ": " : "", hour->message);
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Reading *reading = context;
    Harvest *harvest = reading->harvest;
    Arena *arena = &harvest->arena;
    const Hour *hour = fact->hour;
    const Deal *deal = reading->order->deal;
    /* An hour stays with the series that invoiced it, whichever model has come to own it. */
    const InvoicedResult *invoiced = find_invoiced(&reading->own, hour->id, &reading->text);
    if (!invoiced &&
        (find_invoiced(&reading->foreign, hour->id, &reading->text) || !text_equal(hour->model, reading->order->model)))
        return 0;
    if (hour->phase == PHASE_PENDING || hour->phase == PHASE_FAILED)
        straggles(reading, &harvest->unmeasured, fact);
    else if (hour->correction)
        straggles(reading, &harvest->corrected, fact);
    else if (hour->next_try != NEVER)
        straggles(reading, &harvest->retried, fact);
    if (!hour->result.id)
        return 0;
    if (!text_equal(fact->terms->currency, deal->currency)) {
        harvest->foreign_currency = arena_strdup(arena, fact->terms->currency);
        if (invoiced)
            *ARRAY_PUSH(&harvest->results) = *invoiced;
        return 0;
    }

    add_result(reading, fact);
    if (hour->result.id > reading->order->known_revision)
        map_entry(&reading->causes,
                  hour->result.number > 1 || hour->result.correction ? hour->result.reason : "late data");
    return 0;
}

static int on_omitted(void *context, Fact *fact, Error *error)
{
    (void)error;
    Reading *reading = context;
    straggles(reading, &reading->harvest->unmeasured, fact);
    return 0;
}

static int read_invoiced(Ledger *ledger, Reading *reading, Error *error)
{
    const HarvestOrder *order = reading->order;
    const Period period = {order->series, order->deal->month, .time_zone = order->deal->time_zone};
    ledger_begin(ledger, LEDGER_READ);
    reading->foreign.results = ledger_invoiced_results(ledger, &period, true, &reading->harvest->arena);
    reading->own.results = ledger_invoiced_results(ledger, &period, false, &reading->harvest->arena);
    return ledger_end(ledger, error);
}

static void sum_up(Reading *reading)
{
    Harvest *harvest = reading->harvest;
    Buffer *text = &reading->text;
    buffer_truncate(text, 0);
    ARRAY_FOREACH (result, &harvest->results)
        buffer_printf(text, "%" PRId64 " ", result->revision);
    harvest->fingerprint = digest_of(buffer_text(text), text->length);

    buffer_truncate(text, 0);
    size_t named = 0;
    MAP_FOREACH (cause, &reading->causes) {
        if (++named > CAUSES_NAMED)
            break;
        char words[256];
        text_copy(words, sizeof words, cause->key);
        buffer_separate(text, "; ");
        buffer_add(text, words);
    }
    if (named > CAUSES_NAMED)
        buffer_printf(text, "; and %zu more", map_count(&reading->causes) - CAUSES_NAMED);
    harvest->causes = arena_strdup(&harvest->arena, buffer_text(text));
}

int harvest_month(Ledger *ledger, const HarvestOrder *order, Harvest *harvest, Error *error)
{
    *harvest = (Harvest){0};
    AUTO(reading_done) Reading reading = {order, .harvest = harvest};
    AUTO(incomplete_done) Incomplete incomplete = {0};
    if (read_invoiced(ledger, &reading, error) < 0)
        return -1;
    const char *model = order->model;
    Condition owned = {{COLUMN_MODEL, "model"}, .values = {.items = &model, .count = 1}};
    const ReportQuery query = {.from.moment = order->deal->start,
                               .to.moment = order->deal->end,
                               .where = {.items = &owned, .count = reading.own.results.count ? 0 : 1}};
    const Scan scan = {&query,
                       order->now,
                       .on_hour = on_hour,
                       .on_omitted = on_omitted,
                       .context = &reading,
                       .incomplete = &incomplete};
    if (report_scan(ledger, &scan, error) < 0)
        return -1;
    harvest->incomplete_hours = (int64_t)incomplete.hours.count;
    sum_up(&reading);
    return 0;
}

void harvest_done(Harvest *harvest)
{
    array_done(&harvest->results);
    arena_done(&harvest->arena);
}
