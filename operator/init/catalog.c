#include "init/catalog.h"

#include <string.h>

#include "base/invariant.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yaml/yaml.h"

/* The Makefile lists the files. A linter needs none. */
#ifndef CATALOG_FILES
#define CATALOG_FILES "/dev/null"
#endif

#define SEPARATOR "\n---\n"

/* The assembler includes each file and a NUL, and one more NUL ends them. */
__asm__(".pushsection .rodata\ncatalog_files:\n.irp file," CATALOG_FILES "\n.incbin \"\\file\"\n.byte 0\n.endr\n"
        ".byte 0\n.popsection");
extern const char catalog_files[] __attribute__((visibility("hidden")));

static YamlDocuments read_document(const char *text)
{
    YamlDocuments documents = {0};
    int result = yaml_read("catalog", text, strlen(text), &documents, &(Error){0});
    INVARIANT(result == 0 && documents.count == 1);
    return documents;
}

static void add_item(Catalog *catalog, const char *text)
{
    AUTO(yaml_documents_done) YamlDocuments documents = read_document(text);
    const cJSON *object = documents.items->root;
    *ARRAY_PUSH(&catalog->items) =
        (CatalogItem){arena_strdup(&catalog->arena, json_string(object, "metadata.name")), text,
                      json_to_pairs(json_get(object, "spec.parameters"), &catalog->arena)};
}

Catalog catalog_load(void)
{
    Catalog catalog = {0};
    for (const char *file = catalog_files; *file; file += strlen(file) + 1) {
        const char *start = file;
        for (const char *end; (end = strstr(start, SEPARATOR)); start = end + strlen(SEPARATOR))
            add_item(&catalog, arena_strndup(&catalog.arena, start, (size_t)(end + 1 - start)));
        add_item(&catalog, start);
    }
    return catalog;
}

void catalog_done(Catalog *catalog)
{
    array_done(&catalog->items);
    arena_done(&catalog->arena);
}

const CatalogItem *catalog_item(const Catalog *catalog, const char *name)
{
    const CatalogItem *found = NULL;
    ARRAY_FOREACH (item, &catalog->items)
        found = text_equal(item->name, name) ? item : found;
    INVARIANT(found);
    return found;
}

typedef struct {
    int line;
    const Pair *parameter;
} Change;

/* With the indentation of `line`. */
static void write_field(const char *line, const char *name, const char *yaml, Buffer *out)
{
    buffer_printf(out, "%*s%s: %s # set by init\n", (int)strspn(line, " "), "", name, yaml);
}

static void write_text(const char *line, const char *name, const char *text, Buffer *out)
{
    AUTO(buffer_done) Buffer quoted = {0};
    json_print_string(text, &quoted);
    write_field(line, name, quoted.data, out);
}

void catalog_write(const CatalogItem *item, const Tuning *tuning, Buffer *out)
{
    AUTO(yaml_documents_done) YamlDocuments documents = read_document(item->text);
    const YamlDocument *document = documents.items;
    const cJSON *parameters = json_get(document->root, "spec.parameters");
    AUTO(array_done) ARRAY(Change) changes = {0};
    ARRAY_FOREACH (parameter, &tuning->parameters) {
        const char *usual = pairs_get(&item->parameters, parameter->name);
        if (usual && !text_equal(usual, parameter->value))
            *ARRAY_PUSH(&changes) = (Change){yaml_line(document, parameters, parameter->name), parameter};
    }
    int interval_line = yaml_line(document, document->root, "spec.rules.interval"), number = 1;
    for (const char *line = item->text, *end; *line; line = end + (*end != '\0'), number++) {
        end = strchrnul(line, '\n');
        const Pair *changed = NULL;
        ARRAY_FOREACH (change, &changes)
            changed = change->line == number ? change->parameter : changed;
        if (changed)
            write_text(line, changed->name, changed->value, out);
        else
            buffer_printf(out, "%.*s\n", (int)(end - line), line);
        if (tuning->bridge && number == interval_line)
            write_text(line, "bridge", duration_format(tuning->bridge).text, out);
        if (tuning->rules_optional && number == interval_line)
            write_field(line, "optional", "true", out);
    }
}

BillingItem *catalog_decode(const CatalogItem *item, const Tuning *tuning)
{
    AUTO(buffer_done) Buffer text = {0};
    catalog_write(item, tuning, &text);
    AUTO(yaml_documents_done) YamlDocuments documents = read_document(buffer_text(&text));
    return billing_item_decode(documents.items->root);
}
