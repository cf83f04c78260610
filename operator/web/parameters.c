#include "web/parameters.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "report/report.h"

static int parse_switch(const char *name, const char *text, bool *on, Error *error)
{
    *on = text && !text_equal(text, "false");
    if (*on && *text && !text_equal(text, "true"))
        return error_set(error, ERROR_INVALID, "%s must be true or false", name);
    return 0;
}

/* A misspelt or repeated filter must not pass for a wider report. */
static int check_names(const Pairs *parameters, const char *const names[], size_t count, const char *advice,
                       Error *error)
{
    if (parameters->count > PARAMETER_LIMIT)
        return error_set(error, ERROR_INVALID, "more than %d parameters", PARAMETER_LIMIT);
    ARRAY_FOREACH (parameter, parameters) {
        if (text_index(parameter->name, names, count) < 0)
            return error_set(error, ERROR_INVALID, "there is no parameter \"%.60s\"; %s", parameter->name, advice);
        if (!text_is_utf8(parameter->value))
            return error_set(error, ERROR_INVALID, "%s is not UTF-8", parameter->name);
        if (!text_equal(parameter->name, "where") && pairs_get(parameters, parameter->name) != parameter->value)
            return error_set(error, ERROR_INVALID, "%s is given twice", parameter->name);
    }
    return 0;
}

int parameters_parse(const Pairs *parameters, ReportQuery *query, Error *error)
{
    static const char *const names[] = {"month",     "from",       "to",    "by",     "where",  "format", "lines",
                                        "revisions", "efficiency", "limit", "offset", "search", "sort"};
    AUTO(array_done) Strings where = {0};
    ARRAY_FOREACH (parameter, parameters)
        if (text_equal(parameter->name, "where") && *parameter->value)
            *ARRAY_PUSH(&where) = parameter->value;
    ReportWords words = {.month = pairs_get(parameters, "month"),
                         .from = pairs_get(parameters, "from"),
                         .to = pairs_get(parameters, "to"),
                         .by = pairs_get(parameters, "by"),
                         .format = text_or(pairs_get(parameters, "format"), "json"),
                         .search = pairs_get(parameters, "search"),
                         .sort = pairs_get(parameters, "sort"),
                         .where = where};
    if (check_names(parameters, names, COUNT_OF(names), "to filter, use where=COLUMN=VALUE", error) < 0 ||
        parse_switch("lines", pairs_get(parameters, "lines"), &words.lines, error) < 0 ||
        parse_switch("revisions", pairs_get(parameters, "revisions"), &words.revisions, error) < 0 ||
        parse_switch("efficiency", pairs_get(parameters, "efficiency"), &words.efficiency, error) < 0 ||
        report_query_parse(&words, query, error) < 0 || report_check_order(query, "sort", error) < 0 ||
        count_parse("limit", pairs_get(parameters, "limit"), 1, PAGE_LIMIT, &query->page.limit, error) < 0)
        return -1;
    query->group_limit = GROUP_LIMIT;
    return count_parse("offset", pairs_get(parameters, "offset"), 0, INT64_MAX / 2, &query->page.offset, error);
}

int parameters_parse_none(const Pairs *parameters, Error *error)
{
    return check_names(parameters, NULL, 0, "this path takes none", error);
}

int parameters_parse_whoami(const Pairs *parameters, bool *rights, Error *error)
{
    return parse_switch("rights", text_or(pairs_get(parameters, "rights"), "true"), rights, error);
}

int parameters_parse_invoices(const Pairs *parameters, const char *issuer, InvoiceQuery *query, Error *error)
{
    static const char *const names[] = {"month", "model", "payer", "format", "language"};
    const InvoiceWords words = {pairs_get(parameters, "month"),    pairs_get(parameters, "model"),
                                pairs_get(parameters, "payer"),    text_or(pairs_get(parameters, "format"), "json"),
                                pairs_get(parameters, "language"), issuer};
    static const char advice[] = "there are month, model, payer, format and language";
    if (check_names(parameters, names, COUNT_OF(names), advice, error) < 0)
        return -1;
    return invoice_query_parse(&words, query, error);
}

void parameters_next_page(const Pairs *parameters, const ReportQuery *query, Buffer *out)
{
    buffer_printf(out, "?offset=%" PRId64, query->page.offset + query->page.limit);
    ARRAY_FOREACH (parameter, parameters) {
        if (text_equal(parameter->name, "offset"))
            continue;
        buffer_printf(out, "&%s=", parameter->name);
        buffer_add_escaped(out, parameter->value);
    }
}
