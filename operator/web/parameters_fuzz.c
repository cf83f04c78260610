/* The input is a query string. This covers report/query.c as well. */
#include <curl/curl.h>

#include "base/fuzzing.h"
#include "web/parameters.h"

/* In the server, libwebsockets does this. */
static Pairs split_query(char *text, Arena *arena)
{
    Pairs parameters = {0};
    for (char *value; (value = strsep(&text, "&"));) {
        const char *name = strsep(&value, "=");
        char *decoded = curl_easy_unescape(NULL, text_or(value, ""), 0, NULL);
        *ARRAY_PUSH(&parameters) = (Pair){name, arena_strdup(arena, decoded)};
        curl_free(decoded);
    }
    return parameters;
}

/* All but the offset. */
static void describe(const ReportQuery *query, Buffer *out)
{
    buffer_printf(out, "%lld %d %lld %d %d %d %d %d %lld", (long long)query->from.moment, query->from.local,
                  (long long)query->to.moment, query->to.local, query->lines, query->revisions, query->format,
                  query->focus, (long long)query->page.limit);
    ARRAY_FOREACH (column, &query->by)
        buffer_printf(out, " by %s", column->title);
    ARRAY_FOREACH (condition, &query->where) {
        ARRAY_FOREACH (value, &condition->values)
            buffer_printf(out, " where %s=%s", condition->column.title, *value);
        ARRAY_FOREACH (part, &condition->parts)
            buffer_printf(out, " where %s~%s", condition->column.title, *part);
    }
}

/* A filter that is dropped would widen the report. */
static void require_filters_kept(const Pairs *parameters, const ReportQuery *query)
{
    size_t given = 0, kept = 0;
    ARRAY_FOREACH (parameter, parameters)
        given += text_equal(parameter->name, "where") && *parameter->value;
    ARRAY_FOREACH (condition, &query->where)
        kept += condition->searches ? 0 : condition->values.count + condition->parts.count;
    REQUIRE(kept == given);
    REQUIRE(text_empty(pairs_get(parameters, "to")) || query->to.moment);
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Pairs parameters = split_query(text, &arena);
    AUTO(report_query_done) ReportQuery query = {0};
    Error error;
    InvoiceQuery invoices;
    if (succeeded(parameters_parse_invoices(&parameters, "", &invoices, &error), &error))
        REQUIRE(text_empty(pairs_get(&parameters, "payer")) || invoices.payer);
    if (!succeeded(parameters_parse(&parameters, &query, &error), &error))
        return;
    REQUIRE(query.by.count >= 1 && query.by.count <= QUERY_COLUMN_LIMIT);
    REQUIRE(query.page.limit >= 0 && query.page.limit <= PAGE_LIMIT && query.page.offset >= 0);
    require_filters_kept(&parameters, &query);
    if (parameters.count == PARAMETER_LIMIT || query.page.offset > INT64_MAX / 4)
        return;

    AUTO(buffer_done) Buffer link = {0};
    parameters_next_page(&parameters, &query, &link);
    AUTO(array_done) Pairs followed = split_query(link.data + 1, &arena);
    AUTO(report_query_done) ReportQuery next = {0};
    REQUIRE(parameters_parse(&followed, &next, &error) == 0);
    AUTO(buffer_done) Buffer before = {0};
    AUTO(buffer_done) Buffer after = {0};
    describe(&query, &before);
    describe(&next, &after);
    REQUIRE(same_bytes(&before, &after) && next.page.offset == query.page.offset + query.page.limit);
}
