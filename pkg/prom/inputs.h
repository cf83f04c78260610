/* The samples on which the answers of some queries depend. Pure. */
#pragma once

#include "base/pairs.h"
#include "prom/selectors.h"

typedef struct {
    Selector selector; /* of one metric, unless it is `open` */
    int64_t reach;     /* seconds before the time of evaluation, not counting the server's lookback */
} PromqlInput;

/* The zero value is empty. */
typedef struct {
    /* Set it first to leave out those that matter only if others have samples, as b does in `a * b` or `a unless b`. */
    bool only_leading;

    Arena arena;
    ARRAY(PromqlInput) list; /* none has only a part of another's series */
    bool clocked;            /* the same samples may give another answer at another time */
    bool opaque;             /* the list may not be all: there is an @, or something that is not plain PromQL */
    size_t bytes_read;
} PromqlInputs;

/* Adds those of the query, both as it is and with any of its `records` written out. */
void promql_inputs_add(PromqlInputs *inputs, const char *query, const Pairs *records);
void promql_inputs_done(PromqlInputs *inputs);
