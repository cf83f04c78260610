#include "web/catalog_view.h"

#include "api/conditions.h"
#include "base/text.h"
#include "base/zone.h"
#include "finance/invoice/stored.h"
#include "kube/status.h"

static KubeObjects list_of(KubeInformer *cache)
{
    return cache ? kube_informer_list(cache) : (KubeObjects){0};
}

static void add_conditions(cJSON *array, const KubeObject *model, Acquaintance acquaintance)
{
    static const char *const types[] = {CONDITION_READY, CONDITION_BILLING, CONDITION_INVOICING};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const cJSON *condition = kube_condition_find(model, types[i]);
        const bool holds = text_equal(json_string(condition, "status"), "True");
        /* That a model is ready and billing is no news, and the messages change with every hour. */
        if (!condition || (holds && !text_equal(types[i], CONDITION_INVOICING)))
            continue;
        cJSON *entry = json_push_object(array);
        json_set_string(entry, "type", types[i]);
        json_set_string(entry, "status", json_string(condition, "status"));
        json_set_string(entry, "reason", json_string(condition, "reason"));
        if (acquaintance == KNOWS_CAUSES)
            json_set_string(entry, "message", json_string(condition, "message"));
    }
}

static void add_model(cJSON *array, const KubeObject *object, Acquaintance acquaintance, int64_t now)
{
    const CostModel *model = object->value;
    const char *zone = model->problem.message ? "UTC" : text_or(model->time_zone, "UTC");
    cJSON *entry = json_push_object(array);
    json_set_string(entry, "name", model->name);
    json_set_string(entry, "currency", json_string(object->json, "spec.currency"));
    json_set_string(entry, "timeZone", zone);
    json_set_string(entry, "today", date_format(zone_date(zone, hour_of(now))).text);
    cJSON *dimensions = json_set(entry, "dimensions", cJSON_CreateArray());
    JSON_FOREACH (dimension, json_get(object->json, "spec.dimensions"))
        cJSON_AddItemToArray(dimensions, cJSON_CreateString(json_string(dimension, "name")));
    add_conditions(json_set(entry, "conditions", cJSON_CreateArray()), object, acquaintance);
}

static void set_translation(cJSON *parent, const char *name, Translation translation)
{
    cJSON *json = json_set(parent, name, cJSON_CreateObject());
    json_set_string(json, "en", translation.en);
    json_set_string(json, "zh", translation.zh);
}

static void add_item(cJSON *array, const BillingItem *item)
{
    cJSON *entry = json_push_object(array);
    json_set_string(entry, "name", item->name);
    set_translation(entry, "displayName", item->display_name);
    cJSON *methods = json_set(entry, "methods", cJSON_CreateArray());
    ARRAY_FOREACH (method, &item->methods) {
        cJSON *each = json_push_object(methods);
        json_set_string(each, "name", method->name);
        set_translation(each, "displayName", method->display_name);
        set_translation(each, "unit", method->unit);
    }
}

static void add_period(cJSON *array, const Period *period, const char *by)
{
    cJSON *entry = json_push_object(array);
    json_set_string(entry, "model", period->model);
    json_set_string(entry, "month", month_format(period->month).text);
    json_set_string(entry, "by", by);
    json_set(entry, "closed", cJSON_CreateBool(period->closed != 0));
}

static int add_periods(cJSON *array, Ledger *ledger, Acquaintance acquaintance, const Map *models, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    ledger_begin(ledger, LEDGER_READ);
    AUTO(array_done) Periods periods = ledger_periods(ledger, &arena);
    ARRAY_FOREACH (period, &periods)
        if (acquaintance >= KNOWS_ALL_MODELS || map_has(models, period->model))
            add_period(array, period, period_payer_column(ledger, period, &arena));
    return ledger_end(ledger, error);
}

cJSON *catalog_view(const Environment *environment, Ledger *ledger, Acquaintance acquaintance, int64_t now,
                    Error *error)
{
    AUTO(kube_objects_done) KubeObjects models = list_of(environment->models);
    AUTO(kube_objects_done) KubeObjects items = list_of(environment->items);
    AUTO(map_done) Map known_models = {0};
    AUTO(map_done) Map priced_items = {0};
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set_string(json, "namespace", acquaintance == KNOWS_NO_MODEL ? "" : environment->settings->namespace);

    cJSON *array = json_set(json, "models", cJSON_CreateArray());
    ARRAY_FOREACH (object, &models) {
        const CostModel *model = (*object)->value;
        const bool own = strings_contain(&model->held_clusters, environment->settings->cluster_name);
        if (acquaintance < (own ? KNOWS_OWN_MODELS : KNOWS_ALL_MODELS))
            continue;
        add_model(array, *object, acquaintance, now);
        map_entry(&known_models, model->name);
        JSON_FOREACH (price, json_get((*object)->json, "spec.prices"))
            map_entry(&priced_items, json_string(price, "item"));
    }
    array = json_set(json, "items", cJSON_CreateArray());
    ARRAY_FOREACH (object, &items) {
        const BillingItem *item = (*object)->value;
        if (!item->problem.message && (acquaintance == KNOWS_CAUSES || map_has(&priced_items, item->name)))
            add_item(array, item);
    }
    if (add_periods(json_set(json, "periods", cJSON_CreateArray()), ledger, acquaintance, &known_models, error) < 0)
        return NULL;
    return TAKE(json);
}
