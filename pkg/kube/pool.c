#include "kube/pool.h"

#include "base/thread.h"

static HttpClient *borrow(KubePool *pool)
{
    LOCKED(&pool->mutex);
    return pool->count ? pool->idle[--pool->count] : http_client_new();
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
    if (pool->count < KUBE_POOL_SIZE)
        pool->idle[pool->count++] = TAKE(client);
    return 0;
}

void kube_pool_drain(KubePool *pool)
{
    LOCKED(&pool->mutex);
    while (pool->count)
        http_client_free(pool->idle[--pool->count]);
}
