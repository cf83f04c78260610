#include <stdio.h>

#include "cli/commands.h"
#include "cli/settings_flags.h"
#include "finance/print/print.h"

static int print_invoices(const char *location, const InvoiceQuery *query, Error *error)
{
    AUTO(ledger_closep) Ledger *ledger = ledger_open(location, LEDGER_READ, error);
    size_t count;
    if (!ledger || invoices_print(ledger, query, STANDARD_OUTPUT, &count, error) < 0)
        return -1;
    if (!count)
        (void)fputs(query->month || query->payer || query->model
                        ? "warning: no invoice has that month, payer and model; leave those out to see all\n"
                        : "warning: there are no invoices; a CostModel has them once it has spec.invoicing\n",
                    stderr);
    return 0;
}

int invoice_main(int argc, char **argv)
{
    const char *location;
    InvoiceWords words = {0};
    const Command command = {
        "invoice",
        "Prints invoices, issued ones and drafts. It is safe while the operator runs.",
        "invoice --ledger ledger.db --month 2026-11 --payer vision -o html > vision.html",
        .flags = {FLAGS(ledger_flag(&location), {"month", "YYYY-MM", "One month", .text = &words.month},
                        {"payer", "NAME", "One payer", .text = &words.payer},
                        {"model", "NAME", "One CostModel", .text = &words.model},
                        {"output", "FORMAT", "table, csv, json or html", "table", 'o', .text = &words.format},
                        {"language", "CODE", "Of the HTML: en or zh", "en", .text = &words.language},
                        issuer_flag(&words.issuer))},
        .inherits = true,
    };
    AUTO(arena_done) Arena arena = {0};
    int status;
    if (!flags_parse(&command, argc, argv, &arena, &status))
        return status;

    Error error;
    InvoiceQuery query;
    if (invoice_query_parse(&words, &query, &error) < 0)
        return usage_failure(&command, &error);
    return print_invoices(location, &query, &error) < 0 ? command_failure(&error) : EXIT_SUCCESS;
}
