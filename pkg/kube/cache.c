#include "kube/cache.h"

#include "base/text.h"

const KubeObject *kube_cache_get(const KubeCache *cache, const char *namespace, const char *name)
{
    AUTO(freep) char *key = kube_object_key(namespace, name);
    return map_get(&cache->objects, key);
}

const KubeObject *kube_cache_put(KubeCache *cache, const KubeObject *object)
{
    AUTO(freep) char *key = kube_object_key(object->namespace, object->name);
    MapEntry *entry = map_entry(&cache->objects, key);
    const KubeObject *before = entry->value;
    entry->value = (void *)kube_object_retain(object);
    return before;
}

const KubeObject *kube_cache_remove(KubeCache *cache, const char *namespace, const char *name)
{
    AUTO(freep) char *key = kube_object_key(namespace, name);
    return map_remove(&cache->objects, key);
}

KubeObjects kube_cache_snapshot(const KubeCache *cache)
{
    KubeObjects objects = {0};
    MAP_FOREACH (entry, &cache->objects)
        *ARRAY_PUSH(&objects) = kube_object_retain(entry->value);
    return objects;
}

void kube_cache_done(KubeCache *cache)
{
    MAP_FOREACH (entry, &cache->objects)
        kube_object_release(entry->value);
    map_done(&cache->objects);
}

void kube_cache_tell(const KubeObject *before, const KubeObject *after, KubeListener *listener, void *context)
{
    if (before && after && !text_equal(before->uid, after->uid)) {
        listener(context, before, NULL);
        listener(context, NULL, after);
    } else if (before && after ? !text_equal(before->resource_version, after->resource_version) : before || after) {
        listener(context, before, after);
    }
}

void kube_cache_compare(const KubeCache *before, const KubeCache *after, KubeListener *listener, void *context)
{
    MAP_FOREACH (entry, &before->objects)
        if (!map_has(&after->objects, entry->key))
            listener(context, entry->value, NULL);
    MAP_FOREACH (entry, &after->objects)
        kube_cache_tell(map_get(&before->objects, entry->key), entry->value, listener, context);
}
