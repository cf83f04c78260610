#include "report/query.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/decimal.h"
#include "base/text.h"
#include "base/zone.h"

static const char DEFAULT_COLUMNS[] = "month,project,namespace,item,method";
static const char *const COLUMN_NAMES[] = {
    "month", "day",    "hour", "model", "cluster", "item", "method", "project", "namespace",
    "price", "label:", "dim:", "name",  "pod",     "node", "device", "workload"};
static const char *const FORMAT_NAMES[] = {[SHEET_TABLE] = "table", [SHEET_CSV] = "csv", [SHEET_JSON] = "json"};

const char *column_key(const Column *column)
{
    return text_after(column->title, COLUMN_NAMES[column->kind]);
}

bool column_find(const char *title, Column *column)
{
    int kind = text_index(title, COLUMN_NAMES, COUNT_OF(COLUMN_NAMES));
    for (int keyed = COLUMN_LABEL; keyed <= COLUMN_DIMENSION; keyed++) {
        const char *key = text_after(title, COLUMN_NAMES[keyed]);
        if (key)
            kind = *key ? keyed : -1;
    }
    *column = (Column){kind < 0 ? COLUMN_MONTH : (ColumnKind)kind, title};
    return kind >= 0;
}

static int parse_column(const char *text, size_t length, Arena *arena, Column *column, Error *error)
{
    AUTO(buffer_done) Buffer title = {0};
    buffer_append(&title, text, length);
    buffer_trim(&title);
    if (!column_find(arena_strdup(arena, title.data), column) || !text_is_utf8(title.data))
        return error_set(error, ERROR_INVALID, "there is no column \"%s\"; there are " COLUMN_LIST, title.data);
    return 0;
}

static int parse_by(const char *text, ReportQuery *query, Error *error)
{
    for (bool more = true; more; text += strcspn(text, ",") + 1) {
        Column column;
        size_t length = strcspn(text, ",");
        more = text[length];
        if (parse_column(text, length, &query->arena, &column, error) < 0)
            return -1;
        ARRAY_FOREACH (earlier, &query->by)
            if (text_equal(earlier->title, column.title))
                return error_set(error, ERROR_INVALID, "column %s is named twice", column.title);
        if (query->by.count == QUERY_COLUMN_LIMIT)
            return error_set(error, ERROR_INVALID, "more than %d columns", QUERY_COLUMN_LIMIT);
        *ARRAY_PUSH(&query->by) = column;
    }
    return 0;
}

int count_parse(const char *name, const char *text, int64_t least, int64_t most, int64_t *count, Error *error)
{
    if (text_empty(text))
        return 0;
    size_t digits = strspn(text, "0123456789");
    *count = strtoll(text, NULL, 10);
    if (text[digits] || *count < least || *count > most)
        return error_set(error, ERROR_INVALID, "%s must be a number from %" PRId64 " to %" PRId64, name, least, most);
    return 0;
}

static int parse_month(const char *text, Arena *arena, Date *first_day, Error *error)
{
    const char *rest = date_scan(arena_printf(arena, "%s-01", text), first_day);
    return rest && !*rest ? 0 : error_set(error, ERROR_INVALID, "\"%s\" is not a month such as 2026-12", text);
}

/* The value as the report would print it, so that it can be compared as text; or NULL. */
static const char *parse_value(ColumnKind kind, const char *text, Arena *arena, Error *error)
{
    Decimal price;
    Date date;
    int64_t moment;
    const char *after_date = date_scan(text, &date);
    if (kind == COLUMN_PRICE)
        return decimal_parse(text, DECIMAL_PLACES, &price, error) < 0 ? NULL
                                                                      : arena_strdup(arena, decimal_format(price).text);
    if (kind == COLUMN_HOUR)
        return timestamp_parse(text, &moment, error) < 0 ? NULL
                                                         : arena_strdup(arena, timestamp_format(hour_of(moment)).text);
    if (kind == COLUMN_MONTH && parse_month(text, arena, &date, error) < 0)
        return NULL;
    if (kind == COLUMN_DAY && (!after_date || *after_date)) {
        error_fill(error, ERROR_INVALID, "\"%s\" is not a day such as 2026-12-03", text);
        return NULL;
    }
    return arena_strdup(arena, text);
}

