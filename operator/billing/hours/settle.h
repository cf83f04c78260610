/* Writes what a finished job found: a new revision if the result has changed, and what becomes of the hour. */
#pragma once

#include "base/map.h"
#include "billing/hours/job.h"

/* Within a write transaction. `projects` spares the ledger a question for each namespace that it has. If the hour has
 * changed since the job began, through a correction or another operator, nothing is written. Returns the hour as it now
 * is, with its text in the job. */
Hour job_settle(const Billing *billing, Job *job, const Map *projects);
