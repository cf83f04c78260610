/* A client for Prometheus, and for Thanos, Mimir and VictoriaMetrics. Replies are read as a stream.
 *
 * A call succeeds only on a whole answer: an error, a warning of lost samples, a partial response or a cut-off reply
 * fails it, perhaps after some series were delivered. Of a reply, only Prometheus's own error or warning text goes into
 * an Error. */
#pragma once

#include "http/http.h"
#include "prom/series.h"

#define PROM_REPLY_LIMIT (INT64_C(2) << 30)

typedef struct {
    HttpClient *http;
    const char *url;      /* what comes before /api/v1 */
    const char *selector; /* matchers for every series selector of every query, as promql_restrict() takes them */
    Strings headers;
    Pairs query_params;
    HttpTls tls;
    int64_t timeout; /* seconds for one request */
} Prom;

/* The query is evaluated at first, first + step, ..., last. */
typedef struct {
    const char *query;
    int64_t first, last, step;
} PromRange;

/* A look at one moment, which may be the present. It is not for bills: a frontend that aligns queries moves it back a
 * little. */
static inline PromRange prom_moment(const char *query, int64_t moment)
{
    return (PromRange){query, moment, moment, .step = 0};
}

/* Borrows the series, and ends the query by returning -1. */
typedef int PromVisit(void *context, const PromSeries *series, Error *error);

/* Every delivered point is one of those asked for, in rising order. A range that is too large for the server is asked
 * for in pieces, so a series may be delivered several times, with different points. */
int prom_query_range(const Prom *prom, PromRange range, PromVisit *visit, void *context, Error *error);

/* How many series the selectors have together in the middle of the range, to choose a way of asking for them. It is 0
 * if the server does not say, so that the query itself shows why, and -1 only if the server is away. */
int64_t prom_count_series(const Prom *prom, const char *const *selectors, size_t count, PromRange range, Error *error);

/* Borrows one element of a reply's list, and ends the reading by returning -1. */
typedef int PromListVisit(void *context, const cJSON *element, Error *error);

/* Visits the label's values among the series of `range.query`, a bare selector, that the server has for the range. */
int prom_label_values(const Prom *prom, PromRange range, const char *label, PromListVisit *visit, void *context,
                      Error *error);

/* Visits each group of /api/v1/rules, with its recording rules. */
int prom_rule_groups(const Prom *prom, PromListVisit *visit, void *context, Error *error);