static Condition *condition_on(ReportQuery *query, Column column)
{
    ARRAY_FOREACH (known, &query->where)
        if (text_equal(known->column.title, column.title))
            return known;
    Condition *condition = ARRAY_PUSH(&query->where);
    condition->column = column;
    return condition;
}

static int add_condition(ReportQuery *query, Column column, const char *text, Error *error)
{
    const char *value = parse_value(column.kind, text, &query->arena, error);
    if (!value)
        return -1;
    *ARRAY_PUSH(&condition_on(query, column)->values) = value;
    return 0;
}

static void add_part(Condition *condition, const char *text, Arena *arena)
{
    char *part = arena_strdup(arena, text);
    for (char *at = part; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    *ARRAY_PUSH(&condition->parts) = part;
}

int report_query_select(ReportQuery *query, const char *title, const char *value, Error *error)
{
    Column column;
    return parse_column(title, strlen(title), &query->arena, &column, error) < 0
               ? -1
               : add_condition(query, column, value, error);
}

static int parse_where(const char *text, ReportQuery *query, Error *error)
{
    const char *sign = strpbrk(text, "=~");
    Column column;
    if (!sign || (sign > text && sign[-1] == '!'))
        return error_set(error, ERROR_INVALID, "\"%s\" is not COLUMN=VALUE or COLUMN~TEXT", text);
    if (parse_column(text, (size_t)(sign - text), &query->arena, &column, error) < 0)
        return -1;
    if (*sign == '=')
        return add_condition(query, column, sign + 1, error);
    add_part(condition_on(query, column), sign + 1, &query->arena);
    return 0;
}

static int parse_order(const ReportWords *words, ReportQuery *query, Error *error)
{
    if (text_empty(words->sort))
        return 0;
    query->order.descending = *words->sort == '-';
    query->order.title = arena_strdup(&query->arena, words->sort + query->order.descending);
    return query->focus ? error_set(error, ERROR_INVALID, "focus is always in order of time") : 0;
}

/* No hour is billed before 1970, and a moment of 0 would mean an open end. */
static Bound bound_at(int64_t moment, bool local)
{
    return (Bound){moment > 0 ? moment : 1, local};
}

static int parse_bound(const char *text, Bound *bound, Error *error)
{
    if (text_empty(text))
        return 0;
    int64_t moment;
    if (zone_parse(NULL, text, &moment, error) < 0)
        return -1;
    *bound = bound_at(moment, strlen(text) == strlen("2026-12-03"));
    return 0;
}

static const char *dashes_of(const ReportWords *words)
{
    return words->flags ? "--" : "";
}

static int parse_range(const ReportWords *words, ReportQuery *query, Error *error)
{
    const char *dashes = dashes_of(words);
    if (!text_empty(words->month)) {
        Date first;
        if (!text_empty(words->from) || !text_empty(words->to))
            return error_set(error, ERROR_INVALID, "give %smonth, or %sfrom and %sto, but not both", dashes, dashes,
                             dashes);
        if (parse_month(words->month, &query->arena, &first, error) < 0)
            return error_wrap(error, "%smonth", dashes);
        query->from = bound_at(date_in_utc(first), true);
        query->to = bound_at(date_in_utc((Date){first.year, first.month + 1, 1}), true);
        return 0;
    }
    if (parse_bound(words->from, &query->from, error) < 0)
        return error_wrap(error, "%sfrom", dashes);
    if (parse_bound(words->to, &query->to, error) < 0)
        return error_wrap(error, "%sto", dashes);
    if (query->to.moment && query->from.local == query->to.local && query->to.moment < query->from.moment)
        return error_set(error, ERROR_INVALID, "%sto (%s) is before %sfrom (%s)", dashes, words->to, dashes,
                         words->from);
    return 0;
}

static int parse_format(const ReportWords *words, ReportQuery *query, Error *error)
{
    query->focus = text_equal(words->format, "focus");
    int format =
        query->focus ? SHEET_CSV : text_index(text_or(words->format, "table"), FORMAT_NAMES, COUNT_OF(FORMAT_NAMES));
    if (format < 0)
        return error_set(error, ERROR_INVALID, "%sthere is no format \"%s\"; there are table, csv, json and focus",
                         words->flags ? "--output: " : "", words->format);
    if (query->focus && words->revisions)
        return error_set(error, ERROR_INVALID, "focus cannot have %srevisions: an hour would be charged once for each",
                         dashes_of(words));
    if (words->efficiency && (query->focus || words->revisions))
        return error_set(error, ERROR_INVALID, "%sefficiency goes with sums and %slines, not with focus or %srevisions",
                         dashes_of(words), dashes_of(words), dashes_of(words));
    if (!text_is_utf8(words->issuer ? words->issuer : ""))
        return error_set(error, ERROR_INVALID, "%sissuer is not UTF-8", dashes_of(words));
    query->format = (SheetFormat)format;
    query->issuer = arena_strdup(&query->arena, text_or(words->issuer, DEFAULT_ISSUER));
    return 0;
}

int report_query_parse(const ReportWords *words, ReportQuery *query, Error *error)
{
    *query = (ReportQuery){.lines = words->lines, .revisions = words->revisions, .efficiency = words->efficiency};
    if (parse_format(words, query, error) < 0 || parse_range(words, query, error) < 0)
        return -1;
    if (parse_by(text_or(words->by, DEFAULT_COLUMNS), query, error) < 0)
        return error_wrap(error, "%sby", dashes_of(words));
    ARRAY_FOREACH (condition, &words->where)
        if (parse_where(*condition, query, error) < 0)
            return error_wrap(error, "%swhere", dashes_of(words));
    if (!text_empty(words->search)) {
        Condition *search = condition_on(query, (Column){COLUMN_NAME, "search"});
        search->searches = true;
        add_part(search, words->search, &query->arena);
    }
    return parse_order(words, query, error) < 0 ? error_wrap(error, "%ssort", dashes_of(words)) : 0;
}

bool condition_admits(const Condition *condition, const char *value)
{
    ARRAY_FOREACH (part, &condition->parts)
        if (strcasestr(value, *part))
            return true;
    return strings_contain(&condition->values, value);
}

bool report_query_groups_by(const ReportQuery *query, ColumnKind kind)
{
    ARRAY_FOREACH (column, &query->by)
        if (column->kind == kind)
            return true;
    return false;
}

const Condition *report_query_condition(const ReportQuery *query, ColumnKind kind)
{
    ARRAY_FOREACH (condition, &query->where)
        if (condition->column.kind == kind)
            return condition;
    return NULL;
}

bool report_query_admits(const ReportQuery *query, ColumnKind kind, const char *value)
{
    const Condition *condition = report_query_condition(query, kind);
    return !condition || condition_admits(condition, value);
}

bool report_query_sums_from(const ReportQuery *query, ColumnKind kind)
{
    ARRAY_FOREACH (column, &query->by)
        if (column->kind >= kind)
            return true;
    return false;
}

bool report_query_selects_from(const ReportQuery *query, ColumnKind kind)
{
    ARRAY_FOREACH (condition, &query->where)
        if (condition->column.kind >= kind)
            return true;
    return false;
}

bool report_query_needs_lines(const ReportQuery *query)
{
    return query->lines || query->focus || report_query_sums_from(query, COLUMN_NAME) ||
           report_query_selects_from(query, COLUMN_NAME);
}

void report_query_done(ReportQuery *query)
{
    ARRAY_FOREACH (condition, &query->where) {
        array_done(&condition->values);
        array_done(&condition->parts);
    }
    array_done(&query->where);
    array_done(&query->by);
    arena_done(&query->arena);
}
