/* Objects that only show what the ledger has, as Bills and Invoices do: their cache, and writing them at a pace that
 * does not burden the API server. */
#pragma once

#include "base/crypto.h"
#include "kube/informer.h"

enum { MIRROR_WRITES_PER_SECOND = 25, MIRROR_WRITE_BURST = 50 };

typedef struct {
    KubeClient *client;
    const KubeResource *resource;
    const char *manager;
    int64_t paid_until; /* monotonic; the rate allows the writes so far by this time */
    struct {
        char namespace[64], name[256];
        Digest digest; /* "" if there has been none since the cache was awaited */
    } last_write;
} Mirror;

/* Not yet started. Each object's value is a Digest of its labels and status, and the status itself is not kept. */
KubeInformer *mirror_informer_new(const Mirror *mirror);
/* The object as it should be, which takes `status`, and the digest that the cache would have of it. */
cJSON *mirror_object(KubeRef ref, const char *model, const char *month, cJSON *status);
Digest mirror_digest(const cJSON *object);
/* `cached` is what the cache has of the object, or NULL. */
bool mirror_shows(const KubeObject *cached, const Digest *digest);
const char *mirror_model(const KubeObject *cached);

/* Each waits its turn. */
int mirror_write(Mirror *mirror, const cJSON *object, const Digest *digest, const KubeObject *cached, Error *error);
int mirror_delete(Mirror *mirror, const KubeObject *cached, Error *error);
/* Waits a moment for the cache to show what has been written, so that the next pass does not write the same again. */
void mirror_await_cache(Mirror *mirror, KubeInformer *cache);
