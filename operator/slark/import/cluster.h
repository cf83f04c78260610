/* Finds the hand-written configuration of a live cluster. It only lists. */
#pragma once

#include "kube/client.h"
#include "slark/import/handwritten.h"

/* Adds to `input` the labelled ConfigMaps of slark's two namespaces, and each PrometheusRule, of any namespace, that
 * has a record which they use. What the operator generated is left out, and so is a rule that other software manages.
 * The objects are appended to the array `store`, which must outlive `input`. */
int import_read_cluster(KubeClient *client, Handwritten *input, cJSON *store, Error *error);
