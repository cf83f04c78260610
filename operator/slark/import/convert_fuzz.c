#include "api/verdicts.h"
#include "base/fuzzing.h"
#include "slark/import/convert.h"

static bool same_query(const MappedQuery *left, const MappedQuery *right)
{
    return text_equal(left->query, right->query) &&
           (!*left->query || (text_equal(left->mappers.name, right->mappers.name) &&
                              text_equal(left->mappers.namespace, right->mappers.namespace) &&
                              text_equal(left->mappers.cluster, right->mappers.cluster) &&
                              text_equal(left->mappers.project, right->mappers.project)));
}

static bool has_entry(const BillingItems *items, const Collected *entry)
{
    ARRAY_FOREACH (item, items)
        ARRAY_FOREACH (method, &(*item)->methods)
            if (text_equal(method->key, entry->key))
                return text_equal((*item)->category, entry->category) && same_query(&method->usage, &entry->usage) &&
                       same_query(&method->labels, &entry->labels);
    return false;
}

static bool has_record(const BillingItems *items, const Record *record)
{
    ARRAY_FOREACH (item, items)
        if (pairs_get(&(*item)->records, record->name))
            return true;
    return false;
}

/* The printed items are valid and in no conflict, and nothing is missing from them unless a loss is named. */
static void check_output(const Handwritten *input, const YamlDocuments *printed)
{
    AUTO(array_done) BillingItems items = {0};
    ARRAY_FOREACH (document, printed)
        *ARRAY_PUSH(&items) = billing_item_decode(document->root);
    AUTO(verdicts_done) Verdicts verdicts = claims_resolve(&items);
    ARRAY_FOREACH (verdict, &verdicts.verdicts)
        REQUIRE(verdict->accepted && verdicts_find(&verdicts, verdict->item->name) == verdict);
    ARRAY_FOREACH (entry, &input->collected)
        REQUIRE(input->notes.losses || has_entry(&items, entry));
    ARRAY_FOREACH (record, &input->records)
        REQUIRE(input->notes.losses || has_record(&items, record));
    ARRAY_FOREACH (item, &items)
        billing_item_free((BillingItem *)*item);
}

static void fuzz(char *text, size_t length)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    (void)yaml_read("f", text, length, &documents, &(Error){0});
    const Placement placement = {.rule_namespace = "a", .collection_namespace = "b", .display_namespace = "c"};
    AUTO(handwritten_done) Handwritten input = {.placement = &placement};
    ARRAY_FOREACH (document, &documents)
        handwritten_add(&input, handwritten_place(&input, "f", document, document->root));

    AUTO(json_freep) cJSON *items = import_convert(&input);
    AUTO(buffer_done) Buffer output = {0};
    AUTO(yaml_documents_done) YamlDocuments printed = {0};
    import_print(items, &input.notes, &output);
    REQUIRE(yaml_read("f", buffer_text(&output), output.length, &printed, &(Error){0}) == 0);
    REQUIRE(printed.count == (size_t)cJSON_GetArraySize(items));
    check_output(&input, &printed);
}
