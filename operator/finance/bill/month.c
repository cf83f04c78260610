#include "finance/bill/month.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/zone.h"
#include "billing/status/summary.h"
#include "report/scan.h"

typedef struct {
    BillHeading shown;
    int64_t last_incomplete;
    bool expired; /* older than the months that a status lists */
} MonthHeading;

/* One scan of the month. */
typedef struct {
    Month *month;
    Buffer text;
    Map before, after; /* of two revisions of an hour: each Bill's Share */
} Reading;

typedef struct {
    Totals totals;
    Bill *bill;
} Share;

static void reading_done(Reading *reading)
{
    buffer_done(&reading->text);
    map_done_values(&reading->before);
    map_done_values(&reading->after);
}

/* The hour's own model. If that is gone, it is the one that now has the cluster and reaches back to the hour, as in
 * that model's status: a rename moves the Bills, and a deletion leaves them. */
static const CostModel *model_of(const Plan *plan, const Fact *fact)
{
    const ModelPlan *own = plan_model(plan, fact->hour->model);
    ARRAY_FOREACH (planned, &plan->models) {
        const CostModel *model = planned->model;
        if (model->problem.message)
            continue;
        int64_t first_hour = model->bill_from != UNDATED ? model->bill_from : hour_of(model->created) + HOUR;
        if (own ? planned == own
                : strings_contain(&planned->held_clusters, plan->cluster_name) && fact->hour->id.start >= first_hour &&
                      text_equal(model->currency, fact->terms->currency))
            return model;
    }
    return NULL;
}

/* A model that was made again in another currency leaves two Bills for a month, and the older gets a suffix. */
static bool name_is_taken(const Month *month, const CostModel *model, const Fact *fact, const char *name)
{
    const MonthHeading *heading = map_get(&month->headings, name);
    const char *currency = model ? model->currency : heading ? heading->shown.currency : fact->terms->currency;
    return !text_equal(currency, fact->terms->currency);
}

static MonthHeading *heading_of(Reading *reading, const Fact *fact)
{
    Month *month = reading->month;
    const CostModel *model = model_of(month->sources->plan, fact);
    const char *model_name = model ? model->name : fact->hour->model;
    Buffer *name = &reading->text;
    buffer_truncate(name, 0);
    buffer_add(name, model_name);
    buffer_add_char(name, '-');
    buffer_add(name, fact->month_text.text);
    if (name_is_taken(month, model, fact, name->data)) {
        buffer_add_char(name, '-');
        for (const char *letter = fact->terms->currency; *letter; letter++)
            buffer_add_char(name, (char)tolower((unsigned char)*letter));
    }

    MapEntry *entry = map_entry(&month->headings, name->data);
    if (!entry->value) {
        MonthHeading *heading = entry->value = arena_alloc(&month->arena, 1, sizeof *heading);
        Date next = {month->first_day.year, month->first_day.month + 1, 1};
        heading->shown = (BillHeading){entry->key, arena_strdup(&month->arena, model_name),
                                       arena_strdup(&month->arena, fact->terms->currency), fact->month_text,
                                       .final = month->sources->now >= zone_day_start(fact->terms->time_zone, next)};
        Date today = zone_date(fact->terms->time_zone, hour_of(month->sources->now));
        heading->expired = (today.year - fact->date.year) * 12 + today.month - fact->date.month >= LISTED_MONTHS;
    }
    return entry->value;
}

/* Leaves its key in the reading's text. NULL if the month is too old to have Bills. */
static Bill *bill_of(Reading *reading, const Fact *fact)
{
    Month *month = reading->month;
    const MonthHeading *heading = heading_of(reading, fact);
    if (heading->expired)
        return NULL;
    const char *charged = fact->subtotal->account.namespace;
    bool exists = map_has(month->sources->namespaces, charged);
    map_entry(exists ? &month->homes : &month->orphans, charged);
    const char *home = exists ? charged : month->sources->settings->namespace;
    buffer_truncate(&reading->text, 0);
    buffer_add(&reading->text, home);
    buffer_add_char(&reading->text, '/');
    buffer_add(&reading->text, heading->shown.name);

    MapEntry *entry = map_entry(&month->bills, reading->text.data);
    if (!entry->value) {
        entry->value = arena_alloc(&month->arena, 1, sizeof(Bill));
        *(Bill *)entry->value = (Bill){.heading = &heading->shown, .namespace = arena_strdup(&month->arena, home)};
    }
    return entry->value;
}

