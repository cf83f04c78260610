/* Writes rows of text as a table, CSV or JSON, in flat memory. Whatever a cell holds stays text. */
#pragma once

#include "base/error.h"
#include "report/table.h"

typedef enum { SHEET_TABLE, SHEET_CSV, SHEET_JSON } SheetFormat;

/* Where the text goes. */
typedef struct {
    int (*write)(void *context, const char *bytes, size_t length, Error *error);
    void *context;
    bool *more; /* optional; set if rows follow the page */
} Sink;

/* Which rows are written. The zero value is all. */
typedef struct {
    int64_t offset, limit;
} Page;

extern const Sink STANDARD_OUTPUT;

typedef struct Sheet Sheet;

/* The headings must outlive the sheet. */
Sheet *sheet_new(SheetFormat format, const Headings *headings, Sink sink);
void sheet_set_page(Sheet *sheet, Page page);
/* If the next `count` rows all come before the page, passes over them and returns true. */
bool sheet_skip(Sheet *sheet, int64_t count);
/* Has a row after the page been offered? Then no more need be. */
bool sheet_full(const Sheet *sheet);
/* A cell for each heading. */
int sheet_add(Sheet *sheet, const char *const cells[], Error *error);
/* Without this the output is cut off, as it should be after an error. */
int sheet_finish(Sheet *sheet, Error *error);
void sheet_freep(Sheet **pointer);
