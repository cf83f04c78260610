/* Enough of PromQL to find the metric names in a query: a tokenizer, not a parser. Prometheus judges the grammar. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/pairs.h"

enum { PROMQL_EXPANSION_LIMIT = 256 * 1024, PROMQL_DEPTH_LIMIT = 256 };

/* Fails on an empty query, an unclosed string or brackets that do not match. */
int promql_check(const char *query, Error *error);

typedef struct {
    const char *name;
    size_t start, end; /* its bytes in the query, with empty braces if they follow */
    bool bare;         /* no matcher, range, offset or @ follows, so an expression could stand in its place */
    bool after_group;  /* it directly follows a group_left or group_right that has no list */
} PromqlMetric;

/* Calls `visit` for each metric name in turn, until it returns -1. Strings, comments, label lists, functions and
 * keywords are not names; neither is a `__name__` matcher. */
int promql_metrics(const char *query, int (*visit)(void *context, const PromqlMetric *metric, Error *error),
                   void *context, Error *error);

/* Appends the query with each bare name of a record replaced by its expression, and so on down. A record that is met
 * again inside its own expression stays a name. `records` pairs names with expressions. */
int promql_expand(const char *query, const Pairs *records, Buffer *out, Error *error);
/* Appends to `needed`, once each, the records that expanding the query would put in. */
void promql_needs(const char *query, const Pairs *records, Pairs *needed);
