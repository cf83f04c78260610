/* Which project each namespace of the operator's own cluster belongs to, or did when it was deleted. */
#pragma once

#include "base/map.h"
#include "base/thread.h"
#include "billing/attribute/project.h"
#include "kube/informer.h"
#include "ledger/hours.h"

typedef struct {
    const char *label, *biller;
    Map known; /* as the ledger has it, but only for the namespaces that exist */

    pthread_mutex_t mutex; /* for the rest */
    Map deleted;           /* not yet in the ledger */
    bool changed;
} Projects;

/* From the namespaces' listener. Returns whether there is something new to save. */
bool projects_observe(Projects *projects, const KubeObject *before, const KubeObject *after);
/* Saves what has changed, in a transaction of its own; with `reload`, it first forgets what the ledger had. */
int projects_save(Projects *projects, Ledger *ledger, KubeInformer *namespaces, bool reload, Error *error);
/* Within a transaction: all that project_attribute() needs for this usage of the hour. */
ProjectSources projects_gather(const Projects *projects, Ledger *ledger, const Hour *hour, const Usage *usage);
void projects_done(Projects *projects);
