/* The running operator: starts the caches, the controllers and the web server, and ends them in order. */
#pragma once

#include "kube/client.h"
#include "runtime/settings.h"
#include "web/address.h"

typedef struct {
    const Settings *settings;
    const KubeClientOptions *kube;
    Address listen;
    const char *certificate_file, *key_file; /* to serve HTTPS; else "" */
    const char *proxy_socket;                /* a path, or "" */
    bool leader_elect;
} DaemonOptions;

/* Returns after SIGTERM or SIGINT, or fails if it cannot start or loses its Lease. */
int daemon_run(const DaemonOptions *options, Error *error);
