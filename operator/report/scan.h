/* Walks the part of the ledger that a query selects, in order of time and in flat memory. */
#pragma once

#include "report/fact.h"
#include "report/incomplete.h"

typedef struct {
    const ReportQuery *query;
    int64_t now;
    bool lines;          /* visit lines, where subtotals would do; on_hour may change it */
    bool attributes;     /* read theirs */
    bool whole_results;  /* a result that is selected whole may come as one subtotal of no account */
    bool any_dimensions; /* conditions on dimensions are left to on_fact */
    Sheet *sheet;        /* optional; the scan ends once it is full */
    bool row_per_line;   /* lines that cannot be on the sheet's page are then only counted */
    /* Optional. Gives the hour that is read in place of a stored one, or NULL to leave it out. */
    const Hour *(*substitute)(void *context, const Hour *hour);
    /* Optional. For each selected hour, with or without a result; only the hour's part of `fact` is set. */
    int (*on_hour)(void *context, Fact *fact, Error *error);
    /* Optional. After all else, for each selected hour that lacks a method which could not be billed. */
    int (*on_omitted)(void *context, Fact *fact, Error *error);
    /* Optional; without it no subtotal is read. */
    int (*on_fact)(void *context, Fact *fact, Error *error);
    /* Optional. After the facts of each result, even one that has none; only the hour's part of `fact` is set. */
    int (*on_result)(void *context, Fact *fact, Error *error);
    void *context;
    Incomplete *incomplete; /* optional; appended to */
} Scan;

/* Makes the scan's sheet, in the query's format and with its page and order. NULL if it has no such column. */
Sheet *scan_open_sheet(Scan *scan, const Headings *headings, Sink sink, Error *error);
/* In a transaction of its own, so it sees one moment of a ledger that is being written. */
int report_scan(Ledger *ledger, const Scan *scan, Error *error);
