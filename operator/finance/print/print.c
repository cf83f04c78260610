#include "finance/print/print.h"

#include "base/text.h"
#include "finance/print/audience.h"
#include "report/query.h"

int invoice_query_parse(const InvoiceWords *words, InvoiceQuery *query, Error *error)
{
    static const char *const formats[] = {"table", "csv", "json", "html"}, *const languages[] = {"en", "zh"};
    int format = text_index(words->format, formats, COUNT_OF(formats));
    int language = text_index(text_or(words->language, "en"), languages, COUNT_OF(languages));
    *query = (InvoiceQuery){month_parse(text_or(words->month, "")),
                            text_or(words->model, NULL),
                            text_or(words->payer, NULL),
                            (InvoicesFormat)format,
                            (Language)language,
                            .issuer = text_or(words->issuer, DEFAULT_ISSUER)};
    if (format < 0)
        return error_set(error, ERROR_INVALID, "there is no format \"%.60s\"; there are table, csv, json and html",
                         words->format);
    if (language < 0)
        return error_set(error, ERROR_INVALID, "there is no language \"%.60s\"; there are en and zh", words->language);
    if (!text_empty(words->month) && query->month == NO_MONTH)
        return error_set(error, ERROR_INVALID, "\"%.60s\" is not a month such as 2026-12", words->month);
    if (!text_is_utf8(query->issuer) || !text_is_utf8(text_or(query->payer, "")))
        return error_set(error, ERROR_INVALID, "the issuer or the payer is not UTF-8");
    return 0;
}

static bool selects(const InvoiceQuery *query, const Period *period)
{
    return (!query->month || period->month == query->month) &&
           (!query->model || text_equal(period->model, query->model) || text_equal(period->series, query->model));
}

typedef struct {
    Audience *audience;
    const Period *period;
    Map *names;
} Naming;

static void on_payer(void *context, const StoredInvoice *stored)
{
    const Naming *naming = context;
    audience_add_names(naming->audience, naming->period, stored->payer, naming->names);
}

int invoice_query_names(Ledger *ledger, const InvoiceQuery *query, Map *names, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    ledger_begin(ledger, LEDGER_READ);
    AUTO(array_done) Periods periods = ledger_periods(ledger, &arena);
    AUTO(audience_done) Audience audience = {ledger, .periods = &periods};
    ARRAY_FOREACH (period, &periods)
        if (selects(query, period))
            ledger_visit_invoices(ledger, period, query->payer, false, on_payer, &(Naming){&audience, period, names});
    return ledger_end(ledger, error);
}

static Heading CSV_HEADINGS[] = {
    {"model", false},    {"month", false},          {"payer", false},    {"phase", false},   {"number", false},
    {"issuedAt", false}, {"incompleteHours", true}, {"type", false},     {"name", false},    {"item", false},
    {"method", false},   {"forMonth", false},       {"quantity", true},  {"unit", false},    {"price", true},
    {"amount", true},    {"currency", false},       {"contract", false}, {"formula", false}, {"reason", false},
};
static Heading TABLE_HEADINGS[] = {{"type", false},   {"name", false},    {"item", false},
                                   {"method", false}, {"quantity", true}, {"unit", false},
                                   {"price", true},   {"amount", true},   {"explanation", false}};

typedef struct {
    const InvoiceQuery *query;
    Ledger *ledger;
    Sink sink;
    Sheet *csv;
    Buffer text;
    size_t count;
    Audience audience;
    const Period *period;
} Printer;

static void printer_done(Printer *printer)
{
    sheet_freep(&printer->csv);
    buffer_done(&printer->text);
    audience_done(&printer->audience);
}

static int flush(Printer *printer, Error *error)
{
    int result = printer->text.length
                     ? printer->sink.write(printer->sink.context, printer->text.data, printer->text.length, error)
                     : 0;
    buffer_truncate(&printer->text, 0);
    return result;
}

static int add_csv(Printer *printer, const Invoice *invoice, Error *error)
{
    const TimeText month = month_format(invoice->month), issued = timestamp_format(invoice->issued);
    const DecimalText incomplete = decimal_format(decimal_from_integer(invoice->incomplete_hours));
    /* An invoice without lines has a row too, or its number would seem to be missing. */
    static const InvoiceLine blank = {.name = "", "", "", "", "", "", .contract = "", "", ""};
    for (size_t i = 0; i == 0 || i < invoice->lines.count; i++) {
        const InvoiceLine *line = invoice->lines.count ? &invoice->lines.items[i] : &blank;
        const TimeText for_month = month_format(line->month);
        const DecimalText amount = invoice_format(invoice, line->amount);
        const char *row[COUNT_OF(CSV_HEADINGS)] = {invoice->model,    month.text,
                                                   invoice->payer,    invoice->issued ? "Issued" : "Draft",
                                                   invoice->number,   invoice->issued ? issued.text : "",
                                                   incomplete.text,   line == &blank ? "" : LINE_TYPE_NAMES[line->type],
                                                   line->name,        line->item,
                                                   line->method,      line->month ? for_month.text : "",
                                                   line->quantity,    line->unit,
                                                   line->price,       amount.text,
                                                   invoice->currency, line->contract,
                                                   line->formula,     line->reason};
        if (sheet_add(printer->csv, row, error) < 0)
            return -1;
    }
    return 0;
}

