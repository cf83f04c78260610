/* Requests to the API server. A client is safe in any thread, and one request never waits for another.
 * A failure carries the server's own message and status. Replies that ask for patience (429, or 5xx with Retry-After)
 * are tried again a few times, and a 401 once with fresh credentials. */
#pragma once

#include "json/json.h"

typedef struct {
    const char *api_version; /* "v1", "cost.slark.io/v1alpha1" */
    const char *kind;
    const char *plural;
} KubeResource;

extern const KubeResource KUBE_CONFIG_MAPS, KUBE_NAMESPACES, KUBE_PODS, KUBE_SECRETS;

/* One object, or without a name a collection. No namespace means cluster-scoped, or all namespaces. */
typedef struct {
    const KubeResource *resource;
    const char *namespace, *name;
} KubeRef;

typedef struct {
    const char *kubeconfig;          /* else $KUBECONFIG, else in-cluster, else ~/.kube/config */
    const char *service_account_dir; /* default: /var/run/secrets/kubernetes.io/serviceaccount */
} KubeClientOptions;

typedef struct KubeClient KubeClient;

/* Reads the configuration; it does not connect. */
KubeClient *kube_client_new(const KubeClientOptions *options, Error *error);
void kube_client_freep(KubeClient **pointer);

/* The start of an object to send: its apiVersion and kind, and its name and namespace if it has them. */
cJSON *kube_body_new(KubeRef object);

/* 1 if the server has the resource, 0 if not, or -1. It needs no permission on the resource. */
int kube_serves(KubeClient *client, const KubeResource *resource, Error *error);

/* The caller frees what these return. */
cJSON *kube_get(KubeClient *client, KubeRef object, Error *error);
cJSON *kube_create(KubeClient *client, KubeRef collection, const cJSON *object, Error *error);
/* With this bearer token in place of the client's own credentials. */
cJSON *kube_create_as(KubeClient *client, const char *token, KubeRef collection, const cJSON *object, Error *error);
/* PUT; the body's resourceVersion is the precondition. */
cJSON *kube_update(KubeClient *client, KubeRef object, const cJSON *body, Error *error);
/* Forced server-side apply, with strict field validation. */
cJSON *kube_apply(KubeClient *client, KubeRef object, const char *manager, const cJSON *body, Error *error);

/* An object as it was last seen. Neither is empty. */
typedef struct {
    const char *uid, *resource_version;
} KubeVersion;

/* Applies `status` to the object with this UID. Fields that `manager` wrote before and now leaves out are removed.
 * ERROR_NOT_FOUND if that object is gone. If it has changed since it was seen, this needs permission to get it, too. */
int kube_apply_status(KubeClient *client, KubeRef object, KubeVersion seen, const char *manager, const cJSON *status,
                      Error *error);
/* Replaces the whole status, whoever wrote it. */
int kube_replace_status(KubeClient *client, KubeRef object, const cJSON *status, Error *error);
/* Each succeeds if the object with this UID is already gone. A refused eviction is ERROR_UNAVAILABLE, at once, with a
 * message that names the disruption budget. */
int kube_delete(KubeClient *client, KubeRef object, const char *uid, Error *error);
int kube_evict(KubeClient *client, KubeRef pod, const char *uid, Error *error);

typedef struct {
    KubeRef collection;
    const char *label_selector, *field_selector;
    bool metadata_only;
} KubeSelection;

/* Pages through the collection, one object in memory at a time. The callback borrows it, and ends the list with -1. */
int kube_list(KubeClient *client, const KubeSelection *selection, int (*on_object)(void *context, cJSON *, Error *),
              void *context, Error *error);
