/* A user's present credentials. Files are read again each minute, and a plugin runs again when its answer expires.
 * Safe in any thread. */
#pragma once

#include "kube/config.h"

/* What one request presents. Absent is NULL or "". */
typedef struct {
    const char *authorization; /* the whole header line */
    const char *certificate, *key;
    uint64_t serial; /* counts the renewals */
} KubeIdentity;

typedef struct KubeCredentials KubeCredentials;

/* Borrows the user. */
KubeCredentials *kube_credentials_new(const KubeUser *user);
void kube_credentials_free(KubeCredentials *credentials);

/* Copies the identity into `arena`. If a file can no longer be read, what it last held is used.
 * `now` is in seconds since the epoch. A failure is ERROR_DENIED, or ERROR_CANCELLED. */
int kube_credentials_get(KubeCredentials *credentials, int64_t now, Arena *arena, KubeIdentity *identity, Error *error);
/* The server has refused this identity: renew it before the next request, unless that has happened since. */
void kube_credentials_reject(KubeCredentials *credentials, const KubeIdentity *identity);
