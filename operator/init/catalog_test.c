#include "init/catalog.h"

#include <glob.h>

#include "base/file.h"
#include "base/testing.h"
#include "base/text.h"
#include "init/questions.h"
#include "prom/selectors.h"
#include "yaml/yaml.h"

TEST(the_binary_has_every_file_of_the_catalog_as_it_is)
{
    AUTO(catalog_done) Catalog catalog = catalog_load();
    AUTO(buffer_done) Buffer embedded = {0};
    AUTO(buffer_done) Buffer files = {0};
    ARRAY_FOREACH (item, &catalog.items) {
        buffer_separate(&embedded, "---\n");
        catalog_write(item, &(Tuning){0}, &embedded);
    }
    AUTO(globfree) glob_t found = {0};
    assert_int_equal(glob("manifests/catalog/*.yaml", 0, NULL, &found), 0);
    Error error;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        buffer_separate(&files, "---\n");
        assert_ok(file_read(found.gl_pathv[i], YAML_SIZE_LIMIT, &files, &error), &error);
    }
    assert_true(text_equal(embedded.data, files.data));
}

static cJSON *parse(const char *text)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("item", text, strlen(text), &documents, &error), &error);
    return documents.count == 1 ? TAKE(documents.items->root) : NULL;
}

TEST(a_tuning_changes_only_what_it_names)
{
    static const char value[] = "a\"b: #\n\\";
    AUTO(catalog_done) Catalog catalog = catalog_load();
    ARRAY_FOREACH (item, &catalog.items) {
        AUTO(array_done) Pairs parameters = {0};
        *ARRAY_PUSH(&parameters) = (Pair){"unknown", value};
        AUTO(json_freep) cJSON *expected = parse(item->text);
        json_set_string(expected, "spec.rules.bridge", "7m30s");
        json_set(expected, "spec.rules.optional", cJSON_CreateTrue());
        ARRAY_FOREACH (parameter, &item->parameters) {
            *ARRAY_PUSH(&parameters) = (Pair){parameter->name, value};
            json_set_string(json_get(expected, "spec.parameters"), parameter->name, value);
        }
        AUTO(buffer_done) Buffer text = {0};
        catalog_write(item, &(Tuning){parameters, 450, true}, &text);
        AUTO(json_freep) cJSON *written = parse(text.data);
        if (!json_equal(written, expected))
            fail_msg("%s is:\n%s", item->name, text.data);
    }
}

TEST(each_item_is_offered_or_named_as_an_alternative)
{
    AUTO(catalog_done) Catalog catalog = catalog_load();
    ARRAY_FOREACH (item, &catalog.items) {
        bool known = false;
        for (OfferKind kind = 0; kind < OFFERS; kind++)
            known |= text_equal(OFFER_TABLE[kind].item, item->name) ||
                     strstr(text_or(OFFER_TABLE[kind].others, ""), item->name);
        if (!known)
            fail_msg("%s has no row in offers.c", item->name);
    }
}

TEST(an_offers_queries_name_only_the_exporters_metrics_and_each_exactly)
{
    AUTO(catalog_done) Catalog catalog = catalog_load();
    AUTO(arena_done) Arena arena = {0};
    Error error;
    for (OfferKind kind = 0; kind < OFFERS; kind++) {
        AUTO(questions_done) Questions questions = {0};
        assert_ok(questions_of(&catalog, &OFFER_TABLE[kind], &(Pairs){0}, &arena, &questions, &error), &error);
        const char *all =
            arena_printf(&arena, "%s or %s or %s", questions.series, questions.stock, text_or(questions.held, "up"));
        assert_null(strstr(all, "__name__"));
        Selectors selectors = selectors_of(all, &arena);
        ARRAY_FOREACH (selector, &selectors)
            if (strchr(selector->metric, ':'))
                fail_msg("%s has no record %s", OFFER_TABLE[kind].item, selector->metric);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_binary_has_every_file_of_the_catalog_as_it_is),
        cmocka_unit_test(a_tuning_changes_only_what_it_names),
        cmocka_unit_test(each_item_is_offered_or_named_as_an_alternative),
        cmocka_unit_test(an_offers_queries_name_only_the_exporters_metrics_and_each_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
