#include "api/costmodel.h"
#include "base/fuzzing.h"
#include "base/timestamp.h"
#include "http/url.h"
#include "yaml/yaml.h"

/* Parts of a model are kept in the ledger as text. One that did not read back would stop its hours for good. */
static cJSON *stored(const cJSON *json, Arena *arena)
{
    const char *text = json_print_to(json, arena);
    return json_parse(text, strlen(text), &(Error){0});
}

static void check_price(const Price *price, Arena *arena)
{
    REQUIRE(*price->item && *price->method && price->from % HOUR == 0 && price->tariff.price.units >= 0);
    AUTO(json_freep) cJSON *encoded = tariff_encode(&price->tariff);
    AUTO(json_freep) cJSON *read = stored(encoded, arena);
    Tariff tariff;
    REQUIRE(tariff_decode(read, arena, &tariff, &(Error){0}) == 0 && tariff.price.units == price->tariff.price.units);
    AUTO(json_freep) cJSON *again = tariff_encode(&tariff);
    REQUIRE(json_equal(again, encoded));
}

static void check_endpoint(const Endpoint *given, Arena *arena)
{
    REQUIRE(!url_has_credentials(given->url));
    AUTO(json_freep) cJSON *encoded = endpoint_encode(given);
    AUTO(json_freep) cJSON *read = stored(encoded, arena);
    Endpoint endpoint;
    REQUIRE(endpoint_decode(read, arena, &endpoint, &(Error){0}) == 0);
    AUTO(json_freep) cJSON *again = endpoint_encode(&endpoint);
    REQUIRE(json_equal(again, encoded));
}

static void check_payers(const CostModel *model, Arena *arena)
{
    AUTO(json_freep) cJSON *encoded = dimensions_encode(&model->dimensions);
    AUTO(json_freep) cJSON *read = stored(encoded, arena);
    Dimensions dimensions;
    REQUIRE(dimensions_decode(read, arena, &dimensions, &(Error){0}) == 0);
    AUTO(json_freep) cJSON *again = dimensions_encode(&dimensions);
    REQUIRE(json_equal(again, encoded));

    const Invoicing *given = &model->invoicing;
    if (!given->enabled || given->problem.message)
        return;
    AUTO(json_freep) cJSON *rules = json_parse(given->rules, strlen(given->rules), &(Error){0});
    Invoicing invoicing;
    REQUIRE(invoicing_decode(rules, arena, &invoicing, &(Error){0}) == 0);
    REQUIRE(invoicing.by == given->by && invoicing.shares.count == given->shares.count);
}

static void check_model(const CostModel *model)
{
    AUTO(array_done) Problems problems = {0};
    cost_model_problems(model, &problems);
    ARRAY_FOREACH (problem, &problems)
        REQUIRE(problem->field && *problem->message && text_is_utf8(problem->message));
    if (model->problem.message)
        return;
    REQUIRE(strlen(model->currency) == 3 && model->bill_from % HOUR == 0);
    AUTO(arena_done) Arena arena = {0};
    check_payers(model, &arena);
    ARRAY_FOREACH (price, &model->prices)
        if (!price->problem.message)
            check_price(price, &arena);
    ARRAY_FOREACH (cluster, &model->clusters)
        if (!cluster->problem.message)
            check_endpoint(&cluster->prometheus, &arena);
    ARRAY_FOREACH (correction, &model->corrections)
        REQUIRE(correction->problem.message || (UNDATED < correction->from && correction->from < correction->to));
}

static void fuzz(char *text, size_t length)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    (void)yaml_read("f", text, length, &documents, &(Error){0});
    ARRAY_FOREACH (document, &documents) {
        AUTO(cost_model_freep) CostModel *model = cost_model_decode(document->root);
        /* The informer keeps the model, and not its JSON. */
        json_freep(&document->root);
        check_model(model);
    }
}
