#include "ledger/final_bills.h"

#include "base/text.h"
#include "ledger/private.h"

Map ledger_final_bills(Ledger *ledger, const char *biller, const char *month)
{
    static const char sql[] = "SELECT bill, revision, digest FROM final_bills WHERE meter = ? AND month = ?";
    Map bills = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller), TEXT(month)));
    while (rows_next(&rows)) {
        FinalBill *bill = map_entry(&bills, rows_text(&rows))->value = xcalloc(1, sizeof *bill);
        bill->revision = rows_integer(&rows);
        text_copy(bill->digest.text, sizeof bill->digest.text, rows_text(&rows));
    }
    return bills;
}

void ledger_save_final_bill(Ledger *ledger, const char *biller, const char *month, const char *key,
                            const FinalBill *bill)
{
    database_execute(&ledger->database,
                     "INSERT INTO final_bills VALUES (?, ?, ?, ?, ?) ON CONFLICT (meter, month, bill)"
                     " DO UPDATE SET revision = excluded.revision, digest = excluded.digest",
                     ARGUMENTS(TEXT(biller), TEXT(month), TEXT(key), INTEGER(bill->revision), TEXT(bill->digest.text)));
}

const char *ledger_bill_month(Ledger *ledger, const char *biller, const char *month, Arena *arena)
{
    static const char sql[] = "SELECT body FROM bill_months WHERE meter = ? AND month = ?";
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller), TEXT(month)));
    return rows_next(&rows) ? rows_copy(&rows, arena) : "";
}

void ledger_save_bill_month(Ledger *ledger, const char *biller, const char *month, const char *body)
{
    database_execute(
        &ledger->database,
        "INSERT INTO bill_months VALUES (?, ?, ?) ON CONFLICT (meter, month) DO UPDATE SET body = excluded.body",
        ARGUMENTS(TEXT(biller), TEXT(month), TEXT(body)));
}
