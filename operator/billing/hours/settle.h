/* Stores what a finished job found: gathers what settlement.h needs to decide, and writes the decision. */
#pragma once

#include "billing/hours/job.h"

/* Within a write transaction. If the hour has changed since the job began, through a correction or another operator,
 * nothing is written. Returns the hour as it now is, with its text in the job. */
Hour job_settle(const Billing *billing, Job *job);
