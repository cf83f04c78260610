/* A report's query from a URL's parameters. Pure. */
#pragma once

#include "base/pairs.h"
#include "finance/print/print.h"
#include "report/query.h"

enum {
    PAGE_LIMIT = 10000,   /* rows */
    PARAMETER_LIMIT = 64, /* of one request */
    GROUP_LIMIT = 250000, /* rows of one period that are summed at once */
};

/* Call report_query_done() whether or not it succeeds. */
int parameters_parse(const Pairs *parameters, ReportQuery *query, Error *error);
/* Appends the query string of the page that follows this one. */
void parameters_next_page(const Pairs *parameters, const ReportQuery *query, Buffer *out);
/* For a route that takes none. */
int parameters_parse_none(const Pairs *parameters, Error *error);
/* Those of /whoami, which has always ignored any other. */
int parameters_parse_whoami(const Pairs *parameters, bool *rights, Error *error);
/* Those of /invoices. The query refers to the arguments. */
int parameters_parse_invoices(const Pairs *parameters, const char *issuer, InvoiceQuery *query, Error *error);
