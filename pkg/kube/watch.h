/* A watch: a stream of changes, one JSON event a line. */
#pragma once

#include "kube/client.h"

enum { KUBE_WATCH_LINE_LIMIT = 16 * 1024 * 1024 };

typedef struct {
    /* Takes the object. */
    void (*on_change)(void *context, cJSON *object, bool deleted);
    void *context;
    Buffer version; /* where to start; every event moves it on, bookmarks too */
    size_t events;  /* in the latest run */
    Buffer line;    /* private */
} KubeWatch;

/* Runs until the server ends it, which it is asked to do after `seconds`. A server that does not is taken for dead
 * soon afterwards. An error inside the stream fails like an HTTP one: status 410 says that `version` has expired. */
int kube_watch_run(KubeClient *client, const KubeSelection *selection, int seconds, KubeWatch *watch, Error *error);
/* Reads a piece of the stream, which may be cut anywhere. */
int kube_watch_feed(KubeWatch *watch, const char *bytes, size_t length, Error *error);
void kube_watch_done(KubeWatch *watch);
