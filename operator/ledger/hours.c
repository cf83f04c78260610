#include "ledger/hours.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/private.h"

static const char BRIEF_COLUMNS[] =
    "h.start, h.cluster, h.meter, h.model, h.heir, h.item, h.method, h.phase, h.message,"
    " r.id, r.currency, r.resources, r.quantity, r.amount";
static const char OTHER_COLUMNS[] =
    ", h.item_key, h.terms, h.recipe, h.correction, h.remeasure, h.first_try, h.tries, h.next_try, h.version,"
    " h.lines_dropped, r.number, r.created, r.reason, r.correction, r.terms, r.recipe, r.phase, r.steps, r.checked,"
    " r.unlabelled, r.note, r.delta, r.digest, r.digest_version, r.missing, r.undescribed";

static Hour read_brief_hour(Rows *rows)
{
    Hour hour = {.id.start = rows_integer(rows)};
    hour.id.cluster = rows_text(rows);
    hour.biller = rows_text(rows);
    hour.opener = rows_text(rows);
    hour.model = text_or(rows_text(rows), hour.opener);
    hour.item = rows_text(rows);
    hour.method = rows_text(rows);
    hour.phase = phase_named(rows_text(rows));
    hour.message = rows_text(rows);
    hour.result.id = rows_integer(rows);
    hour.result.currency = rows_text(rows);
    hour.result.resources = rows_integer(rows);
    hour.result.totals.quantity = rows_decimal(rows);
    hour.result.totals.amount = rows_decimal(rows);
    return hour;
}

static void read_rest_of_revision(Rows *rows, Revision *revision)
{
    revision->number = rows_integer(rows);
    revision->created = rows_integer(rows);
    revision->reason = rows_text(rows);
    revision->correction = rows_integer(rows);
    revision->terms = rows_integer(rows);
    revision->recipe = rows_integer(rows);
    revision->phase = phase_named(rows_text(rows));
    revision->coverage.steps = rows_text(rows);
    revision->coverage.checked = rows_integer(rows);
    revision->coverage.unlabelled = (Unlabelled)rows_integer(rows);
    revision->note = rows_text(rows);
    revision->delta = rows_decimal(rows);
    revision->digest = rows_text(rows);
    revision->digest_version = rows_integer(rows);
    revision->coverage.missing = rows_text(rows);
    revision->coverage.undescribed = rows_integer(rows);
}

static void read_hour(Rows *rows, Hour *hour)
{
    *hour = read_brief_hour(rows);
    if (!rows_has_column(rows))
        return;
    hour->id.key = rows_text(rows);
    hour->terms = rows_integer(rows);
    hour->recipe = rows_integer(rows);
    hour->correction = rows_integer(rows);
    hour->remeasure = rows_integer(rows);
    hour->first_try = rows_integer(rows);
    hour->tries = rows_integer(rows);
    hour->next_try = rows_integer(rows);
    hour->version = rows_integer(rows);
    hour->lines_dropped = rows_integer(rows);
    read_rest_of_revision(rows, &hour->result);
}

static Rows select_hours(Database *database, HourFilter filter)
{
    const struct {
        bool wanted;
        const char *sql;
        Value value;
    } conditions[] = {
        {filter.from, "h.start >= ?", INTEGER(filter.from)},     {filter.to, "h.start < ?", INTEGER(filter.to)},
        {filter.cluster, "h.cluster = ?", TEXT(filter.cluster)}, {filter.key, "h.item_key = ?", TEXT(filter.key)},
        {filter.biller, "h.meter = ?", TEXT(filter.biller)},     {filter.item, "h.item = ?", TEXT(filter.item)},
        {filter.method, "h.method = ?", TEXT(filter.method)},
    };
    Value arguments[COUNT_OF(conditions) + 1] = {0}, *argument = arguments;
    AUTO(buffer_done) Buffer sql = {0};
    buffer_printf(&sql, "SELECT %s%s FROM hours h LEFT JOIN revisions r ON %s WHERE %s", BRIEF_COLUMNS,
                  filter.brief ? "" : OTHER_COLUMNS,
                  filter.history ? "(r.start, r.cluster, r.item_key) = (h.start, h.cluster, h.item_key)"
                                 : "r.id = h.revision",
                  filter.unfinished ? "h.next_try > 0" : "TRUE");
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        if (!conditions[i].wanted)
            continue;
        buffer_printf(&sql, " AND %s", conditions[i].sql);
        *argument++ = conditions[i].value;
    }
    if (filter.latest)
        buffer_add(&sql, " ORDER BY h.start DESC LIMIT 1");
    else /* the plus keeps SQLite from reading every hour, in order, where the index of unfinished ones has a few */
        buffer_printf(&sql, " ORDER BY %sh.start, h.cluster, h.item_key%s", filter.unfinished ? "+" : "",
                      filter.history ? ", r.number" : "");
    return (filter.streamed ? database_stream : database_query)(database, sql.data, arguments);
}

