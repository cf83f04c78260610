/* Keeps the ledger's history of the operator's own namespaces. */
#pragma once

#include "base/thread.h"
#include "billing/attribute/history.h"
#include "kube/informer.h"
#include "runtime/settings.h"

/* NOBODY for NULL. */
Resident resident_of(const KubeObject *namespace, const Settings *settings);

typedef struct {
    char name[64];
    const KubeObject *namespace; /* NULL if there is none of that name */
    int64_t seen;
} NamedSighting;

typedef ARRAY(NamedSighting) Sightings;

/* Changes wait here, each with its time, so that a ledger which is away for hours still learns when they were.
 * Start with {.settings = settings, .mutex = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    const Settings *settings;
    pthread_mutex_t mutex;
    Sightings unsaved;
} NamespaceLog;

/* From the namespaces' listener. Returns whether there is something new to save. */
bool namespace_log_observe(NamespaceLog *log, const KubeObject *before, const KubeObject *after);
/* Saves what has changed, in a transaction of its own. With `cache`, also whatever else the ledger does not know. Of
 * annotations, only those with these keys are kept. */
int namespace_log_save(NamespaceLog *log, Ledger *ledger, KubeInformer *cache, const Strings *annotations,
                       Error *error);
void namespace_log_done(NamespaceLog *log);
