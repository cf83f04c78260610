/* Enough of PromQL to find the metric names in a query: a tokenizer, not a parser. Prometheus judges the grammar. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum { PROMQL_DEPTH_LIMIT = 256 };

/* Fails on an empty query, an unclosed string or brackets that do not match. */
int promql_check(const char *query, Error *error);

/* Does it give a number rather than series? */
bool promql_is_scalar(const char *expression);

/* Is it a duration as Prometheus and its operator take one: whole numbers, each unit once, and the largest first? */
bool promql_is_duration(const char *text);

/* The seconds of all its ranges and offsets together, which no selector in it looks further back than, but by @. */
int64_t promql_reach(const char *query);

typedef struct {
    const char *name;
    size_t start, end; /* its bytes in the query, with empty braces if they follow */
    bool after_group;  /* it directly follows a group_left or group_right that has no list */
} PromqlMetric;

/* Calls `visit` for each metric name in turn, until it returns -1. Strings, comments, label lists, functions and
 * keywords are not names; neither is a `__name__` matcher. */
int promql_metrics(const char *query, int (*visit)(void *context, const PromqlMetric *metric, Error *error),
                   void *context, Error *error);