void ledger_visit_hours(Ledger *ledger, HourFilter filter, void (*visit)(void *context, const Hour *hour),
                        void *context)
{
    AUTO(rows_done) Rows rows = select_hours(&ledger->database, filter);
    while (rows_next(&rows)) {
        Hour hour;
        read_hour(&rows, &hour);
        visit(context, &hour);
    }
}

Hours ledger_hours(Ledger *ledger, HourFilter filter, Arena *arena)
{
    Hours hours = {0};
    AUTO(rows_done) Rows rows = select_hours(&ledger->database, filter);
    while (rows_next(&rows)) {
        Hour *hour = ARRAY_PUSH(&hours);
        Revision *result = &hour->result;
        read_hour(&rows, hour);
        const char **texts[] = {&hour->id.cluster,
                                &hour->id.key,
                                &hour->biller,
                                &hour->opener,
                                &hour->model,
                                &hour->item,
                                &hour->method,
                                &hour->message,
                                &result->reason,
                                &result->note,
                                &result->digest,
                                &result->currency,
                                &result->coverage.steps,
                                &result->coverage.missing};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = arena_strdup(arena, *texts[i]);
    }
    return hours;
}

bool ledger_hour(Ledger *ledger, HourId id, Arena *arena, Hour *hour)
{
    HourFilter filter = {.from = id.start, .to = id.start + HOUR, .cluster = id.cluster, .key = id.key};
    AUTO(array_done) Hours hours = ledger_hours(ledger, filter, arena);
    if (hours.count)
        *hour = hours.items[0];
    return hours.count > 0;
}

int64_t ledger_next_hour(Ledger *ledger, int64_t from)
{
    return database_integer(&ledger->database, "SELECT MIN(start) FROM hours WHERE start >= ?",
                            ARGUMENTS(INTEGER(from)));
}

int64_t ledger_first_result(Ledger *ledger, const char *cluster, int64_t from)
{
    if (!cluster)
        return database_integer(&ledger->database, "SELECT MIN(start) FROM revisions WHERE start >= ?",
                                ARGUMENTS(INTEGER(from)));
    return database_integer(&ledger->database,
                            "SELECT start FROM revisions WHERE start >= ? AND cluster = ? ORDER BY start LIMIT 1",
                            ARGUMENTS(INTEGER(from), TEXT(cluster)));
}

int64_t ledger_start_after(Ledger *ledger, int64_t start, int64_t count)
{
    return database_integer(&ledger->database,
                            "SELECT start FROM hours WHERE start > ? ORDER BY start LIMIT 1 OFFSET ?",
                            ARGUMENTS(INTEGER(start), INTEGER(count)));
}

Value heir_of(const char *opener, const char *model)
{
    return TEXT(text_equal(opener, model) ? "" : model);
}

static void note_changed(Ledger *ledger, const Hours *hours)
{
    int64_t first = INT64_MAX, last = 0;
    ARRAY_FOREACH (hour, hours) {
        first = hour->id.start < first ? hour->id.start : first;
        last = hour->id.start > last ? hour->id.start : last;
    }
    if (hours->count)
        changes_note(ledger, first, last + HOUR);
}

static void write_hours(Ledger *ledger, const Hours *hours, const char *suffix)
{
    AUTO(batch_done) Batch batch = {.database = &ledger->database, .table = "hours", .suffix = suffix};
    note_changed(ledger, hours);
    ARRAY_FOREACH (hour, hours)
        batch_add(&batch,
                  ARGUMENTS(INTEGER(hour->id.start), TEXT(hour->id.cluster), TEXT(hour->id.key), TEXT(hour->biller),
                            TEXT(hour->opener), TEXT(hour->item), TEXT(hour->method), INTEGER(hour->terms),
                            INTEGER(hour->recipe), TEXT(phase_name(hour->phase)), TEXT(hour->message),
                            INTEGER(hour->result.id), INTEGER(hour->correction), INTEGER(hour->remeasure),
                            INTEGER(hour->first_try), INTEGER(hour->tries), INTEGER(hour->next_try),
                            INTEGER(hour->version), heir_of(hour->opener, hour->model), INTEGER(hour->lines_dropped)));
}

