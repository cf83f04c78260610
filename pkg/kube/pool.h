/* Idle HTTP clients, so that connections are reused and yet no request waits for another. Safe in any thread. */
#pragma once

#include <pthread.h>

#include "http/http.h"

enum { KUBE_POOL_SIZE = 8 };

/* Starts as {.mutex = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t mutex;
    struct {
        HttpClient *client;
        int64_t since;      /* monotonic */
    } idle[KUBE_POOL_SIZE]; /* the latest last */
    size_t count;
} KubePool;

/* As http_send(). */
int kube_pool_send(KubePool *pool, const HttpRequest *request, HttpResponse *response, Error *error);
/* Closes the idle connections. */
void kube_pool_drain(KubePool *pool);