/* Users' text goes through a table, which keeps it from steering the terminal. */
static void add_table_heading(const Invoice *invoice, Buffer *out)
{
    static Heading names[] = {{"invoice", false}, {"month", false},           {"payer", false},
                              {"model", false},   {"incomplete hours", true}, {"message", false}};
    const Headings headings = {.items = names, .count = COUNT_OF(names) - !*invoice->message};
    AUTO(table_done) Table table = {.headings = &headings};
    const TimeText month = month_format(invoice->month);
    const DecimalText incomplete = decimal_format(decimal_from_integer(invoice->incomplete_hours));
    table_add(&table,
              (const char *[]){text_or(invoice->number, "Draft"), month.text, invoice->payer, invoice->model,
                               incomplete.text, invoice->message},
              out);
    table_print(&table, out);
}

static int add_table(Printer *printer, const Invoice *invoice, Error *error)
{
    Buffer *out = &printer->text;
    Decimal total;
    if (invoice_sum(invoice, LINE_CREDIT, &total, error) < 0)
        return -1;
    buffer_add(out, printer->count ? "\n\n" : "");
    add_table_heading(invoice, out);
    buffer_add_char(out, '\n');

    const Headings headings = {.items = TABLE_HEADINGS, .count = COUNT_OF(TABLE_HEADINGS)};
    AUTO(table_done) Table table = {.headings = &headings};
    ARRAY_FOREACH (line, &invoice->lines) {
        AUTO(buffer_done) Buffer explanation = {0};
        const TimeText month = month_format(line->month);
        const char *const parts[] = {line->month ? month.text : "", line->formula, line->reason};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            buffer_printf(&explanation, "%s%s", explanation.length && *parts[i] ? "; " : "", parts[i]);
        const DecimalText amount = invoice_format(invoice, line->amount);
        table_add(&table,
                  (const char *[]){LINE_TYPE_NAMES[line->type], line->name, line->item, line->method, line->quantity,
                                   line->unit, line->price, amount.text, buffer_text(&explanation)},
                  out);
    }
    const DecimalText amount = invoice_format(invoice, total);
    table_add(&table, (const char *[]){"TOTAL", "", "", "", "", "", "", amount.text, invoice->currency}, out);
    table_print(&table, out);
    return 0;
}

static int add_json(Printer *printer, const Invoice *invoice, const char *body, Error *error)
{
    buffer_add(&printer->text, printer->count ? ",\n" : "\n");
    if (!printer->query->wholes) {
        buffer_add(&printer->text, body);
        return 0;
    }
    AUTO(json_freep) cJSON *redacted = invoice_encode(invoice, error);
    if (redacted)
        json_print(redacted, &printer->text);
    return redacted ? 0 : -1;
}

static int add_invoice(Printer *printer, const Invoice *invoice, const char *body, Error *error)
{
    const InvoiceQuery *query = printer->query;
    switch (query->format) {
    case INVOICES_TABLE:
        return add_table(printer, invoice, error);
    case INVOICES_CSV:
        return add_csv(printer, invoice, error);
    case INVOICES_JSON:
        return add_json(printer, invoice, body, error);
    case INVOICES_HTML:
        return page_add(invoice, query->issuer, query->language, &printer->text, error);
    }
    return 0;
}

static int print_invoice(Printer *printer, const StoredInvoice *stored, Error *error)
{
    const Map *wholes = printer->query->wholes;
    AUTO(arena_done) Arena arena = {0};
    AUTO(invoice_done) Invoice invoice = {0};
    if (invoice_decode(stored->body, &arena, &invoice, error) < 0)
        return -1;
    if (wholes && !audience_admits(&printer->audience, printer->period, &invoice, wholes))
        return 0;
    if (wholes)
        invoice_redact(&invoice);
    if (add_invoice(printer, &invoice, stored->body, error) < 0)
        return -1;
    printer->count++;
    return flush(printer, error);
}

static void on_invoice(void *context, const StoredInvoice *stored)
{
    Printer *printer = context;
    Error error;
    if (!ledger_failed(printer->ledger) && print_invoice(printer, stored, &error) < 0)
        ledger_abort(printer->ledger, &error);
}

int invoices_print(Ledger *ledger, const InvoiceQuery *query, Sink sink, size_t *count, Error *error)
{
    const Headings headings = {.items = CSV_HEADINGS, .count = COUNT_OF(CSV_HEADINGS)};
    AUTO(printer_done) Printer printer = {query, ledger, .sink = sink};
    AUTO(arena_done) Arena arena = {0};
    if (query->format == INVOICES_CSV)
        printer.csv = sheet_new(SHEET_CSV, &headings, sink);
    if (query->format == INVOICES_HTML)
        page_begin(query->language, &printer.text);
    buffer_add(&printer.text, query->format == INVOICES_JSON ? "[" : "");

    ledger_begin(ledger, LEDGER_READ);
    AUTO(array_done) Periods periods = ledger_periods(ledger, &arena);
    printer.audience = (Audience){ledger, .periods = &periods};
    ARRAY_FOREACH (period, &periods) {
        printer.period = period;
        if (selects(query, period))
            ledger_visit_invoices(ledger, period, query->payer, true, on_invoice, &printer);
    }
    if (ledger_end(ledger, error) < 0)
        return -1;

    *count = printer.count;
    if (query->format == INVOICES_HTML)
        page_end(&printer.text);
    buffer_add(&printer.text, query->format == INVOICES_JSON ? "\n]\n" : "");
    return printer.csv ? sheet_finish(printer.csv, error) : flush(&printer, error);
}
