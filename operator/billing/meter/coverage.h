/* How much of an hour a measurement saw, and the phase that follows from it. */
#pragma once

#include "base/buffer.h"
#include "ledger/format/usage.h"

/* A rule sees a change up to an evaluation or two after the exporter's own series shows it. In seconds. */
enum { RECORDING_LAG = 120 };

/* The phase of an hour that has methods in both. */
Phase phase_combine(Phase left, Phase right);

/* Billed, Partial or NoData. `needs_labels` says that the price has label overrides. */
Phase coverage_phase(const Coverage *coverage, bool needs_labels);
/* Appends what is missing and what to do about it; nothing for a Billed hour. */
void coverage_explain(const Coverage *coverage, bool needs_labels, int64_t hour, Buffer *message);
/* Appends the times of the steps whose character is none of `sound`: "00:15-00:30, 00:45-01:00 UTC". */
void steps_describe(const char *steps, const char *sound, int64_t start, int64_t step, Buffer *message);

/* Did `fresh` see all that `stored` did? Their steps may differ in length. Unless they had the same coverage query,
 * only the steps with usage can tell. */
bool coverage_includes(const Coverage *fresh, const Coverage *stored, bool same_query);
/* The seconds of the hour in which there was usage, and in which there was coverage. */
int64_t coverage_busy(const Coverage *coverage);
int64_t coverage_covered(const Coverage *coverage);
