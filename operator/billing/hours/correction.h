/* When a correction starts, and what it does to each hour in its range. Pure. */
#pragma once

#include "billing/hours/stream.h"
#include "ledger/corrections.h"

/* What is wrong with the correction itself, in `arena`; or NULL. */
const char *correction_mistake(const ModelPlan *planned, const Correction *correction, Arena *arena);
/* That, or what it waits for; NULL if it can start. */
const char *correction_obstacle(const ModelPlan *planned, const Correction *correction, int64_t now, Arena *arena);

bool correction_covers(const Correction *correction, const char *cluster);

/* Its record, or NULL if it has not been started on the cluster. It is known by its name, together with its model's
 * name or its range, so that neither editing it nor renaming the model runs it again. */
const StartedCorrection *correction_find(const StartedCorrections *started, const char *cluster, const char *model,
                                         const Correction *correction);
/* All that it is asked to do, in words. An edit shows as a difference from the stored ones. */
const char *correction_scope(const Correction *correction, Arena *arena);

/* One correction on one cluster. */
typedef struct {
    const Correction *correction;
    int64_t id;
    const Cluster *cluster;
    const Aliases *aliases;
    int64_t first_billed; /* the model's first hour, before which none is opened */
    int64_t now;
    Streams streams; /* from correction_streams() */
} CorrectionRun;

/* What it does to the hours that begin at one moment. */
typedef struct {
    Assignments opened;        /* those that a later price did not reach */
    Assignments changed;       /* they refer to the stored hours */
    ARRAY(int64_t) superseded; /* the corrections that had yet to finish one of those */
    int64_t unpriced;          /* how many are in its scope, and stay as they are for want of a price */
    int64_t dropped;           /* how many stay as they are because their lines are gone */
} CorrectionStep;

/* The caller calls array_done(). */
Streams correction_streams(const ModelPlan *planned, const Correction *correction, const Cluster *cluster);
/* `stored` are all the ledger's hours that begin at `start`. */
CorrectionStep correction_step(const CorrectionRun *run, int64_t start, const Hours *stored);
void correction_step_done(CorrectionStep *step);
