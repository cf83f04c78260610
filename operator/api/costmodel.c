#include "api/costmodel.h"

#include <string.h>

#include "api/private.h"
#include "base/text.h"
#include "base/zone.h"

/* The limits of crds/costmodels.yaml. */
enum { CLUSTER_LIMIT = 64, PRICE_LIMIT = 256, CORRECTION_LIMIT = 128, METHOD_LIMIT = 256 };
enum { ZONE_LENGTH = 64, NAME_LENGTH = 128, REASON_LENGTH = 1024, SELECTOR_LENGTH = 1024 };

enum { YEARS_BACK = 5 };

static void decode_price(Field field, const char *zone, Price *price)
{
    field.problem = &price->problem;
    field = field_object(field, NAMES("item", "method", "from", "price", "overrides", "idle", "efficiency"));
    price->item = field_object_name(field_required(field, "item"), RESOURCE_NAME_LIMIT);
    price->method = field_name(field_required(field, "method"), NAME_LENGTH, "");
    price->from = field_hour(field_optional(field, "from"), zone);
    price->tariff = field_tariff(field);
    price->idle = field_flag(field_optional(field, "idle"), false);
    price->efficiency = field_flag(field_optional(field, "efficiency"), false);
}

/* Checks an entry against the others of its method. */
static void check_succession(Field field, const CostModel *model, Price *price)
{
    field.problem = &price->problem;
    const Price *previous = NULL;
    ARRAY_FOREACH (other, &model->prices) {
        bool from_unknown = other->from == UNDATED && other->problem.message;
        if (from_unknown || !text_equal(other->item, price->item) || !text_equal(other->method, price->method))
            continue;
        if (other < price && other->from == price->from)
            field_refuse(field_optional(field, "from"), "spec.prices[%td] has the same item, method and from",
                         other - model->prices.items);
        if (other->from < price->from && (!previous || other->from > previous->from))
            previous = other;
    }
    Field overrides = field_optional(field, "overrides");
    if (previous && previous->tariff.overrides.count && !overrides.json)
        field_refuse(overrides, "is required after spec.prices[%td], which has overrides: repeat them, or write []",
                     previous - model->prices.items);
}

static bool has_dimension(const CostModel *model, const char *name)
{
    ARRAY_FOREACH (dimension, &model->dimensions)
        if (text_equal(dimension->name, name))
            return true;
    return false;
}

/* An override on a misspelt dimension would see only "", and so never apply. */
static void check_overrides(Field field, const CostModel *model, Price *price)
{
    field.problem = &price->problem;
    ARRAY_FOREACH (override, &price->tariff.overrides) {
        const char *place =
            arena_printf(field.scratch, "overrides[%td].dimensions", override - price->tariff.overrides.items);
        ARRAY_FOREACH (match, &override->dimensions)
            if (!has_dimension(model, match->name))
                field_refuse(field_optional(field, place), "spec.dimensions has none named \"%s\"", match->name);
    }
}

static void decode_prices(Field list, CostModel *model)
{
    list = field_list(list, 0, PRICE_LIMIT);
    FIELD_ALLOCATE(&model->prices, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field))
        decode_price(field, model->time_zone, &model->prices.items[field.index]);
    for (Field field = field_first(list); field.json; field = field_next(list, field)) {
        check_succession(field, model, &model->prices.items[field.index]);
        check_overrides(field, model, &model->prices.items[field.index]);
    }
}

static void decode_cluster(Field list, Field field, Cluster *cluster)
{
    field.problem = &cluster->problem;
    field = field_object(field, NAMES("name", "prometheus"));
    cluster->name = field_name(field_required(field, "name"), OBJECT_NAME_LENGTH, "");
    field_unique(list, field, "name");
    cluster->prometheus = field_endpoint(field_optional(field, "prometheus"), SELECTOR_LENGTH);
}

static const char *decode_name(Field field, size_t longest)
{
    return field_name(field, longest, "");
}

static void decode_correction(Field list, Field field, const char *zone, Correction *correction)
{
    field.problem = &correction->problem;
    field = field_object(field, NAMES("name", "from", "to", "reason", "items", "methods", "clusters", "remeasure"));
    correction->name = field_name(field_required(field, "name"), NAME_LENGTH, "");
    field_unique(list, field, "name");
    correction->from = field_hour(field_required(field, "from"), zone);
    correction->to = field_hour(field_required(field, "to"), zone);
    if (correction->to <= correction->from)
        field_refuse(field_optional(field, "to"),
                     "must be after from; it is exclusive, so one day runs to the next day's date");
    correction->reason = field_name(field_required(field, "reason"), REASON_LENGTH, "");
    correction->remeasure = field_flag(field_optional(field, "remeasure"), false);

    Field methods = field_optional(field, "methods"), clusters = field_optional(field, "clusters");
    correction->items = field_items(field_optional(field, "items"), 0);
    correction->methods = field_strings(field_list(methods, 0, METHOD_LIMIT), decode_name, NAME_LENGTH);
    correction->clusters = field_strings(field_list(clusters, 0, CLUSTER_LIMIT), decode_name, OBJECT_NAME_LENGTH);
}

