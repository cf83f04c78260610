/* One charge as reports and Bills see it, and its value in each column. Pure. */
#pragma once

#include "base/timestamp.h"
#include "ledger/lines.h"
#include "report/query.h"

/* JSON objects as Pairs, by their text. */
typedef struct {
    Arena arena;
    Map by_text;
} ParsedObjects;

/* Accounts' labels and dimensions, parsed once for all the facts that have them. The zero value is empty. */
typedef struct {
    ParsedObjects labels, dimensions;
} ParsedAccounts;

void parsed_accounts_done(ParsedAccounts *parsed);

/* A subtotal, or one line of it, with all that is known about it. Everything is borrowed. */
typedef struct {
    const Hour *hour;
    const Terms *terms;
    MeterType type;
    Date date; /* of the hour, in its model's zone */
    TimeText hour_text, day_text, month_text;
    bool foreign;  /* the hour is not of the scope's cluster */
    bool narrowed; /* the query or its scope selects only some of the hour's lines */
    const Subtotal *subtotal;
    DecimalText price_text;
    const StoredLine *line; /* NULL for a whole subtotal */
    ParsedAccounts *parsed;
} Fact;

/* The hour's part of a fact, which is all that comes before `subtotal`. */
Fact fact_of_hour(const Hour *hour, const Terms *terms, MeterType type, ParsedAccounts *parsed);

const Pairs *fact_dimensions(const Fact *fact);
const char *fact_value(Fact *fact, const Column *column);
/* Tests the query's conditions on the columns from `first` to `last`. A search sees only the name. */
bool fact_passes(Fact *fact, const ReportQuery *query, ColumnKind first, ColumnKind last);
const Totals *fact_totals(const Fact *fact);
int fact_efficiency(const Fact *fact, Efficiency *efficiency, Error *error);

/* The cells of the columns that --efficiency adds. They are empty without a reading. */
typedef struct {
    DecimalText used, ratio, wasted;
} EfficiencyText;

EfficiencyText efficiency_format(const Efficiency *efficiency);
void headings_add_efficiency(Headings *headings);
/* Appends what its override matched, if it has one: " modelName=A100, namespace=lab". The rest of the override's lists
 * is left out, as it may name other tenants. */
void fact_describe_match(Fact *fact, Buffer *out);
