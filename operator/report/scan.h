/* Walks the part of the ledger that a query selects, in order of time and in flat memory. */
#pragma once

#include "base/timestamp.h"
#include "ledger/lines.h"
#include "report/incomplete.h"
#include "report/query.h"

/* A subtotal, or one line of it, with all that is known about it. Everything is borrowed. */
typedef struct {
    const Hour *hour;
    const Terms *terms;
    MeterType type;
    Date date; /* of the hour, in its model's zone */
    TimeText hour_text, day_text, month_text;
    const Subtotal *subtotal;
    DecimalText price_text;
    const StoredLine *line; /* NULL for a whole subtotal */
    cJSON *labels;          /* parsed on first use */
} Fact;

const char *fact_label(Fact *fact, const char *name);
const char *fact_value(Fact *fact, const Column *column);
const Totals *fact_totals(const Fact *fact);
/* Appends what its override matched, if it has one: " modelName=A100, namespace=lab". The rest of the override's lists
 * is left out, as it may name other tenants. */
void fact_describe_match(Fact *fact, Buffer *out);

typedef struct {
    const ReportQuery *query;
    int64_t now;
    bool lines;        /* visit lines, where subtotals would do */
    Sheet *sheet;      /* optional; the scan ends once it is full */
    bool row_per_line; /* the lines before the sheet's page are then passed over unread */
    /* Optional. For each selected hour, with or without a result; only the hour's part of `fact` is set. */
    int (*on_hour)(void *context, Fact *fact, Error *error);
    /* Optional; without it no subtotal is read. */
    int (*on_fact)(void *context, Fact *fact, Error *error);
    /* Optional. After the facts of each result, even one that has none; only the hour's part of `fact` is set. */
    int (*on_result)(void *context, Fact *fact, Error *error);
    void *context;
    Incomplete *incomplete; /* optional; appended to */
} Scan;

/* In a transaction of its own, so it sees one moment of a ledger that is being written. */
int report_scan(Ledger *ledger, const Scan *scan, Error *error);