static const char *decode_currency(Field field)
{
    const char *code = field_text(field, NAME_LENGTH);
    if (strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 3 || code[3])
        field_refuse(field, "\"%s\" is not an ISO 4217 code in capitals, such as USD or CNY", code);
    return code;
}

static const char *decode_zone(Field field)
{
    Error error;
    const char *zone = field_name(field, ZONE_LENGTH, "UTC");
    if (zone_check(zone, &error) == 0)
        return zone;
    field_refuse(field, "%s", error.message);
    return "UTC";
}

/* A mistyped year would open hundreds of thousands of hours. */
static int64_t decode_bill_from(Field field, const CostModel *model)
{
    int64_t moment = field_hour(field, model->time_zone);
    Date earliest = zone_date(model->time_zone, model->created);
    earliest.year -= YEARS_BACK;
    if (model->created && moment != UNDATED && moment < zone_day_start(model->time_zone, earliest))
        field_refuse(field, "is more than %d years before the CostModel was created; the earliest is %s", YEARS_BACK,
                     date_format(earliest).text);
    return moment;
}

static void decode_invoicing(Field field, CostModel *model)
{
    Invoicing *invoicing = &model->invoicing;
    field_invoicing(field, invoicing);
    field.problem = &invoicing->problem;
    if (invoicing->by == BY_DIMENSION && !has_dimension(model, invoicing->dimension))
        field_refuse(field_optional(field, "by"), "spec.dimensions has no \"%s\"", invoicing->dimension);
}

static void decode_spec(Field spec, CostModel *model)
{
    spec = field_object(spec, NAMES("currency", "timeZone", "billFrom", "clusters", "dimensions", "prices",
                                    "corrections", "invoicing"));
    model->currency = decode_currency(field_required(spec, "currency"));
    model->time_zone = decode_zone(field_optional(spec, "timeZone"));
    model->bill_from = decode_bill_from(field_optional(spec, "billFrom"), model);

    Field clusters = field_list(field_optional(spec, "clusters"), 0, CLUSTER_LIMIT);
    FIELD_ALLOCATE(&model->clusters, clusters);
    for (Field field = field_first(clusters); field.json; field = field_next(clusters, field))
        decode_cluster(clusters, field, &model->clusters.items[field.index]);

    model->dimensions = field_dimensions(field_optional(spec, "dimensions"), model->time_zone);
    decode_prices(field_optional(spec, "prices"), model);

    Field corrections = field_list(field_optional(spec, "corrections"), 0, CORRECTION_LIMIT);
    FIELD_ALLOCATE(&model->corrections, corrections);
    for (Field field = field_first(corrections); field.json; field = field_next(corrections, field))
        decode_correction(corrections, field, model->time_zone, &model->corrections.items[field.index]);

    decode_invoicing(field_optional(spec, "invoicing"), model);
}

static void decode_status(const cJSON *status, CostModel *model)
{
    Arena *arena = &model->arena;
    model->held_clusters = json_to_strings(json_member(status, "clusters"), arena);
    model->mark =
        (LedgerMark){arena_strdup(arena, json_string(status, "ledger.cluster")),
                     arena_strdup(arena, json_string(status, "ledger.id")), json_integer(status, "ledger.sequence", 0)};
    model->billed_through = arena_strdup(arena, json_string(status, "billedThrough"));
}

CostModel *cost_model_decode(const cJSON *object)
{
    CostModel *model = xcalloc(1, sizeof *model);
    AUTO(arena_done) Arena scratch = {0};
    Field root = {.json = object, .path = "", .problem = &model->problem, .arena = &model->arena, .scratch = &scratch};
    Metadata metadata = field_metadata(root);
    model->name = metadata.name;
    model->uid = metadata.uid;
    model->generation = metadata.generation;
    model->created = metadata.created;
    model->acceptance =
        arena_strdup(&model->arena, text_or(json_entry(object, "metadata.annotations", ACCEPT_ANNOTATION), ""));
    decode_status(json_member(object, "status"), model);
    decode_spec(field_required(root, "spec"), model);
    return model;
}

void cost_model_free(CostModel *model)
{
    if (model)
        arena_done(&model->arena);
    free(model);
}

void cost_model_freep(CostModel **model)
{
    cost_model_free(TAKE(*model));
}

static void add_problem(Problems *problems, Problem problem)
{
    if (problem.message)
        *ARRAY_PUSH(problems) = problem;
}

void cost_model_problems(const CostModel *model, Problems *problems)
{
    add_problem(problems, model->problem);
    if (model->problem.message)
        return;
    ARRAY_FOREACH (cluster, &model->clusters)
        add_problem(problems, cluster->problem);
    ARRAY_FOREACH (price, &model->prices)
        add_problem(problems, price->problem);
    ARRAY_FOREACH (correction, &model->corrections)
        add_problem(problems, correction->problem);
    add_problem(problems, model->invoicing.problem);
}
