/* A CostModel, decoded. No string is NULL; absent is "". */
#pragma once

#include "api/billingitem.h"
#include "api/invoicing.h"
#include "base/decimal.h"

enum { PRICE_PLACES = 12, QUANTITY_PLACES = 9, AMOUNT_PLACES = 6 };

/* The moment of a `from` or `billFrom` that is not given. It is before any other. */
#define UNDATED INT64_C(0)

typedef struct {
    const char *name;
    Strings values;
} LabelMatch;

typedef ARRAY(LabelMatch) LabelMatches;

/* As in Prometheus, an absent value is an empty one. */
bool labels_match(const LabelMatches *matches, const Pairs *values);

/* An empty list is a part that is not stated. */
typedef struct {
    LabelMatches labels, dimensions;
    Strings projects, namespaces, clusters;
    unsigned days;          /* a bit for each, from Monday */
    int from_hour, to_hour; /* of the day; equal if not stated */
    Decimal price;
} Override;

/* From Monday. */
extern const char *const DAY_NAMES[7];

bool override_is_timed(const Override *override);
/* Their names. The caller calls array_done(). */
Strings override_days(const Override *override);

typedef struct {
    Decimal price;
    ARRAY(Override) overrides;
} Tariff;

typedef struct {
    const char *item, *method;
    int64_t from;
    Tariff tariff;
    bool idle, efficiency;
    Problem problem; /* stops this method only */
} Price;

/* Where a cluster's metrics are. Without a URL, at the operator's own --prometheus-url. */
typedef struct {
    const char *url, *secret;
    Pairs headers, query_params;
    const char *selector; /* label matchers that pick the cluster's series */
} Endpoint;

typedef struct {
    const char *name;
    Endpoint prometheus;
    Problem problem; /* stops this cluster only */
} Cluster;

typedef struct {
    const char *name, *reason;
    int64_t from, to;
    Strings items, methods, clusters; /* empty means all */
    bool remeasure;
    Problem problem; /* stops this correction only */
} Correction;

typedef enum {
    SOURCE_VALUE,
    SOURCE_POD_LABEL,
    SOURCE_NAMESPACE_LABEL,
    SOURCE_NAMESPACE_ANNOTATION,
    SOURCE_NODE_LABEL,
    SOURCE_KINDS
} SourceKind;

/* The fields that a source may have one of. */
extern const char *const SOURCE_KIND_NAMES[SOURCE_KINDS];

/* One way for a dimension to get its value. */
typedef struct {
    SourceKind kind;
    const char *text;             /* the value, or the key of the label */
    const char *key;              /* what the label is known by once it has been read: "podLabel example.com/team" */
    Strings namespaces, projects; /* empty means all */
    int64_t from, to;             /* or UNDATED */
} DimensionSource;

const char *source_key(SourceKind kind, const char *text, Arena *arena);
/* The label's own key, or NULL if `key` is of another kind. */
const char *source_key_text(const char *key, SourceKind kind);

typedef struct {
    const char *name;
    ARRAY(DimensionSource) sources;
} Dimension;

typedef ARRAY(Dimension) Dimensions;

enum { DIMENSION_LIMIT = 8, SOURCE_LIMIT = 64 };

#define ACCEPT_ANNOTATION API_GROUP "/accept-ledger"

/* status.ledger: how far one operator had got in which ledger, when the status was written. */
typedef struct {
    const char *cluster, *id;
    int64_t sequence;
} LedgerMark;

typedef struct {
    Arena arena;
    const char *name, *uid;
    int64_t generation, created;
    const char *acceptance; /* the value of ACCEPT_ANNOTATION */

    /* From its status. */
    Strings held_clusters;
    LedgerMark mark;
    const char *billed_through;

    Problem problem; /* if there is one, nothing below may be used */

    const char *currency, *time_zone;
    int64_t bill_from;
    ARRAY(Cluster) clusters; /* empty means the operator's own */
    Dimensions dimensions;
    ARRAY(Price) prices;
    ARRAY(Correction) corrections;
    Invoicing invoicing;
} CostModel;

typedef ARRAY(const CostModel *) CostModels;
typedef ARRAY(Problem) Problems;

/* Never fails: what is wrong is in the `problem` fields. It checks all that the CRD does. */
CostModel *cost_model_decode(const cJSON *object);
void cost_model_free(CostModel *model);
void cost_model_freep(CostModel **model);
/* Appends the model's own problem, or else those of its parts. */
void cost_model_problems(const CostModel *model, Problems *problems);

/* The method that a price names, or NULL with the reason that it cannot be priced. `item` is the BillingItem of that
 * name, or NULL if there is none. What `problem` points to is put in `arena`. */
const Method *cost_model_resolve(const CostModel *model, const Price *price, const BillingItem *item, Arena *arena,
                                 Problem *problem);

/* The forms in which the ledger keeps these: those of the spec. */
cJSON *tariff_encode(const Tariff *tariff);
cJSON *endpoint_encode(const Endpoint *endpoint);
cJSON *dimensions_encode(const Dimensions *dimensions);
int dimensions_decode(const cJSON *json, Arena *arena, Dimensions *dimensions, Error *error);
int tariff_decode(const cJSON *json, Arena *arena, Tariff *tariff, Error *error);
int endpoint_decode(const cJSON *json, Arena *arena, Endpoint *endpoint, Error *error);
