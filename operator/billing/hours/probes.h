/* Spares an hour that waits for late data its full queries, for as long as the samples that they read stay the same. */
#pragma once

#include "billing/hours/job.h"

/* For each such hour, what its probe gave just before it was last measured. Losing that costs one measurement. The zero
 * value is empty. */
typedef struct {
    Map hours;
} Probes;

/* Before the job starts: decides whether it probes, and hands it the answer that would spare it the rest. */
void probes_brief(Probes *probes, Job *job);
/* After the job has been settled, which left its hour as `settled`. */
void probes_note(Probes *probes, const Job *job, const Hour *settled);
void probes_forget(Probes *probes);
