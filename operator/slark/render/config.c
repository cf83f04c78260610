#include "slark/render/config.h"

#include <string.h>

#include "base/text.h"
#include "json/canonical.h"
#include "slark/render/statements.h"
#include "yaml/yaml.h"

typedef struct {
    SlarkConfig *config;
    const YamlDocument *document;
} Reader;

/* The first complaint stands. */
static void complain(const Reader *reader, const cJSON *node, const char *path, const char *complaint)
{
    SlarkConfig *config = reader->config;
    if (!config->problem)
        config->problem = arena_printf(&config->arena, "data.config, line %d: %s%s%s",
                                       yaml_line(reader->document, node, path), path, *path ? " " : "", complaint);
}

static void require_text(const Reader *reader, const cJSON *node, const char *path)
{
    const cJSON *value = json_get(node, path);
    if (cJSON_IsArray(value) || cJSON_IsObject(value))
        complain(reader, node, path, "must be text");
    else if (!cJSON_IsNumber(value) && !cJSON_IsBool(value) && !*json_string(node, path))
        complain(reader, node, path, "is required");
}

static void allow_map(const Reader *reader, const cJSON *node, const char *path)
{
    const cJSON *value = json_get(node, path);
    if (value && !cJSON_IsNull(value) && !cJSON_IsObject(value))
        complain(reader, node, path, "must be a map");
}

static void read_name(const Reader *reader, const cJSON *node, const char *path, Strings *names)
{
    require_text(reader, node, path);
    if (*json_string(node, path))
        *ARRAY_PUSH(names) = arena_strdup(&reader->config->arena, json_string(node, path));
}

static void read_collection_entry(const Reader *reader, const cJSON *entry)
{
    static const char *const required[] = {"kind", "category", "period", "usage.query", "usage.step"};
    read_name(reader, entry, "item", &reader->config->keys);
    for (size_t i = 0; i < COUNT_OF(required); i++)
        require_text(reader, entry, required[i]);
    allow_map(reader, entry, "usage.mappers");
    allow_map(reader, entry, "labels");
    allow_map(reader, entry, "labels.mappers");
}

static void read_display_entry(const Reader *reader, const cJSON *entry)
{
    read_name(reader, entry, "name", &reader->config->categories);
    allow_map(reader, entry, "displayname");
    const cJSON *methods = json_member(entry, "methods");
    if (!cJSON_IsArray(methods))
        complain(reader, entry, "methods", "must be a list");
    JSON_FOREACH (method, methods) {
        require_text(reader, method, "name");
        read_name(reader, method, "item", &reader->config->keys);
        allow_map(reader, method, "displayname");
        allow_map(reader, method, "unit");
        const cJSON *divisor = json_member(method, "divisor");
        if (divisor && !cJSON_IsNumber(divisor))
            complain(reader, method, "divisor", "must be a number");
    }
}

static void read_entries(const Reader *reader, ObjectKind kind)
{
    const cJSON *root = reader->document->root;
    if (!cJSON_IsArray(root))
        complain(reader, root, "", "must be a list of entries");
    JSON_FOREACH (entry, root) {
        if (!cJSON_IsObject(entry))
            complain(reader, entry, "", "an entry must be a map");
        else if (kind == OBJECT_COLLECTION)
            read_collection_entry(reader, entry);
        else
            read_display_entry(reader, entry);
    }
}

SlarkConfig *slark_config_parse(ObjectKind kind, const char *text)
{
    text = text_or(text, "");
    SlarkConfig *config = xcalloc(1, sizeof *config);
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    if (yaml_read("", text, strlen(text), &documents, &error) < 0)
        config->problem = arena_printf(&config->arena, "data.config, line %s",
                                       text_or(text_after(error.message, ":"), error.message));
    else if (documents.count == 0)
        config->problem = "data.config is missing or empty; it must be a list of entries";

    /* Digests are stored, so a change to what goes into this one would restart slark on an upgrade. */
    AUTO(buffer_done) Buffer meaning = {0};
    ARRAY_FOREACH (document, &documents) {
        read_entries(&(Reader){config, document}, kind);
        json_print_canonical(document->root, &meaning);
    }
    if (config->problem)
        buffer_add(&meaning, text);
    config->digest = digest_of(buffer_text(&meaning), meaning.length);

    if (config->problem)
        *ARRAY_PUSH(&config->statements) = config->digest.text;
    else
        ARRAY_FOREACH (document, &documents)
            JSON_FOREACH (entry, document->root)
                statements_add(kind, entry, &config->arena, &config->statements);
    return config;
}

void slark_config_free(SlarkConfig *config)
{
    if (!config)
        return;
    array_done(&config->keys);
    array_done(&config->categories);
    array_done(&config->statements);
    arena_done(&config->arena);
    free(config);
}

void slark_config_freep(SlarkConfig **config)
{
    slark_config_free(TAKE(*config));
}
