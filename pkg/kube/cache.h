/* Objects by namespace and name, and what changed among them. It does no locking. The zero value is empty. */
#pragma once

#include "base/map.h"
#include "kube/object.h"

typedef struct {
    Map objects;
} KubeCache;

/* Borrowed, or NULL. */
const KubeObject *kube_cache_get(const KubeCache *cache, const char *namespace, const char *name);
/* Each hands the caller the reference to what was there, or NULL. */
const KubeObject *kube_cache_put(KubeCache *cache, const KubeObject *object);
const KubeObject *kube_cache_remove(KubeCache *cache, const char *namespace, const char *name);
/* In no order. */
KubeObjects kube_cache_snapshot(const KubeCache *cache);
void kube_cache_done(KubeCache *cache);

/* Tells the listener how one name's object changed: not at all if its resourceVersion is the same, and as a deletion
 * and an addition if its UID is not. */
void kube_cache_tell(const KubeObject *before, const KubeObject *after, KubeListener *listener, void *context);
/* The same for every name in either cache. */
void kube_cache_compare(const KubeCache *before, const KubeCache *after, KubeListener *listener, void *context);
