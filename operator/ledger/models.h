/* How far each biller has opened the hours of each CostModel. */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

#define SWITCHED_OFF INT64_MAX

/* From when a CostModel bills one cluster (item and method are "") or one priced method (cluster is ""). */
typedef struct {
    const char *cluster, *item, *method;
    /* What it is recognised by after a rename, or "": for a cluster the digest of its endpoint, for a method the key
     * under which it last opened an hour. */
    const char *identity;
    int64_t since;      /* UNDATED if from the model's beginning; SWITCHED_OFF while its method is disabled */
    int64_t not_before; /* when its method was last enabled again; no price's `from` reaches back past that */
    int64_t through;    /* the first hour that it has not opened */
} Start;

typedef ARRAY(Start) Starts;

typedef struct {
    const char *uid; /* NULL if the model is new to the ledger */
    int64_t first_seen, opened_through;
    const char *fingerprint; /* of all that decides which hours exist; while it stays, none can be missing */
    Starts starts;
} ModelState;

/* Text is put in the arena. */
ModelState ledger_model(Ledger *ledger, const char *biller, const char *name, Arena *arena);
void ledger_save_model(Ledger *ledger, const char *biller, const char *name, const ModelState *state);
void model_state_done(ModelState *state);

/* The end of the latest hour that the biller has opened for any model. */
int64_t ledger_opened_through(Ledger *ledger, const char *biller);