static int survey_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Reading *reading = context;
    Month *month = reading->month;
    const Hour *hour = fact->hour;
    MonthHeading *heading = heading_of(reading, fact);
    if (heading->expired)
        return 0;
    bool ended = hour->id.start + HOUR <= month->sources->now;
    if (ended && hour->phase != PHASE_BILLED && heading->last_incomplete != hour->id.start) {
        heading->shown.incomplete_hours++;
        heading->last_incomplete = hour->id.start;
    }
    /* A correction raises the revision of a Final Bill, and does not open it again. */
    heading->shown.final &= hour->next_try == NEVER || (hour->correction && hour->phase == PHASE_BILLED);
    if (hour->result.number > 1 || hour->result.correction) {
        month->first_corrected = month->first_corrected ? month->first_corrected : hour->id.start;
        month->last_corrected = hour->id.start;
    }

    buffer_truncate(&reading->text, 0);
    buffer_printf(&reading->text, "%s %s %s %s %s %d %" PRId64, month->fingerprint.text, heading->shown.name,
                  hour->item, hour->method, hour->result.digest, heading->shown.final, heading->shown.incomplete_hours);
    buffer_printf(&reading->text, " %" PRId64, hour->result.id);
    month->fingerprint = digest_of(reading->text.data, reading->text.length);
    return 0;
}

static int add_subtotal(void *context, Fact *fact, Error *error)
{
    Reading *reading = context;
    BillLine line = {fact->subtotal->totals, fact->subtotal->price, fact->hour->item, fact->hour->method,
                     fact->terms->unit};
    Bill *bill = bill_of(reading, fact);
    return bill ? bill_add(bill, &line, fact->date.day, &reading->month->arena, error) : 0;
}

static int add_share(void *context, Fact *fact, Error *error)
{
    Reading *reading = context;
    Bill *bill = bill_of(reading, fact);
    if (!bill)
        return 0;
    MapEntry *entry = map_entry(&reading->after, reading->text.data);
    Share *share = entry->value = entry->value ? entry->value : xcalloc(1, sizeof *share);
    share->bill = bill;
    return totals_add(&share->totals, &fact->subtotal->totals, error);
}

static void note_changes(const Map *shares, const Map *others, int64_t correction)
{
    MAP_FOREACH (entry, shares) {
        const Share *share = entry->value, *other = map_get(others, entry->key);
        if (!other || !totals_equal(&share->totals, &other->totals))
            bill_note_correction(share->bill, correction);
    }
}

static int compare_revisions(void *context, Fact *fact, Error *error)
{
    (void)error;
    Reading *reading = context;
    const Revision *revision = &fact->hour->result;
    if (revision->number == 1)
        map_done_values(&reading->before);
    if (revision->correction) {
        note_changes(&reading->after, &reading->before, revision->correction);
        note_changes(&reading->before, &reading->after, revision->correction);
    }
    map_done_values(&reading->before);
    reading->before = reading->after;
    reading->after = (Map){0};
    return 0;
}

static int scan_month(Month *month, ReportQuery query, Scan scan, Error *error)
{
    const BillSources *sources = month->sources;
    AUTO(reading_done) Reading reading = {.month = month};
    if (!query.from.moment) {
        query.from = (Bound){date_in_utc(month->first_day), true};
        query.to = (Bound){date_in_utc((Date){month->first_day.year, month->first_day.month + 1, 1}), true};
    }
    query.scope.cluster = sources->settings->cluster_name;
    scan.query = &query;
    scan.now = sources->now;
    scan.context = &reading;
    return report_scan(sources->ledger, &scan, error);
}

int month_survey(Month *month, Error *error)
{
    return scan_month(month, (ReportQuery){0}, (Scan){.on_hour = survey_hour}, error);
}

int month_sum(Month *month, Error *error)
{
    if (!*month->fingerprint.text)
        return 0;
    if (scan_month(month, (ReportQuery){0}, (Scan){.on_fact = add_subtotal}, error) < 0)
        return -1;
    if (!month->first_corrected)
        return 0;
    TimeText name = date_format_month(month->first_day);
    const char *value = name.text;
    Condition within = {{COLUMN_MONTH, "month"}, {.items = &value, .count = 1}};
    ReportQuery history = {.from.moment = month->first_corrected,
                           .to.moment = month->last_corrected + HOUR,
                           .where = {.items = &within, .count = 1},
                           .revisions = true};
    return scan_month(month, history, (Scan){.on_fact = add_share, .on_result = compare_revisions}, error);
}

void month_done(Month *month)
{
    MAP_FOREACH (entry, &month->bills)
        bill_done(entry->value);
    map_done(&month->bills);
    map_done(&month->homes);
    map_done(&month->orphans);
    map_done(&month->headings);
    arena_done(&month->arena);
}
