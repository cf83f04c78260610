/* The objects that a BillingItem turns into, and how to tell them from anyone else's. Pure. */
#pragma once

#include "api/verdicts.h"
#include "runtime/settings.h"

typedef enum { OBJECT_RULE, OBJECT_COLLECTION, OBJECT_DISPLAY, OBJECT_KINDS } ObjectKind;

#define COLLECTION_LABEL "cpaas.io/slark.collection.config"
#define DISPLAY_LABEL "cpaas.io/slark.display.config"
#define MANAGED_BY_LABEL "app.kubernetes.io/managed-by"
#define OPERATOR_NAME "slark-operator"
/* With the name of the item, that of its rule group. */
#define RULE_GROUP_PREFIX "slark.billing."

typedef struct {
    char text[320];
} ObjectName;

/* "PrometheusRule" or "ConfigMap". */
const char *object_api_kind(ObjectKind kind);
const char *object_namespace(ObjectKind kind, const Placement *placement);
ObjectName object_name(ObjectKind kind, const char *item);

/* The caller frees them. */
cJSON *object_labels(ObjectKind kind, const BillingItem *item, const Placement *placement);

/* Is there anything to put in the object? The verdict is an accepted one, here and below. */
bool object_needed(ObjectKind kind, const Verdict *verdict);
/* The object, with an owner reference if the item has a UID. The caller frees it. */
cJSON *object_render(ObjectKind kind, const Verdict *verdict, const Placement *placement);

/* The name of the item for which the object was generated, or NULL if it is hand-written. Either the owner reference
 * or the item label says so, but only under the generated name: a copy belongs to whoever made it. */
const char *object_item(ObjectKind kind, const cJSON *object);
/* The object's owner reference to a BillingItem, or NULL. */
const cJSON *object_owner(const cJSON *object);

/* Has `live` the content of `wanted` and no other? */
bool object_content_matches(const cJSON *live, const cJSON *wanted);
/* And its labels and owner as well? Further labels, annotations and owners are no drift. */
bool object_matches(const cJSON *live, const cJSON *wanted);
/* Gives `live` the content of `wanted` and no other. */
void object_replace_content(cJSON *live, const cJSON *wanted);
