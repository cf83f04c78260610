/* A BillingItem, decoded: defaults are filled in and parameters put in place. No string is NULL; absent is "". */
#pragma once

#include "api/claims.h"
#include "api/problem.h"
#include "json/json.h"

typedef struct {
    const char *en, *zh;
} Translation;

/* The series labels that name a resource. */
typedef struct {
    const char *name, *namespace, *cluster, *project;
} Mappers;

typedef struct {
    const char *query;
    Mappers mappers;
} MappedQuery;

typedef enum { METER_GAUGE, METER_INCREASE } MeterType;
typedef enum { COMBINE_MAX, COMBINE_SUM } Combine;

/* The series labels that say more of a resource than its name does. */
typedef struct {
    const char *pod, *device, *node;
} AttributeMappers;

/* What there is to be allocated. `by` is the label, on usage and capacity alike, of what is filled. */
typedef struct {
    const char *query, *by;
} Capacity;

typedef struct {
    MeterType type;
    Combine combine;
    int64_t step, minimum_duration; /* seconds */
    const char *coverage, *gaps;
    AttributeMappers mappers;
    Capacity capacity;
    const char *used;
} Meter;

typedef struct {
    const char *name;
    bool enabled;
    Translation display_name, unit;
    const char *key; /* the field `item`: what slark and the ledger know the method by */
    const char *kind, *period;
    const char *service_category; /* its item's, for FOCUS; empty for Compute */
    int64_t divisor;
    MappedQuery usage, labels; /* labels.query may be absent */
    const char *slark_step;    /* usage.step, as written */
    Meter meter;
} Method;

typedef struct {
    Arena arena;
    const char *name, *uid;
    int64_t generation, created;
    Claims held;     /* from its status: what it was last granted */
    Problem problem; /* if there is one, nothing below may be used */

    const char *category;
    Translation display_name;
    bool without_slark;        /* slark: false */
    const char *rule_interval; /* as written, but 1.5m becomes 1m30s */
    bool rules_optional;       /* it is no fault if nothing evaluates the records */
    int64_t bridge;            /* seconds, or 0 */
    Pairs records;             /* record and expr, in the order given, with the bridge in place */
    ARRAY(Method) methods;     /* the disabled ones too */
} BillingItem;

typedef ARRAY(const BillingItem *) BillingItems;

/* Never fails: what is wrong is in `problem`. It checks all that the CRD does, for files that no server has seen. */
BillingItem *billing_item_decode(const cJSON *object);
void billing_item_free(BillingItem *item);
void billing_item_freep(BillingItem **item);

/* The method, enabled or not, or NULL. */
const Method *billing_item_method(const BillingItem *item, const char *name);
bool method_is_quota(const Method *method);

cJSON *mappers_encode(const Mappers *mappers);
