/* Builds trees from libyaml's events. Its own document API has no limits and cannot tell !!str 1 from 1. */
#include <string.h>
#include <yaml.h>

#include "base/map.h"
#include "base/text.h"
#include "yaml/pasted.h"
#include "yaml/respell.h"
#include "yaml/scalar.h"
#include "yaml/yaml.h"

enum { TAG_DIRECTIVE_LIMIT = 100 };

typedef struct {
    const cJSON *node;
    int line;
} Place;

/* What an alias or a merge copied has no place of its own. Once read, they are sorted by node. */
struct YamlLines {
    ARRAY(Place) places;
};

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    int line; /* of the event, or of the error */
    size_t nodes, copied_bytes;

    /* Of the present document. */
    struct YamlLines *lines;
    Map anchors;  /* to the node; to NULL until it is complete */
    cJSON *spare; /* nodes that are not in the tree, but that anchors and places may point to */
} Reader;

typedef struct {
    cJSON *object;
    Map members; /* by name */
    Map written; /* the names that did not come from a merge */
} Mapping;

static cJSON *read_node(Reader *reader, int depth, Error *error);

static int place_compare(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)((const Place *)left)->node, second = (uintptr_t)((const Place *)right)->node;
    return (first > second) - (first < second);
}

static void reader_done(Reader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    map_done(&reader->anchors);
    json_freep(&reader->spare);
}

static void mapping_done(Mapping *mapping)
{
    map_done(&mapping->members);
    map_done(&mapping->written);
}

static int syntax_error(Reader *reader, Error *error)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        alloc_failed();
    reader->line = (int)parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) {
        /* A fault of the encoding has an offset instead of a mark. */
        for (size_t i = 0; i < parser->problem_offset; i++)
            reader->line += reader->text[i] == '\n';
        return error_set(error, ERROR_INVALID, "%s: save it as plain text in UTF-8", parser->problem);
    }
    if (!parser->context)
        return error_set(error, ERROR_INVALID, "%s", parser->problem);
    return error_set(error, ERROR_INVALID, "%s (%s from line %zu)", parser->problem, parser->context,
                     parser->context_mark.line + 1);
}

static int next_event(Reader *reader, Error *error)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return syntax_error(reader, error);
    reader->line = (int)reader->event.start_mark.line + 1;
    return 0;
}

static int count_node(Reader *reader, int depth, Error *error)
{
    if (depth > YAML_DEPTH_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "nested deeper than %d levels", YAML_DEPTH_LIMIT);
    if (++reader->nodes > YAML_NODE_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "more than %d values, counting what aliases expand to",
                         YAML_NODE_LIMIT);
    return 0;
}

/* Charges for a copy before it is made. */
static int count_copy(Reader *reader, const cJSON *node, int depth, Error *error)
{
    reader->copied_bytes += strlen(text_or(node->string, "")) + strlen(text_or(node->valuestring, ""));
    if (reader->copied_bytes > YAML_SIZE_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "aliases expand to more than %d MiB", YAML_SIZE_LIMIT >> 20);
    JSON_FOREACH (child, node)
        if (count_copy(reader, child, depth + 1, error) < 0)
            return -1;
    return count_node(reader, depth, error);
}

static cJSON *copy_node(Reader *reader, const cJSON *node, int depth, Error *error)
{
    return count_copy(reader, node, depth, error) < 0 ? NULL : cJSON_Duplicate(node, true);
}

static cJSON *read_alias(Reader *reader, int depth, Error *error)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const cJSON *node = map_get(&reader->anchors, name);
    if (node)
        return copy_node(reader, node, depth, error);
    error_fill(error, ERROR_INVALID, "alias *%.64s %s", name,
               map_has(&reader->anchors, name) ? "is inside its own anchor" : "has no anchor before it");
    return NULL;
}

static cJSON *read_scalar(const yaml_event_t *event, Error *error)
{
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) == event->data.scalar.length)
        return scalar_decode(text, (const char *)event->data.scalar.tag,
                             event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE, error);
    error_fill(error, ERROR_INVALID, "text must not hold a NUL character");
    return NULL;
}

static cJSON *read_sequence(Reader *reader, int depth, Error *error)
{
    AUTO(json_freep) cJSON *array = cJSON_CreateArray();
    while (next_event(reader, error) == 0) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return TAKE(array);
        if (!cJSON_AddItemToArray(array, read_node(reader, depth + 1, error)))
            break;
    }
    return NULL;
}

static void put_member(Reader *reader, Mapping *mapping, const char *name, cJSON *value)
{
    MapEntry *entry = map_entry(&mapping->members, name);
    if (entry->value)
        cJSON_AddItemToArray(reader->spare, cJSON_DetachItemViaPointer(mapping->object, entry->value));
    cJSON_AddItemToObject(mapping->object, entry->key, value);
    entry->value = value;
}

