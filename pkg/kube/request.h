/* One exchange with the API server: what the verbs of client.h, lists and watches are made of. */
#pragma once

#include "kube/client.h"

/* Accept headers that ask for metadata alone, where the server can do that. */
#define KUBE_ACCEPT_METADATA "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
#define KUBE_ACCEPT_METADATA_LIST "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

typedef struct {
    const char *method; /* default: GET */
    KubeRef target;
    const char *subresource;
    Pair query[6];                     /* those without a value are left out */
    const char *accept, *content_type; /* default: JSON */
    const cJSON *body;
    const char *token; /* presented in place of the client's own credentials */
    int64_t timeout;   /* seconds; default: 30 */
    bool impatient;    /* a reply that asks for patience is returned at once */
    bool despite_stop; /* as in HttpRequest */

    /* If set, gets the body of a 2xx reply as it arrives. */
    int (*on_data)(void *context, const char *bytes, size_t length, Error *error);
    void *context;
} KubeRequest;

/* Fails unless the reply is 2xx. `reply` may be NULL; otherwise the caller frees what it is set to. */
int kube_request_send(KubeClient *client, const KubeRequest *request, cJSON **reply, Error *error);
/* Appends the path and query. Fails for a name that would lead elsewhere, or for a write that lacks one. */
int kube_request_path(const KubeRequest *request, Buffer *out, Error *error);
/* Fills `error` from a Status object, which may be NULL, and returns -1. */
int kube_request_failure(int http_status, int retry_after, const cJSON *status, Error *error);
