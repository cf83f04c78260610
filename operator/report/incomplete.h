/* The hours that a report's figures may lack: those that have ended and are not Billed. */
#pragma once

#include "base/map.h"
#include "base/timestamp.h"
#include "ledger/format/terms.h"
#include "ledger/hours.h"

/* What stands for a name, pod, node, device or workload in an hour whose lines are gone. */
#define DROPPED "__dropped__"

typedef struct {
    int64_t start;
    Phase phase;
    /* In the zones of the models that lack it, in order. Zones span 26 hours, so there are at most three. */
    Date days[3];
    size_t day_count;
} IncompleteHour;

/* The zero value is empty. */
typedef struct {
    ARRAY(IncompleteHour) hours;   /* in order of time, each once */
    Buffer source, cluster, cause; /* of the first that has a message, or the first such that Failed */
    bool cause_failed;
    Map clusters;                  /* of all the hours that were seen; those with an incomplete one have a value */
    Map dimensions;                /* the names that their terms have, up to a limit */
    bool efficiency;               /* some of them were measured with readings */
    int64_t dropped, last_dropped; /* how many hours have lost lines, and the start of the last */
} Incomplete;

/* For every hour. */
void incomplete_note_hour(Incomplete *incomplete, const Hour *hour, const Terms *terms);
/* For a complete hour. Clusters are named only where a report has several. */
void incomplete_pass(Incomplete *incomplete, const Hour *hour);
void incomplete_add(Incomplete *incomplete, const Hour *hour, Date date);
/* Appends one sentence on the hours, of which there must be some. */
void incomplete_describe(const Incomplete *incomplete, Buffer *out);
/* Appends a line with that cause, if one is known. */
void incomplete_explain(const Incomplete *incomplete, Buffer *out);
/* Appends one sentence on the hours that have lost lines, of which there must be some. */
void incomplete_describe_dropped(const Incomplete *incomplete, Buffer *out);
void incomplete_done(Incomplete *incomplete);
