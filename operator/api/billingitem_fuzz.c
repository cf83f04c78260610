#include "api/verdicts.h"
#include "base/fuzzing.h"
#include "base/timestamp.h"
#include "prom/promql.h"
#include "yaml/yaml.h"

/* What the meter and the ledger take for granted. */
static void check_method(const BillingItem *item, const Method *method)
{
    int64_t step;
    REQUIRE(billing_item_method(item, method->name) == method && *method->name && *method->key);
    REQUIRE(method->divisor >= 1 && method->meter.step > 0 && HOUR % method->meter.step == 0);
    REQUIRE(duration_parse(method->slark_step, &step, &(Error){0}) == 0);
    REQUIRE(method->meter.type == METER_GAUGE || method->meter.step == step);
    REQUIRE(*method->usage.mappers.name && *method->unit.en && *method->display_name.zh);
    REQUIRE(!method->enabled || *method->usage.query);
}

static void check_item(const BillingItem *item)
{
    AUTO(verdicts_done) Verdicts verdicts = claims_resolve(&(BillingItems){.items = &item, .count = 1});
    REQUIRE(verdicts.verdicts.items->accepted == !item->problem.message);
    if (item->problem.message) {
        REQUIRE(item->problem.field && *item->problem.message && text_is_utf8(item->problem.message));
        return;
    }
    REQUIRE(*item->name && *item->category && item->methods.count);
    ARRAY_FOREACH (record, &item->records)
        REQUIRE(pairs_get(&item->records, record->name) == record->value &&
                promql_check(record->value, &(Error){0}) == 0);
    ARRAY_FOREACH (method, &item->methods)
        check_method(item, method);
}

static void fuzz(char *text, size_t length)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    (void)yaml_read("f", text, length, &documents, &(Error){0});
    ARRAY_FOREACH (document, &documents) {
        AUTO(billing_item_freep) BillingItem *item = billing_item_decode(document->root);
        REQUIRE(yaml_line(document, document->root, item->problem.field) >= 1);
        /* The informer keeps the item, and not its JSON. */
        json_freep(&document->root);
        check_item(item);
    }
}
