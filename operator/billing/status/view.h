/* A model's hours, read from the ledger into a Summary. */
#pragma once

#include "base/crypto.h"
#include "billing/hours/billing.h"
#include "billing/status/summary.h"
#include "ledger/changes.h"
#include "ledger/models.h"

/* A cluster of the model that another operator meters into the same ledger. */
typedef struct {
    const char *name;
    int64_t opened_through;
} Elsewhere;

/* Start with the first two members. */
typedef struct {
    const Billing *billing;
    const ModelPlan *planned;
    Arena arena;
    ModelState state;
    Summary *summary;
    int64_t first_hour;
    ARRAY(Elsewhere) elsewhere;
    const char *unmetered; /* a cluster that no operator meters into this ledger */
    int64_t filled_through;
    Buffer source;
} ModelView;

/* What a model's earlier months came to, so that only the latest are read each time. The zero value is empty. */
typedef struct {
    ChangeCursor cursor;
    Digest stamp; /* of all else that it follows from */
    Summary *summary;
} PastMonths;

/* Within a transaction. If that fails, the past is only fit to be done. */
void model_view_read(ModelView *view, PastMonths *past);
void model_view_done(ModelView *view);
void past_months_done(PastMonths *past);