void ledger_add_hours(Ledger *ledger, const Hours *hours)
{
    write_hours(ledger, hours, NULL);
}

#define ANEW(column) #column " = excluded." #column ", "

void ledger_save_hour(Ledger *ledger, const Hour *hour)
{
    // clang-format off
    write_hours(ledger, &(Hours){(Hour[]){*hour}, .count = 1},
                "ON CONFLICT (start, cluster, item_key) DO UPDATE SET " ANEW(meter) ANEW(model) ANEW(heir) ANEW(item)
                ANEW(method) ANEW(terms) ANEW(recipe) ANEW(phase) ANEW(message) ANEW(revision) ANEW(correction)
                ANEW(remeasure) ANEW(first_try) ANEW(tries) ANEW(next_try) "version = hours.version + 1");
    // clang-format on
}

static int compare_by_key_then_time(const void *left, const void *right)
{
    const HourId *a = &((const Hour *)left)->id, *b = &((const Hour *)right)->id;
    int order = strcmp(a->cluster, b->cluster);
    order = order ? order : strcmp(a->key, b->key);
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

/* Whether one statement of reassign() can write both. */
static bool reassigned_alike(const Hour *a, const Hour *b)
{
    return text_equal(a->id.cluster, b->id.cluster) && text_equal(a->id.key, b->id.key) &&
           text_equal(a->biller, b->biller) && text_equal(a->opener, b->opener) && text_equal(a->item, b->item) &&
           text_equal(a->method, b->method) && a->terms == b->terms && a->recipe == b->recipe &&
           a->correction == b->correction && a->remeasure == b->remeasure && !a->first_try == !b->first_try &&
           a->tries == b->tries && a->next_try == b->next_try;
}

/* The hours are named, as a range would walk those of every other cluster and key too. */
static void reassign(Ledger *ledger, const Hour *hour, const Hour *end)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_add(&sql, "UPDATE hours SET meter = ?, model = ?, heir = '', item = ?, method = ?, terms = ?, recipe = ?,"
                     " correction = ?, remeasure = ?, first_try = CASE ? WHEN 0 THEN 0 ELSE first_try END, tries = ?,"
                     " next_try = ?, version = version + 1 WHERE cluster = ? AND item_key = ? AND start IN ");
    for (const Hour *each = hour; each < end; each++)
        buffer_printf(&sql, "%c%" PRId64, each == hour ? '(' : ',', each->id.start);
    buffer_add_char(&sql, ')');
    database_execute(&ledger->database, sql.data,
                     ARGUMENTS(TEXT(hour->biller), TEXT(hour->opener), TEXT(hour->item), TEXT(hour->method),
                               INTEGER(hour->terms), INTEGER(hour->recipe), INTEGER(hour->correction),
                               INTEGER(hour->remeasure), INTEGER(hour->first_try), INTEGER(hour->tries),
                               INTEGER(hour->next_try), TEXT(hour->id.cluster), TEXT(hour->id.key)));
}

void ledger_reassign_hours(Ledger *ledger, Hours *hours)
{
    note_changed(ledger, hours);
    ARRAY_SORT(hours, compare_by_key_then_time);
    for (size_t first = 0, end = 1; end <= hours->count; end++) {
        if (end < hours->count && reassigned_alike(&hours->items[first], &hours->items[end]))
            continue;
        reassign(ledger, hours->items + first, hours->items + end);
        first = end;
    }
}

void ledger_save_tries(Ledger *ledger, const Hour *hour, int64_t end)
{
    changes_note(ledger, hour->id.start, end);
    database_execute(&ledger->database,
                     "UPDATE hours SET phase = ?, message = ?, correction = ?, first_try = ?, tries = ?, next_try = ?,"
                     " version = version + 1 WHERE start >= ? AND start < ? AND cluster = ? AND item_key = ?",
                     ARGUMENTS(TEXT(phase_name(hour->phase)), TEXT(hour->message), INTEGER(hour->correction),
                               INTEGER(hour->first_try), INTEGER(hour->tries), INTEGER(hour->next_try),
                               INTEGER(hour->id.start), INTEGER(end), TEXT(hour->id.cluster), TEXT(hour->id.key)));
}

void ledger_hasten(Ledger *ledger, const char *biller, int64_t now)
{
    database_execute(&ledger->database,
                     "UPDATE hours SET next_try = ? WHERE next_try > 0 AND next_try > ? AND tries > 0 AND meter = ?",
                     ARGUMENTS(INTEGER(now), INTEGER(now), TEXT(biller)));
}
