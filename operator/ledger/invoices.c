#include "ledger/invoices.h"

#include "base/map.h"
#include "ledger/accounts.h"
#include "ledger/private.h"

#define MONTH(month) TEXT(((TimeText[]){month_format(month)})->text)
#define KEY_OF(period) TEXT((period)->series), MONTH((period)->month)

Periods ledger_periods(Ledger *ledger, Arena *arena)
{
    static const char sql[] = "SELECT series, month, model, meter, currency, time_zone, first_draft, closed, sequence,"
                              " last_revision, last_number, fingerprint FROM periods ORDER BY month, series";
    Periods periods = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, NULL);
    while (rows_next(&rows)) {
        Period *period = ARRAY_PUSH(&periods);
        period->series = rows_copy(&rows, arena);
        period->month = month_parse(rows_text(&rows));
        period->model = rows_copy(&rows, arena);
        period->biller = rows_copy(&rows, arena);
        period->currency = rows_copy(&rows, arena);
        period->time_zone = rows_copy(&rows, arena);
        period->first_draft = rows_integer(&rows);
        period->closed = rows_integer(&rows);
        period->sequence = rows_integer(&rows);
        period->last_revision = rows_integer(&rows);
        period->last_number = rows_integer(&rows);
        period->fingerprint = rows_copy(&rows, arena);
    }
    return periods;
}

static const char *first_text(Ledger *ledger, const char *sql, const Value *arguments, Arena *arena)
{
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    return rows_next(&rows) ? rows_copy(&rows, arena) : "";
}

const char *ledger_period_deal(Ledger *ledger, const Period *period, Arena *arena)
{
    return first_text(ledger, "SELECT deal FROM periods WHERE series = ? AND month = ?", ARGUMENTS(KEY_OF(period)),
                      arena);
}

const char *ledger_inherited_series(Ledger *ledger, const char *model, Arena *arena)
{
    return first_text(ledger,
                      "SELECT i.series FROM invoiced_results i JOIN hours h"
                      " ON (h.start, h.cluster, h.item_key) = (i.start, i.cluster, i.item_key)"
                      " WHERE h.heir = ? ORDER BY i.start DESC, i.series LIMIT 1",
                      ARGUMENTS(TEXT(model)), arena);
}

Strings ledger_predecessors(Ledger *ledger, const char *model, Arena *arena)
{
    Strings models = {0};
    const Value *arguments = ARGUMENTS(TEXT(model));
    AUTO(rows_done)
    Rows rows =
        database_query(&ledger->database, "SELECT DISTINCT model FROM hours WHERE heir <> '' AND heir = ?", arguments);
    while (rows_next(&rows))
        *ARRAY_PUSH(&models) = rows_copy(&rows, arena);
    return models;
}

int64_t ledger_first_owned(Ledger *ledger, const char *model)
{
    return database_integer(&ledger->database,
                            "SELECT MIN(start) FROM hours WHERE heir = ? OR (heir = '' AND model = ?)",
                            ARGUMENTS(TEXT(model), TEXT(model)));
}

void ledger_visit_invoices(Ledger *ledger, const Period *period, const char *payer, bool bodies,
                           void (*visit)(void *context, const StoredInvoice *), void *context)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_printf(&sql, "SELECT payer, number, digest%s FROM invoices WHERE series = ? AND month = ?%s",
                  bodies ? ", body" : "", payer ? " AND payer = ?" : " ORDER BY payer");
    const Value *arguments = ARGUMENTS(KEY_OF(period), payer ? TEXT(payer) : (Value){0});
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql.data, arguments);
    while (rows_next(&rows)) {
        StoredInvoice invoice = {period->series, rows_text(&rows), .month = period->month};
        invoice.number = rows_integer(&rows);
        invoice.digest = rows_text(&rows);
        invoice.body = bodies ? rows_text(&rows) : NULL;
        visit(context, &invoice);
    }
}

