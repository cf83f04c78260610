/* The ResourceQuotas by which spent Budgets block: one in each namespace, for all that cover it. */
#pragma once

#include "base/map.h"
#include "kube/informer.h"

#define QUOTA_NAME "slark-budget"

/* What one namespace's quota should refuse, and for whom. */
typedef struct {
    Strings keys, budgets; /* the latter as NAMESPACE/NAME */
    const char *reason;    /* why it could not be made so, or NULL */
    Error failure;
} Block;

/* By namespace. They borrow their text. */
void blocks_add(Map *blocks, const char *namespace, const char *budget, const char *key);
void blocks_done(Map *blocks);

typedef struct {
    KubeClient *client;
    const char *owner;   /* the operator's namespace, which marks its quotas */
    KubeInformer *cache; /* of all quotas of that name, whoever made them */
    bool watched;        /* until then the cache is empty, and needs no right */
} Quotas;

/* The caller frees the cache. */
Quotas quotas_make(KubeClient *client, const char *owner);
void quotas_watch(Quotas *quotas);
/* For a Budget that cannot be worked out: wherever it blocks these keys now, it goes on. */
void quotas_keep(const Quotas *quotas, const KubeObjects *cached, const char *budget, const Strings *keys, Map *blocks);
/* Makes, changes and deletes our quotas until they are the blocks. A namespace where that fails gets a Block with the
 * cause, if it has none. */
void quotas_write(const Quotas *quotas, const KubeObjects *cached, Map *blocks);
