/* How far a model has got with the hours from its billFrom. */
#pragma once

#include "billing/hours/billing.h"
#include "billing/status/summary.h"

typedef struct {
    int64_t done, left;
    int64_t data_from;   /* the oldest hour with a result, once none before it is left; else 0 */
    int64_t behind_from; /* the oldest hour that is left, if it is too old to be listed; else 0 */
} Progress;

/* Within a transaction. */
Progress progress_read(const Billing *billing, const ModelPlan *planned, const Summary *summary, int64_t first_hour);
/* While the model catches up, appends a clause that the rest of the Billing message can follow. */
void progress_describe(const Progress *progress, Buffer *message);
cJSON *status_progress(const Progress *progress);