static int merge_mapping(Reader *reader, Mapping *mapping, const cJSON *source, int depth, Error *error)
{
    if (!cJSON_IsObject(source))
        return error_set(error, ERROR_INVALID, "<< takes a mapping or a list of mappings");
    JSON_FOREACH (member, source) {
        cJSON *copy = copy_node(reader, member, depth, error);
        if (!copy)
            return -1;
        put_member(reader, mapping, member->string, copy);
    }
    return 0;
}

/* As in kubectl, a merge overrides the keys before it, and the first of a list overrides the others. */
static int read_merge(Reader *reader, Mapping *mapping, int depth, Error *error)
{
    cJSON *sources = next_event(reader, error) < 0 ? NULL : read_node(reader, depth, error);
    if (!sources)
        return -1;
    cJSON_AddItemToArray(reader->spare, sources);
    if (!cJSON_IsArray(sources))
        return merge_mapping(reader, mapping, sources, depth, error);
    /* The `prev` of cJSON's first element is its last. */
    for (const cJSON *source = sources->child, *done = NULL; done != sources->child; done = source) {
        source = source->prev;
        if (merge_mapping(reader, mapping, source, depth, error) < 0)
            return -1;
    }
    return 0;
}

static int read_key(Reader *reader, int depth, Buffer *name, Error *error)
{
    cJSON *key = read_node(reader, depth, error);
    if (!key)
        return -1;
    bool usable = cJSON_IsString(key) || cJSON_IsNumber(key) || cJSON_IsBool(key);
    if (cJSON_IsString(key))
        buffer_add(name, key->valuestring);
    else if (usable)
        json_print(key, name);
    cJSON_AddItemToArray(reader->spare, key);
    return usable ? 0 : error_set(error, ERROR_INVALID, "a key must be text, not null, a list or a mapping");
}

static int read_member(Reader *reader, Mapping *mapping, int depth, Error *error)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_SCALAR_EVENT && event->data.scalar.plain_implicit &&
        text_equal((const char *)event->data.scalar.value, "<<"))
        return read_merge(reader, mapping, depth, error);

    int line = reader->line;
    AUTO(buffer_done) Buffer key = {0};
    if (read_key(reader, depth, &key, error) < 0)
        return -1;
    if (map_has(&mapping->written, buffer_text(&key)))
        return error_set(error, ERROR_INVALID, "duplicate key \"%.64s\"", buffer_text(&key));
    map_entry(&mapping->written, buffer_text(&key));

    cJSON *value = next_event(reader, error) < 0 ? NULL : read_node(reader, depth, error);
    if (!value)
        return -1;
    put_member(reader, mapping, buffer_text(&key), value);
    /* The last place is the value's, which is to be that of its key. */
    reader->lines->places.items[reader->lines->places.count - 1].line = line;
    return 0;
}

static cJSON *read_mapping(Reader *reader, int depth, Error *error)
{
    AUTO(json_freep) cJSON *object = cJSON_CreateObject();
    AUTO(mapping_done) Mapping mapping = {.object = object};
    while (next_event(reader, error) == 0) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return TAKE(object);
        if (read_member(reader, &mapping, depth + 1, error) < 0)
            break;
    }
    return NULL;
}

/* Reads a scalar, sequence or mapping, and remembers its anchor. */
static cJSON *read_content(Reader *reader, int depth, Error *error)
{
    const yaml_event_t *event = &reader->event;
    bool scalar = event->type == YAML_SCALAR_EVENT, sequence = event->type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *name = scalar     ? event->data.scalar.anchor
                              : sequence ? event->data.sequence_start.anchor
                                         : event->data.mapping_start.anchor;
    MapEntry *anchor = name ? map_entry(&reader->anchors, (const char *)name) : &(MapEntry){0};
    anchor->value = NULL;
    if (count_node(reader, depth, error) < 0)
        return NULL;
    cJSON *node = scalar     ? read_scalar(event, error)
                  : sequence ? read_sequence(reader, depth, error)
                             : read_mapping(reader, depth, error);
    if (!anchor->value) /* else the name was given anew further in */
        anchor->value = node;
    return node;
}

/* Reads the node that the present event starts. */
static cJSON *read_node(Reader *reader, int depth, Error *error)
{
    int line = reader->line;
    cJSON *node = (reader->event.type == YAML_ALIAS_EVENT ? read_alias : read_content)(reader, depth, error);
    *ARRAY_PUSH(&reader->lines->places) = (Place){node, line};
    return node;
}

