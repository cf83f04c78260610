/* The counted, immutable objects of a cache. */
#pragma once

#include "kube/informer.h"

/* Takes `json`, prunes it and decodes it as the options say. The caller holds the one reference. */
const KubeObject *kube_object_new(cJSON *json, const KubeInformerOptions *options);
/* Returns the object, which may be NULL. */
const KubeObject *kube_object_retain(const KubeObject *object);
void kube_object_release(const KubeObject *object);

/* "namespace/name", or the name alone. The caller frees it. */
char *kube_object_key(const char *namespace, const char *name);
/* The fields of the status that `manager` has applied, in the FieldsV1 form of managedFields, or NULL. */
const cJSON *kube_object_status_fields(const KubeObject *object, const char *manager);
void kube_objects_sort(KubeObjects *objects);
