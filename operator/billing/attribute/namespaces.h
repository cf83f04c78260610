/* Keeps the ledger's history of the operator's own namespaces, and gives usage its projects from that. */
#pragma once

#include "base/thread.h"
#include "billing/attribute/history.h"
#include "kube/informer.h"
#include "ledger/hours.h"
#include "runtime/settings.h"

/* NOBODY for NULL. */
Resident resident_of(const KubeObject *namespace, const Settings *settings);

typedef struct {
    char name[64];
    Sighting sighting;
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
/* Saves what has changed, in a transaction of its own. With `cache`, also whatever else the ledger does not know. */
int namespace_log_save(NamespaceLog *log, Ledger *ledger, KubeInformer *cache, Error *error);
void namespace_log_done(NamespaceLog *log);

/* Within a transaction: sets the project of each resource. */
void namespaces_attribute(Ledger *ledger, const Settings *settings, const Hour *hour, Usage *usage);
