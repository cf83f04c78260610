#include "kube/pool.h"

#include <string.h>

#include "base/clock.h"
#include "base/thread.h"

/* Milliseconds. The connections of a burst would otherwise stay open, with their buffers, for ever. */
enum { LONGEST_IDLE = 30000 };

static HttpClient *borrow(KubePool *pool)
{
    LOCKED(&pool->mutex);
    while (pool->count > 1 && pool->idle[0].since < clock_monotonic() - LONGEST_IDLE) {
        http_client_free(pool->idle[0].client);
        memmove(pool->idle, pool->idle + 1, --pool->count * sizeof *pool->idle);
    }
    return pool->count ? pool->idle[--pool->count].client : http_client_new();
}

int kube_pool_send(KubePool *pool, const HttpRequest *request, HttpResponse *response, Error *error)
{
    AUTO(http_client_freep) HttpClient *client = borrow(pool);
    if (http_send(client, request, response, error) < 0) {
        /* What killed this connection may have left the others half-open, and each would cost a whole timeout. */
        if (error->kind == ERROR_UNAVAILABLE)
            kube_pool_drain(pool);
        return -1;
    }
    LOCKED(&pool->mutex);
    if (pool->count < KUBE_POOL_SIZE) {
        pool->idle[pool->count].client = TAKE(client);
        pool->idle[pool->count++].since = clock_monotonic();
    }
    return 0;
}

void kube_pool_drain(KubePool *pool)
{
    LOCKED(&pool->mutex);
    while (pool->count)
        http_client_free(pool->idle[--pool->count].client);
}
