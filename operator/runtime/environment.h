/* What every controller is given: the settings, the API server, and the caches that several of them read. */
#pragma once

#include <stdatomic.h>

#include "api/costmodel.h"
#include "kube/events.h"
#include "kube/informer.h"
#include "runtime/settings.h"

extern const KubeResource BILLING_ITEMS, COST_MODELS, BUDGETS;

typedef struct {
    const Settings *settings;
    KubeClient *client;
    KubeRecorder *recorder;
    KubeInformer *items;      /* each object's value is a BillingItem */
    KubeInformer *models;     /* each object's value is a CostModel; NULL without the billing role */
    KubeInformer *budgets;    /* NULL without it too */
    KubeInformer *namespaces; /* metadata only */
    /* Set once restarts know the config that slark has. A change made before that could pass for part of it. */
    atomic_bool baseline_taken;
    _Atomic int64_t rules_enforced_at; /* when a probe last saw enforcedNamespaceLabel at work on our rules, or 0 */
    atomic_bool month_closed;          /* since billing last wrote into the statuses how far the ledger has got */
    atomic_bool standing_by;           /* another process holds the Lease */
} Environment;

/* Starts the caches. Controllers come and go between this and environment_done(), and are freed only after
 * environment_join(), because the caches call their listeners until then. */
void environment_start(Environment *environment, const Settings *settings, KubeClient *client, const char *identity);
void environment_join(Environment *environment);
void environment_done(Environment *environment);

/* The decoded values of a snapshot, less those being deleted. They live as long as the snapshot; array_done() them. */
BillingItems billing_items_of(const KubeObjects *objects);
CostModels cost_models_of(const KubeObjects *objects);

/* Is it known to be absent, or being deleted? False while the namespaces have not been listed. */
bool namespace_missing(Environment *environment, const char *name);

/* For listeners: is this anything more than a write to the object's status? */
bool spec_changed(const KubeObject *before, const KubeObject *after);

/* The on_error of every informer, and of every queue and status writer. */
void log_watch_error(const KubeResource *resource, const Error *error);
void log_queue_error(const char *queue, const char *key, const Error *error);
