#include "finance/bill/month.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/zone.h"
#include "billing/status/summary.h"

/* From a day before the month begins in UTC to a day after it ends. */
enum { HOURS_IN_ANY_ZONE = 33 * 24 };

typedef struct {
    BillHeading shown;
    bool incomplete[HOURS_IN_ANY_ZONE];
    bool expired; /* older than the months that a status lists */
} MonthHeading;

/* What one revision of an hour puts on one Bill. */
typedef struct {
    Totals totals;
    Bill *bill;
} Portion;

/* A model that was made again in another currency leaves two Bills for a month, and the older gets a suffix. */
static bool name_is_taken(const Month *month, const Fact *fact, const char *name)
{
    const ModelPlan *planned = plan_model(month->plan, fact->hour->model);
    const CostModel *model = planned && !planned->model->problem.message ? planned->model : NULL;
    const MonthHeading *heading = map_get(&month->headings, name);
    const char *currency = model ? model->currency : heading ? heading->shown.currency : fact->terms->currency;
    return !text_equal(currency, fact->terms->currency);
}

static MonthHeading *heading_of(Month *month, const Fact *fact)
{
    Buffer *name = &month->text;
    buffer_truncate(name, 0);
    buffer_add(name, fact->hour->model);
    buffer_add_char(name, '-');
    buffer_add(name, fact->month_text.text);
    if (name_is_taken(month, fact, name->data)) {
        buffer_add_char(name, '-');
        for (const char *letter = fact->terms->currency; *letter; letter++)
            buffer_add_char(name, (char)tolower((unsigned char)*letter));
    }

    MapEntry *entry = map_entry(&month->headings, name->data);
    if (!entry->value) {
        MonthHeading *heading = entry->value = arena_alloc(&month->arena, 1, sizeof *heading);
        Date next = {month->first_day.year, month->first_day.month + 1, 1};
        heading->shown = (BillHeading){entry->key, arena_strdup(&month->arena, fact->hour->model),
                                       arena_strdup(&month->arena, fact->terms->currency), fact->month_text,
                                       .final = month->now >= zone_day_start(fact->terms->time_zone, next)};
        Date today = zone_date(fact->terms->time_zone, hour_of(month->now));
        heading->expired = (today.year - fact->date.year) * 12 + today.month - fact->date.month >= LISTED_MONTHS;
    }
    return entry->value;
}

/* Leaves its key in the month's text. NULL if the month is too old to have Bills. */
static Bill *bill_of(Month *month, const Fact *fact)
{
    const MonthHeading *heading = heading_of(month, fact);
    if (heading->expired)
        return NULL;
    const char *charged = fact->subtotal->account.namespace;
    const Resident *resident = map_get(month->residents, charged);
    residents_add(&month->charged, charged, resident ? resident : &NOBODY);
    bool at_home =
        resident && history_shows(namespace_history(&month->histories, charged), fact->hour->id.start, resident);
    const char *home = at_home ? charged : month->own_namespace;
    buffer_truncate(&month->text, 0);
    buffer_add(&month->text, home);
    buffer_add_char(&month->text, '/');
    buffer_add(&month->text, heading->shown.name);

    MapEntry *entry = map_entry(&month->bills, month->text.data);
    if (!entry->value) {
        entry->value = arena_alloc(&month->arena, 1, sizeof(Bill));
        *(Bill *)entry->value = (Bill){.heading = &heading->shown, .namespace = arena_strdup(&month->arena, home)};
    }
    return entry->value;
}

static void note_incomplete(const Month *month, MonthHeading *heading, int64_t start)
{
    bool *incomplete = &heading->incomplete[(start - date_in_utc(month->first_day) + DAY) / HOUR];
    heading->shown.incomplete_hours += !*incomplete;
    *incomplete = true;
}

static void add_to_fingerprint(Month *month, const BillHeading *heading, const Hour *hour)
{
    buffer_truncate(&month->text, 0);
    buffer_printf(&month->text, "%s %s %s %s %" PRId64 " %s %d %d %" PRId64, month->fingerprint.text, heading->name,
                  hour->item, hour->method, hour->result.id, text_or(hour->result.digest, ""), heading->final,
                  heading->changing, heading->incomplete_hours);
    month->fingerprint = digest_of(month->text.data, month->text.length);
}

