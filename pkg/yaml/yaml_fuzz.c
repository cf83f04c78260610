#include "base/fuzzing.h"
#include "yaml/fuzzing.h"
#include "yaml/pasted.h"
#include "yaml/yaml.h"

static void require_reads_as(const Buffer *text, const YamlDocuments *expected)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    REQUIRE(yaml_read("f", buffer_text(text), text->length, &documents, &(Error){0}) == 0);
    REQUIRE(documents.count == expected->count);
    for (size_t i = 0; i < documents.count; i++)
        REQUIRE(json_equal(documents.items[i].root, expected->items[i].root));
}

static void require_printed_reads_back(const YamlDocuments *documents)
{
    AUTO(buffer_done) Buffer yaml = {0};
    AUTO(buffer_done) Buffer json = {0};
    bool objects = true;
    ARRAY_FOREACH (document, documents) {
        if (!yaml_is_printable(document->root))
            return;
        buffer_separate(&yaml, "---\n");
        yaml_print(document->root, &yaml);
        json_print(document->root, &json);
        objects &= cJSON_IsObject(document->root) != 0;
    }
    require_reads_as(&yaml, documents);
    if (objects)
        require_reads_as(&json, documents);
}

/* With a byte-order mark and CRLF. */
static void require_same_from_windows(const char *text, const YamlDocuments *documents)
{
    AUTO(buffer_done) Buffer saved = {0};
    buffer_add(&saved, text_after(text, "\xEF\xBB\xBF") ? "" : "\xEF\xBB\xBF");
    for (; *text; text++)
        buffer_append(&saved, *text == '\n' ? "\r\n" : text, *text == '\n' ? 2 : 1);
    require_reads_as(&saved, documents);
}

static void fuzz(char *text, size_t length)
{
    AUTO(array_done) PastedList pasted = pasted_find(text, length);
    ARRAY_FOREACH (found, &pasted)
        REQUIRE(found->line >= 1 && (size_t)found->line <= length && *found->message);

    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    if (!succeeded(yaml_read("f", text, length, &documents, &error), &error)) {
        REQUIRE(documents.count == 0 && text_after(error.message, "f:") && strtol(error.message + 2, NULL, 10) >= 1);
        return;
    }
    ARRAY_FOREACH (document, &documents) {
        int line = yaml_line(document, document->root, "spec.methods[1].name");
        REQUIRE(line >= 1 && (size_t)line <= length);
    }
    require_printed_reads_back(&documents);
    if (strlen(text) == length && text_is_utf8(text) && !strchr(text, '\r'))
        require_same_from_windows(text, &documents);
}
