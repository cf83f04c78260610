/* Why a query gives nothing: which of its metrics Prometheus lacks, which matcher rules out every series, or which
 * range holds no sample. */
#pragma once

#include "health/probes/finding.h"
#include "health/probes/probe.h"

typedef struct {
    const char *absent;   /* the metrics that have no series, joined; or "" */
    const char *selector; /* the first that a matcher empties, up to that matcher; or NULL */
    const char *label;    /* of that matcher */
    const char *values;   /* that the label has instead, joined; or "" */
    bool names_values;    /* as in Matcher */
    bool exported;        /* the series also have exported_<label> */
    const char *failure;  /* of a query that was to tell, which voids the rest; or NULL */
    const char *lapsed;   /* the first selector, with its range, whose samples are all older than that; or NULL */
} Silence;

/* The query has its records written out. The result lies in the probe's arena. */
Silence silence_gather(Probe *probe, const char *query);
/* Pure. `idle` says that the coverage query answers, so that silence may only mean that nothing is in use. */
Finding silence_judge(const Silence *silence, bool idle, bool priced, Arena *arena);