void month_survey_hour(Month *month, const Fact *fact)
{
    const Hour *hour = fact->hour;
    MonthHeading *heading = heading_of(month, fact);
    if (heading->expired)
        return;
    if (hour->phase != PHASE_BILLED && hour->id.start + HOUR <= month->now)
        note_incomplete(month, heading, hour->id.start);
    bool unfinished = hour->next_try != NEVER;
    heading->shown.final &= !unfinished || (hour->correction && hour->phase == PHASE_BILLED);
    /* Another operator's hours might wait for ever. */
    heading->shown.changing |= unfinished && !hour->tries && text_equal(hour->biller, month->plan->cluster_name);
    if (hour->result.number > 1 || hour->result.correction) {
        month->first_corrected = month->first_corrected ? month->first_corrected : hour->id.start;
        month->last_corrected = hour->id.start;
    }
    add_to_fingerprint(month, &heading->shown, hour);
}

void month_survey_omitted(Month *month, const Fact *fact)
{
    MonthHeading *heading = heading_of(month, fact);
    if (heading->expired)
        return;
    note_incomplete(month, heading, fact->hour->id.start);
    heading->shown.final = false;
    add_to_fingerprint(month, &heading->shown, fact->hour);
}

bool month_take_over(Month *month, const Month *earlier)
{
    MAP_FOREACH (entry, &earlier->headings) {
        const MonthHeading *was = entry->value, *is = map_get(&month->headings, entry->key);
        if (!is || was->expired != is->expired || !text_equal(was->shown.currency, is->shown.currency))
            return false;
    }
    MAP_FOREACH (entry, &earlier->bills) {
        const Bill *was = entry->value;
        const MonthHeading *heading = map_get(&month->headings, was->heading->name);
        Bill *bill = map_entry(&month->bills, entry->key)->value = arena_alloc(&month->arena, 1, sizeof *bill);
        *bill = bill_copy_sums(was, &heading->shown, &month->arena);
    }
    MAP_FOREACH (entry, &earlier->charged)
        residents_add(&month->charged, entry->key, entry->value);
    return true;
}

int month_add_subtotal(Month *month, const Fact *fact, Error *error)
{
    BillLine line = {fact->subtotal->totals, fact->subtotal->price, fact->hour->item, fact->hour->method,
                     fact->terms->unit};
    Bill *bill = bill_of(month, fact);
    return bill ? bill_add(bill, &line, fact->date.day, &month->arena, error) : 0;
}

int month_add_to_revision(Month *month, const Fact *fact, Error *error)
{
    Bill *bill = bill_of(month, fact);
    if (!bill)
        return 0;
    Portion *portion = map_value(&month->after, month->text.data, sizeof *portion);
    portion->bill = bill;
    return totals_add(&portion->totals, &fact->subtotal->totals, error);
}

static void note_changes(const Map *portions, const Map *others, int64_t correction)
{
    MAP_FOREACH (entry, portions) {
        const Portion *portion = entry->value, *other = map_get(others, entry->key);
        if (!other || !totals_equal(&portion->totals, &other->totals))
            bill_note_correction(portion->bill, correction);
    }
}

void month_end_revision(Month *month, const Fact *fact)
{
    const Revision *revision = &fact->hour->result;
    if (revision->number == 1)
        map_done_values(&month->before);
    if (revision->correction) {
        note_changes(&month->after, &month->before, revision->correction);
        note_changes(&month->before, &month->after, revision->correction);
    }
    map_done_values(&month->before);
    month->before = month->after;
    month->after = (Map){0};
}

void month_forget_charges(Month *month)
{
    MAP_FOREACH (entry, &month->bills)
        bill_done(entry->value);
    map_done(&month->bills);
    map_done_values(&month->charged);
}

void month_done(Month *month)
{
    month_forget_charges(month);
    namespace_histories_done(&month->histories);
    map_done(&month->headings);
    map_done_values(&month->before);
    map_done_values(&month->after);
    buffer_done(&month->text);
    arena_done(&month->arena);
}
