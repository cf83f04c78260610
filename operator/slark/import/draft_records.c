#include "base/text.h"
#include "base/timestamp.h"
#include "slark/import/draft.h"
#include "slark/import/spec.h"
#include "slark/import/uses.h"

typedef ARRAY(const Record *) Records;

static bool same_expr(const Record *left, const Record *right)
{
    AUTO(buffer_done) Buffer one = {0};
    AUTO(buffer_done) Buffer other = {0};
    buffer_add(&one, left->expr);
    buffer_add(&other, right->expr);
    buffer_trim(&one);
    buffer_trim(&other);
    return text_equal(one.data, other.data);
}

static const char *interval_of(const Record *record)
{
    return text_or(record->interval, DEFAULT_INTERVAL);
}

/* 0 if the interval is not valid. */
static int64_t seconds_of(const char *interval)
{
    int64_t seconds;
    Error error;
    return duration_parse(interval, &seconds, &error) == 0 ? seconds : 0;
}

/* Why the record cannot go into an item, or NULL. Its series are those of every rule of its name, so a part of them,
 * or the same without labels, would be another bill. */
static const char *obstacle_to(Handwritten *input, const Record *record)
{
    if (record->labelled)
        return "its rule or group sets labels";
    ARRAY_FOREACH (other, &input->records)
        if (other != record && text_equal(other->name, record->name) && (other->labelled || !same_expr(record, other)))
            return arena_printf(&input->arena, "another rule writes it differently, at %s",
                                place_describe(other->place, "", &input->arena));
    if (!seconds_of(interval_of(record)))
        return arena_printf(&input->arena, "its group's interval \"%s\" is not a number of whole seconds, such as 30s",
                            record->interval);
    AUTO(json_freep) cJSON *json = spec_record(record);
    return spec_record_problem(json, &input->arena).message;
}

static Records sift(Handwritten *input, bool has_items)
{
    Records kept = {0};
    AUTO(map_done) Map seen = {0};
    ARRAY_FOREACH (record, &input->records) {
        const char *obstacle = has_items ? obstacle_to(input, record) : "there is no item to hold it";
        if (obstacle) {
            notes_loss(&input->notes, record->place, "", "record %s: %s; keep it in a PrometheusRule", record->name,
                       obstacle);
        } else if (map_has(&seen, record->name)) {
            notes_remark(&input->notes, record->place, "", "record %s is repeated, and is written once", record->name);
        } else {
            map_entry(&seen, record->name);
            *ARRAY_PUSH(&kept) = record;
        }
    }
    return kept;
}

static Draft *first_user(const Drafts *drafts, const Record *record)
{
    ARRAY_FOREACH (draft, drafts)
        if (map_has(&draft->uses, record->name))
            return draft;
    return NULL;
}

/* For a record that nothing uses: the item that uses a record of the same PrometheusRule, or else the first. */
static Draft *keeper_of(const Drafts *drafts, const Records *records, const Record *unused)
{
    ARRAY_FOREACH (record, records) {
        Draft *draft = text_equal((*record)->place.object, unused->place.object) ? first_user(drafts, *record) : NULL;
        if (draft)
            return draft;
    }
    return drafts->items;
}

/* An item has one interval. The shortest of its records' makes no series staler than it was. */
static void fill(Draft *draft, const Records *records, Notes *notes)
{
    ARRAY_FOREACH (record, records)
        if (map_has(&draft->uses, (*record)->name) &&
            (!draft->interval || seconds_of(interval_of(*record)) < seconds_of(draft->interval)))
            draft->interval = interval_of(*record);
    ARRAY_FOREACH (record, records) {
        if (!map_has(&draft->uses, (*record)->name))
            continue;
        cJSON_AddItemToArray(draft->records, spec_record(*record));
        if (seconds_of(interval_of(*record)) != seconds_of(draft->interval))
            notes_loss(notes, (*record)->place, "", "the interval %s of record %s: all records of %s run every %s",
                       interval_of(*record), (*record)->name, draft->category, draft->interval);
    }
}

void drafts_add_records(Drafts *drafts, Handwritten *input)
{
    AUTO(array_done) Records records = sift(input, drafts->count > 0);
    AUTO(array_done) Pairs exprs = {0};
    ARRAY_FOREACH (record, &input->records)
        *ARRAY_PUSH(&exprs) = (Pair){record->name, record->expr};
    ARRAY_FOREACH (draft, drafts)
        uses_follow(&draft->uses, &exprs);

    ARRAY_FOREACH (record, &records) {
        Draft *keeper = first_user(drafts, *record) ? NULL : keeper_of(drafts, &records, *record);
        if (!keeper)
            continue;
        map_entry(&keeper->uses, (*record)->name);
        notes_remark(&input->notes, (*record)->place, "", "no method uses record %s; it is kept with %s",
                     (*record)->name, keeper->category);
    }
    ARRAY_FOREACH (draft, drafts)
        fill(draft, &records, &input->notes);
}