InvoicedResults ledger_invoiced_results(Ledger *ledger, const Period *period, bool others, Arena *arena)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_printf(&sql,
                  "SELECT start, cluster, item_key, revision, item, method, unit FROM invoiced_results"
                  " WHERE start >= ? AND start < ? AND series %s ? ORDER BY start, cluster, item_key",
                  others ? "<>" : "=");
    const Value *arguments =
        ARGUMENTS(INTEGER(month_first_hour(period->time_zone, period->month)),
                  INTEGER(month_first_hour(period->time_zone, period->month + 1)), TEXT(period->series));
    InvoicedResults results = {0};
    AUTO(map_done) Map texts = {0};
    AUTO(rows_done) Rows rows = database_stream(&ledger->database, sql.data, arguments);
    while (rows_next(&rows)) {
        InvoicedResult *result = ARRAY_PUSH(&results);
        result->id.start = rows_integer(&rows);
        result->id.cluster = map_intern(&texts, rows_text(&rows), arena);
        result->id.key = map_intern(&texts, rows_text(&rows), arena);
        result->revision = rows_integer(&rows);
        result->item = map_intern(&texts, rows_text(&rows), arena);
        result->method = map_intern(&texts, rows_text(&rows), arena);
        result->unit = map_intern(&texts, rows_text(&rows), arena);
    }
    return results;
}

static bool is_closed(Ledger *ledger, const Period *period)
{
    return database_integer(&ledger->database, "SELECT closed FROM periods WHERE series = ? AND month = ?",
                            ARGUMENTS(KEY_OF(period)));
}

static void delete_period(Ledger *ledger, const Period *period)
{
    database_execute(&ledger->database, "DELETE FROM invoices WHERE series = ? AND month = ?",
                     ARGUMENTS(KEY_OF(period)));
    database_execute(&ledger->database, "DELETE FROM periods WHERE series = ? AND month = ?",
                     ARGUMENTS(KEY_OF(period)));
}

void ledger_drop_period(Ledger *ledger, const Period *period)
{
    if (!is_closed(ledger, period))
        delete_period(ledger, period);
}

static int64_t advance_sequence(Database *database, const char *biller)
{
    database_execute(database, "UPDATE meters SET sequence = sequence + 1, commits = commits + 1 WHERE name = ?",
                     ARGUMENTS(TEXT(biller)));
    return database_integer(database, "SELECT sequence FROM meters WHERE name = ?", ARGUMENTS(TEXT(biller)));
}

static void insert_results(Database *database, const Period *period, const InvoicedResults *results)
{
    AUTO(batch_done) Batch batch = {.database = database, .table = "invoiced_results"};
    ARRAY_FOREACH (result, results)
        batch_add(&batch, ARGUMENTS(INTEGER(result->id.start), TEXT(result->id.cluster), TEXT(result->id.key),
                                    INTEGER(result->revision), TEXT(result->item), TEXT(result->method),
                                    TEXT(result->unit), KEY_OF(period)));
}

void ledger_save_period(Ledger *ledger, const Period *period, const char *deal, const StoredInvoices *invoices,
                        const InvoicedResults *results)
{
    Database *database = &ledger->database;
    if (is_closed(ledger, period))
        ledger_abort(ledger, &(Error){ERROR_CONFLICT, .message = "another operator has just closed the month"});
    delete_period(ledger, period);
    const int64_t sequence = period->closed ? advance_sequence(database, period->biller) : 0;
    database_execute(database, "INSERT INTO periods VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     ARGUMENTS(KEY_OF(period), TEXT(period->model), TEXT(period->biller), TEXT(period->currency),
                               TEXT(period->time_zone), INTEGER(period->first_draft), INTEGER(period->closed),
                               INTEGER(sequence), INTEGER(period->last_revision), INTEGER(period->last_number),
                               TEXT(period->fingerprint), TEXT(deal)));
    if (period->closed)
        insert_results(database, period, results);
    AUTO(batch_done) Batch batch = {.database = database, .table = "invoices"};
    ARRAY_FOREACH (invoice, invoices)
        batch_add(&batch, ARGUMENTS(KEY_OF(period), TEXT(invoice->payer), INTEGER(invoice->number),
                                    TEXT(invoice->digest), TEXT(invoice->body)));
}

LedgerNews ledger_news(Ledger *ledger, const char *model)
{
    LedgerNews news = {.last_revision = ledger_last_revision(ledger)};
    news.inherited = database_integer(&ledger->database, "SELECT COUNT(*) FROM hours WHERE heir <> '' AND heir = ?",
                                      ARGUMENTS(TEXT(model)));
    return news;
}

/* The sum keeps the database from walking an index by start through all of history. */
int64_t ledger_first_revised(Ledger *ledger, int64_t revision)
{
    return database_integer(&ledger->database, "SELECT MIN(start + 0) FROM revisions WHERE id > ?",
                            ARGUMENTS(INTEGER(revision)));
}
