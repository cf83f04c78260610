/* How much of an hour a measurement saw, and the phase that follows from it. */
#pragma once

#include "base/buffer.h"

typedef enum { PHASE_PENDING, PHASE_BILLED, PHASE_PARTIAL, PHASE_NO_DATA, PHASE_FAILED } Phase;

/* What answered at one step. The ledger stores these characters. */
enum {
    STEP_NOTHING = '-',
    STEP_USAGE = 'u', /* the usage query, but no coverage query */
    STEP_IDLE = 'c',  /* the coverage query, but no usage */
    STEP_BOTH = 'b',
};

/* A rule sees a change up to an evaluation or two after the exporter's own series shows it. In seconds. */
enum { RECORDING_LAG = 120 };

typedef struct {
    const char *steps; /* a character for each step of the hour */
    bool checked;      /* there was a coverage query */
    bool unlabelled;   /* there was usage, and the labels query gave nothing for any of it */
} Coverage;

const char *phase_name(Phase phase);
/* PHASE_PENDING if there is no such name. */
Phase phase_named(const char *name);
/* The phase of an hour that has methods in both. */
Phase phase_combine(Phase left, Phase right);

/* Billed, Partial or NoData. `needs_labels` says that the price has label overrides. */
Phase coverage_phase(const Coverage *coverage, bool needs_labels);
/* Appends what is missing and what to do about it; nothing for a Billed hour. */
void coverage_explain(const Coverage *coverage, bool needs_labels, int64_t hour, Buffer *message);
/* Did `fresh` see all that `stored` did? Their steps may differ in length. */
bool coverage_includes(const Coverage *fresh, const Coverage *stored);
/* The seconds of the hour in which there was usage, and in which there was coverage. */
int64_t coverage_busy(const Coverage *coverage);
int64_t coverage_covered(const Coverage *coverage);
