#include <stdio.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/settings_flags.h"
#include "finance/focus/export.h"
#include "report/report.h"

static void warn_if_unknown(const Column *column, const Incomplete *seen)
{
    if (column->kind == COLUMN_DIMENSION && !map_has(&seen->dimensions, column_key(column)))
        (void)fprintf(stderr, "warning: no hour in the range has the dimension \"%s\"\n", column_key(column));
}

/* Columns that can only be empty. */
static void warn_of_blanks(const ReportQuery *query, const Incomplete *seen)
{
    ARRAY_FOREACH (column, &query->by)
        warn_if_unknown(column, seen);
    ARRAY_FOREACH (condition, &query->where)
        warn_if_unknown(&condition->column, seen);
    if (query->efficiency && !seen->efficiency)
        (void)fputs("warning: no hour in the range was billed with efficiency: true in its price\n", stderr);
}

static int print_report(const char *location, const ReportQuery *query, Error *error)
{
    AUTO(ledger_closep) Ledger *ledger = ledger_open(location, LEDGER_READ, error);
    AUTO(incomplete_done) Incomplete incomplete = {0};
    AUTO(map_done) Map currencies = {0};
    if (!ledger ||
        (query->focus ? focus_export(ledger, query, STANDARD_OUTPUT, clock_now(), &incomplete, &currencies, error)
                      : report_write(ledger, query, STANDARD_OUTPUT, clock_now(), &incomplete, error)) < 0)
        return -1;
    warn_of_blanks(query, &incomplete);
    MAP_FOREACH (currency, &currencies)
        (void)fprintf(stderr, "warning: %s is not an ISO 4217 currency, which FOCUS requires\n", currency->key);
    if (incomplete.dropped && report_query_needs_lines(query)) {
        AUTO(buffer_done) Buffer warning = {0};
        incomplete_describe_dropped(&incomplete, &warning);
        (void)fprintf(stderr, "warning: %s\n", warning.data);
    }
    if (incomplete.hours.count) {
        AUTO(buffer_done) Buffer warning = {0};
        incomplete_describe(&incomplete, &warning);
        incomplete_explain(&incomplete, &warning);
        (void)fprintf(stderr, "warning: %s\n", warning.data);
    }
    return 0;
}

int report_main(int argc, char **argv)
{
    const char *location, *limit = NULL;
    ReportWords words = {.flags = true};
    const Command command = {
        "report",
        "Prints what was billed. It is safe while the operator runs, and warns of hours that are incomplete.\n\n"
        "Columns: month, day, hour, model, cluster, project, namespace, item, method, name, price, pod, node, device,\n"
        "workload, label:KEY, dim:NAME.\n"
        "Days, months and bare dates are in each model's time zone.",
        "report --ledger ledger.db --month 2026-12 --where project=vision --by namespace,label:modelName",
        .flags = {FLAGS(
            ledger_flag(&location), {"month", "YYYY-MM", "One month", .text = &words.month},
            {"from", "TIME", "The first hour: a date, or RFC 3339", .text = &words.from},
            {"to", "TIME", "The end, which is not included", .text = &words.to},
            {"where", "COLUMN=VALUE",
             "Only these charges, or with COLUMN~TEXT those that contain it; those of one column are alternatives",
             .list = &words.where},
            {"search", "TEXT", "Only charges whose name, pod or workload contains it", .text = &words.search},
            {"sort", "COLUMN", "Order the rows by it; --sort=-amount puts the dearest first", .text = &words.sort},
            {"limit", "COUNT", "Only the first so many rows", .text = &limit},
            {"by", "COLUMNS", "What to sum by", "month,project,namespace,item,method", .text = &words.by},
            {"lines", NULL, "Explain each charge, instead of summing", .toggle = &words.lines},
            {"efficiency", NULL, "Add what was really used, and what the rest cost", .toggle = &words.efficiency},
            {"revisions", NULL, "Show every result that each hour has had", .toggle = &words.revisions},
            {"output", "FORMAT", "table, csv, json or focus", "table", 'o', .text = &words.format},
            issuer_flag(&words.issuer))},
        .inherits = true,
    };
    AUTO(arena_done) Arena arena = {0};
    int status;
    if (!flags_parse(&command, argc, argv, &arena, &status))
        return status;

    Error error;
    AUTO(report_query_done) ReportQuery query = {0};
    if (report_query_parse(&words, &query, &error) < 0 || report_check_order(&query, "--sort", &error) < 0 ||
        count_parse("--limit", limit, 1, INT32_MAX, &query.page.limit, &error) < 0)
        return usage_failure(&command, &error);
    return print_report(location, &query, &error) < 0 ? command_failure(&error) : EXIT_SUCCESS;
}
