#include "base/fuzzing.h"
#include "slark/render/config.h"
#include "yaml/fuzzing.h"
#include "yaml/yaml.h"

/* A digest that changed with the layout would restart slark for nothing. */
static void require_layout_does_not_count(ObjectKind kind, const char *text, const SlarkConfig *config)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    REQUIRE(yaml_read("f", text, strlen(text), &documents, &(Error){0}) == 0);
    AUTO(buffer_done) Buffer rewritten = {0};
    ARRAY_FOREACH (document, &documents) {
        if (!yaml_is_printable(document->root))
            return;
        JSON_FOREACH (entry, document->root)
            cJSON_AddItemToArray(entry, cJSON_DetachItemViaPointer(entry, entry->child));
        buffer_add(&rewritten, "--- # a comment\n");
        yaml_print(document->root, &rewritten);
    }
    AUTO(slark_config_freep) SlarkConfig *again = slark_config_parse(kind, rewritten.data);
    REQUIRE(!again->problem && text_equal(again->digest.text, config->digest.text));
    REQUIRE(again->statements.count == config->statements.count);
    for (size_t i = 0; i < config->statements.count; i++)
        REQUIRE(text_equal(again->statements.items[i], config->statements.items[i]));
    REQUIRE(again->keys.count == config->keys.count && again->categories.count == config->categories.count);
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    for (ObjectKind kind = OBJECT_COLLECTION; kind <= OBJECT_DISPLAY; kind++) {
        AUTO(slark_config_freep) SlarkConfig *config = slark_config_parse(kind, text);
        if (config->problem)
            REQUIRE(text_after(config->problem, "data.config") && text_is_utf8(config->problem));
        else
            require_layout_does_not_count(kind, text, config);
    }
}
