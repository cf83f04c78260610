/* What is known to be missing from an hour: the answers of meter.gaps, and records that nothing has recorded. Pure. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "prom/series.h"

/* The steps of a span at which a query has answered, and the first few of its series. */
typedef struct {
    int64_t start, end, step; /* the first point is one step after the start */
    Buffer steps;             /* a character for each */
    Map series;               /* their labels, in words */
    bool more;
} Answered;

Answered answered_new(int64_t start, int64_t end, int64_t step);
/* Its points lie on the steps. */
void answered_add(Answered *answered, const PromSeries *series);
bool answered_ever(const Answered *answered);
bool answered_throughout(const Answered *answered);
void answered_done(Answered *answered);

/* Each appends a clause to `missing`, or nothing if all is well. */
void gaps_describe(const Answered *gaps, Buffer *missing);
/* For a record that could not be written out: its expression has answered, so it should have series too. The
 * first RECORDING_LAG of the span only shows which series are new. */
void gaps_describe_unrecorded(const char *record, const Answered *expression, const Answered *recorded,
                              Buffer *missing);
