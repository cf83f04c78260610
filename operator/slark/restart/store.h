/* Keeps a Rollout in a ConfigMap in the operator's namespace or, while that does not exist, beside slark's pods. */
#pragma once

#include "runtime/environment.h"
#include "slark/restart/rollout.h"

#define STORE_LABEL API_GROUP "/restart-state"

typedef struct {
    Environment *environment;
    const char *name;
    cJSON *stored;    /* the ConfigMap as last loaded, or NULL */
    char *remembered; /* the last state, saved or not; it stands in for a ConfigMap that is deleted or spoilt */
    /* A state with former digests, and the same with present ones. It is not written again only for that. */
    char *former, *modernised;
} Store;

/* Fills an empty rollout from the API server; it stays empty at a first start. `witnessed` is for rollout_observe(). */
int store_load(Store *store, const Content *content, Rollout *rollout, bool *witnessed, Error *error);
/* Writes only what differs. ERROR_CONFLICT if another process has saved since the load. */
int store_save(Store *store, const Rollout *rollout, Error *error);
void store_done(Store *store);

/* The stored form. Decoding returns false, and leaves the rollout empty, if the text is not of that form. */
char *rollout_encode(const Rollout *rollout);
bool rollout_decode(const char *text, Rollout *rollout);
