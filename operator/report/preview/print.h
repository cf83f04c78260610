/* A comparison as a table, CSV, JSON or Markdown. The last two hold its models, hours and warnings too. */
#pragma once

#include "report/preview/comparison.h"
#include "report/sheet.h"

typedef enum { PREVIEW_TABLE, PREVIEW_CSV, PREVIEW_JSON, PREVIEW_MARKDOWN } PreviewFormat;

int preview_format_parse(const char *name, PreviewFormat *format, Error *error);
/* `invoices` is a second table, if it has rows. CSV holds one table: that one, unless there are models. */
int preview_print(const Comparison *comparison, const Comparison *invoices, PreviewFormat format, Sink sink,
                  Error *error);