static void document_done(YamlDocument *document)
{
    json_freep(&document->root);
    if (document->lines)
        array_done(&document->lines->places);
    free(document->lines);
}

/* Reads the node that the present event starts, as a document. */
static int read_document(Reader *reader, YamlDocuments *documents, Error *error)
{
    AUTO(document_done) YamlDocument document = {.lines = xcalloc(1, sizeof *document.lines)};
    reader->lines = document.lines;
    map_done(&reader->anchors);
    json_freep(&reader->spare);
    reader->spare = cJSON_CreateArray();
    document.root = read_node(reader, 1, error);
    if (!document.root)
        return -1;
    ARRAY_SORT(&document.lines->places, place_compare);
    if (!cJSON_IsNull(document.root))
        *ARRAY_PUSH(documents) = (YamlDocument){TAKE(document.root), TAKE(document.lines)};
    return 0;
}

/* The documents of respelled JSON are the mappings of its one list. */
static int read_stream(Reader *reader, bool json, YamlDocuments *documents, Error *error)
{
    const yaml_event_t *event = &reader->event;
    while (event->type != YAML_STREAM_END_EVENT) {
        bool begun = event->type == YAML_DOCUMENT_START_EVENT;
        if (begun && event->data.document_start.tag_directives.start)
            return error_set(error, ERROR_INVALID, "%%TAG directives are not supported");
        if (next_event(reader, error) < 0)
            return -1;
        if ((json ? event->type == YAML_MAPPING_START_EVENT : begun) && read_document(reader, documents, error) < 0)
            return -1;
    }
    return 0;
}

/* libyaml takes quadratic time over directives before it gives an event. Skipping NULs lets this see into UTF-16. */
static size_t count_tag_directives(const char *text, size_t length)
{
    static const char directive[] = "%TAG";
    size_t count = 0, matched = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i])
            matched = text[i] == directive[matched] ? matched + 1 : text[i] == '%';
        if (!directive[matched]) {
            count++;
            matched = 0;
        }
    }
    return count;
}

int yaml_read(const char *name, const char *text, size_t length, YamlDocuments *documents, Error *error)
{
    if (length > YAML_SIZE_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "%s:1: larger than %d MiB", name, YAML_SIZE_LIMIT >> 20);
    if (count_tag_directives(text, length) > TAG_DIRECTIVE_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "%s:1: more than %d %%TAG directives", name, TAG_DIRECTIVE_LIMIT);
    AUTO(buffer_done) Buffer respelled = {0};
    bool json = respell_json(text, length, &respelled);
    AUTO(reader_done) Reader reader = {.text = json ? respelled.data : length ? text : ""};
    if (!yaml_parser_initialize(&reader.parser))
        alloc_failed();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, json ? respelled.length : length);

    size_t count_before = documents->count;
    if (read_stream(&reader, json, documents, error) == 0)
        return 0;
    while (documents->count > count_before)
        document_done(&documents->items[--documents->count]);
    if (error->kind == ERROR_INVALID && reader.parser.error != YAML_READER_ERROR)
        pasted_explain(text, length, !json && reader.parser.error == YAML_SCANNER_ERROR, &reader.line, error);
    return error_wrap(error, "%s:%d", name, reader.line);
}

void yaml_documents_done(YamlDocuments *documents)
{
    ARRAY_FOREACH (document, documents)
        document_done(document);
    array_done(documents);
}

static int line_of(const YamlDocument *document, const cJSON *node, int fallback)
{
    const struct YamlLines *lines = document->lines;
    const Place *place =
        lines ? bsearch(&(Place){.node = node}, lines->places.items, lines->places.count, sizeof *place, place_compare)
              : NULL;
    return place ? place->line : fallback;
}

/* Takes one step of a path. A name may hold dots, so the longest member that fits is meant. */
static const cJSON *descend(const cJSON *node, const char **path)
{
    if (**path == '[') {
        char *end;
        long index = strtol(*path + 1, &end, 10);
        *path = end + (*end == ']');
        return *end == ']' && cJSON_IsArray(node) ? cJSON_GetArrayItem(node, (int)index) : NULL;
    }
    const char *start = *path + (**path == '.');
    const cJSON *found = NULL;
    JSON_FOREACH (member, cJSON_IsObject(node) ? node : NULL) {
        const char *rest = text_after(start, member->string);
        if (rest && rest > *path && (!*rest || *rest == '.' || *rest == '[')) {
            found = member;
            *path = rest;
        }
    }
    return found;
}

int yaml_line(const YamlDocument *document, const cJSON *node, const char *path)
{
    int line = line_of(document, node, line_of(document, document->root, 1));
    while (!text_empty(path) && (node = descend(node, &path)))
        line = line_of(document, node, line);
    return line;
}
