/* One charge as reports and Bills see it, and its value in each column. Pure. */
#pragma once

#include "base/timestamp.h"
#include "ledger/lines.h"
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

/* The hour's part of a fact, which is all that comes before `subtotal`. */
Fact fact_of_hour(const Hour *hour, const Terms *terms, MeterType type);

const char *fact_label(Fact *fact, const char *name);
const char *fact_value(Fact *fact, const Column *column);
const Totals *fact_totals(const Fact *fact);
/* Appends what its override matched, if it has one: " modelName=A100, namespace=lab". The rest of the override's lists
 * is left out, as it may name other tenants. */
void fact_describe_match(Fact *fact, Buffer *out);
