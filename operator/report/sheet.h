/* Writes rows of text as a table, CSV or JSON, in flat memory unless it sorts them. Whatever a cell holds stays text.
 */
#pragma once

#include "base/error.h"
#include "report/ranking.h"
#include "report/table.h"

typedef enum { SHEET_TABLE, SHEET_CSV, SHEET_JSON } SheetFormat;

/* Where the text goes. */
typedef struct {
    int (*write)(void *context, const char *bytes, size_t length, Error *error);
    void *context;
    bool *more;     /* optional; set if rows follow the page */
    int64_t *total; /* optional; set to the number of rows on all pages */
} Sink;

/* Which rows are written. The zero value is all. */
typedef struct {
    int64_t offset, limit;
} Page;

/* The zero value is the order in which the rows come. */
typedef struct {
    const char *title; /* of a heading */
    bool descending;
} Order;

extern const Sink STANDARD_OUTPUT;

/* NULL if there is none of this title. */
const Heading *headings_find(const Headings *headings, const char *title, Error *error);

typedef struct Sheet Sheet;

/* The headings must outlive the sheet. */
Sheet *sheet_new(SheetFormat format, const Headings *headings, Sink sink);
void sheet_set_page(Sheet *sheet, Page page);
/* Rows are then held back, and sheet_add() fails with ERROR_TOO_LARGE past `most` of them. Fails with ERROR_INVALID
 * if no heading has the title. Call it after sheet_set_page(). */
int sheet_set_order(Sheet *sheet, Order order, size_t most, Error *error);
/* NULL without an order. */
const Ranking *sheet_ranking(const Sheet *sheet);
/* Is it known that none of the next `count` rows is on the page, whatever they hold? */
bool sheet_lacks_room(const Sheet *sheet, int64_t count);
/* Counts rows that are not on the page. */
void sheet_pass(Sheet *sheet, int64_t count);
/* Has a row after the page been offered, and is there no total to count? Then no more need be. */
bool sheet_full(const Sheet *sheet);
/* Writes the rows that are held back. Any that are added afterwards follow them. */
int sheet_end_order(Sheet *sheet, Error *error);
/* A cell for each heading. */
int sheet_add(Sheet *sheet, const char *const cells[], Error *error);
/* Without this the output is cut off, as it should be after an error. */
int sheet_finish(Sheet *sheet, Error *error);
void sheet_freep(Sheet **pointer);
