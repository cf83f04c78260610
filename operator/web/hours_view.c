#include "web/hours_view.h"

#include <inttypes.h>
#include <string.h>

#include "base/crypto.h"
#include "base/text.h"
#include "base/zone.h"
#include "report/scan.h"
#include "web/keys.h"

enum { GAPS_LISTED = 200 };

/* Successive hours of one method on one cluster that are in the same phase. */
typedef struct {
    const char *cluster, *item, *method, *message;
    Phase phase;
    int64_t from, to;
} Gap;

typedef struct {
    int64_t now, billed_from, billed_until;
    Incomplete incomplete;
    Arena arena;
    ARRAY(Gap *) gaps;
    Map latest_gaps;
    Map zones, currencies, days;
    Buffer state; /* all that the figures depend on */
    Buffer key;
} Outline;

static void outline_done(Outline *outline)
{
    incomplete_done(&outline->incomplete);
    array_done(&outline->gaps);
    map_done(&outline->latest_gaps);
    map_done(&outline->zones);
    map_done(&outline->currencies);
    map_done(&outline->days);
    buffer_done(&outline->state);
    buffer_done(&outline->key);
    arena_done(&outline->arena);
}

static void add_gap(Outline *outline, const Hour *hour)
{
    Arena *arena = &outline->arena;
    buffer_truncate(&outline->key, 0);
    buffer_printf(&outline->key, "%s/%s/%s", hour->id.cluster, hour->item, hour->method);
    MapEntry *latest = map_entry(&outline->latest_gaps, outline->key.data);
    Gap *gap = latest->value;
    if (!gap || gap->to != hour->id.start || gap->phase != hour->phase) {
        gap = latest->value = *ARRAY_PUSH(&outline->gaps) = arena_alloc(arena, 1, sizeof *gap);
        *gap = (Gap){arena_strdup(arena, hour->id.cluster),
                     arena_strdup(arena, hour->item),
                     arena_strdup(arena, hour->method),
                     arena_strdup(arena, hour->message),
                     hour->phase,
                     .from = hour->id.start};
    }
    gap->to = hour->id.start + HOUR;
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Outline *outline = context;
    const Hour *hour = fact->hour;
    const int64_t start = hour->id.start;
    map_entry(&outline->zones, text_or(fact->terms->time_zone, "UTC"));
    if (hour->result.id) {
        map_entry(&outline->currencies, fact->terms->currency);
        outline->billed_from = outline->billed_from && outline->billed_from < start ? outline->billed_from : start;
        outline->billed_until = outline->billed_until > start ? outline->billed_until : start + HOUR;
    }
    if (hour->phase != PHASE_BILLED && start + HOUR <= outline->now) {
        map_entry(&outline->days, date_format(fact->date).text);
        add_gap(outline, hour);
    }
    if (hour->result.id || start + HOUR <= outline->now)
        buffer_printf(&outline->state, "%" PRId64 " %d %d %s\n", hour->result.id, hour->phase, hour->lines_dropped,
                      hour->model);
    return 0;
}

/* Rights that come or go change the figures too. */
static void add_scope(const Scope *scope, Buffer *state)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set_string(json, scope->namespaces ? "within" : "cluster", text_or(scope->cluster, ""));
    view_set_keys(json, "namespaces", scope->namespaces);
    view_set_keys(json, "rights", scope->rights);
    json_print(json, state);
}

static int compare_gaps(const void *left, const void *right)
{
    const Gap *a = *(Gap *const *)left, *b = *(Gap *const *)right;
    const int by_cluster = strcmp(a->cluster, b->cluster), by_item = strcmp(a->item, b->item);
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to)
           : by_cluster   ? by_cluster
           : by_item      ? by_item
                          : strcmp(a->method, b->method);
}

static void set_gaps(cJSON *json, Outline *outline, bool causes)
{
    const size_t earlier = outline->gaps.count > GAPS_LISTED ? outline->gaps.count - GAPS_LISTED : 0;
    cJSON *array = json_set(json, "gaps", cJSON_CreateArray());
    ARRAY_SORT(&outline->gaps, compare_gaps);
    for (size_t i = earlier; i < outline->gaps.count; i++) {
        const Gap *gap = outline->gaps.items[i];
        cJSON *entry = json_push_object(array);
        json_set_string(entry, "cluster", gap->cluster);
        json_set_string(entry, "item", gap->item);
        json_set_string(entry, "method", gap->method);
        json_set_string(entry, "phase", phase_name(gap->phase));
        json_set_string(entry, "from", timestamp_format(gap->from).text);
        json_set_string(entry, "to", timestamp_format(gap->to).text);
        if (causes && *gap->message)
            json_set_string(entry, "message", gap->message);
    }
    json_set_integer(json, "earlierGaps", (int64_t)earlier);
}

static cJSON *outline_encode(Outline *outline, bool causes)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "version", digest_of(buffer_text(&outline->state), outline->state.length).text);
    if (outline->billed_until) {
        json_set_string(json, "billedFrom", timestamp_format(outline->billed_from).text);
        json_set_string(json, "billedUntil", timestamp_format(outline->billed_until).text);
    }
    view_set_keys(json, "timeZones", &outline->zones);
    view_set_keys(json, "currencies", &outline->currencies);
    json_set_integer(json, "incompleteHours", (int64_t)outline->incomplete.hours.count);
    view_set_keys(json, "incompleteDays", &outline->days);
    set_gaps(json, outline, causes);
    return json;
}

cJSON *hours_view(Ledger *ledger, const ReportQuery *query, bool causes, int64_t now, Error *error)
{
    AUTO(outline_done) Outline outline = {.now = now};
    const Scan scan = {.query = query,
                       .now = now,
                       .on_hour = on_hour,
                       .on_omitted = on_hour,
                       .context = &outline,
                       .incomplete = &outline.incomplete};
    if (report_scan(ledger, &scan, error) < 0)
        return NULL;
    add_scope(&query->scope, &outline.state);
    return outline_encode(&outline, causes);
}

cJSON *hours_view_none(void)
{
    return outline_encode(&(Outline){0}, false);
}
