#include "billing/attribute/dimensions.h"

#include <string.h>

#include "base/text.h"
#include "json/json.h"

static const char CUT[] = "...";

const char *dimension_value(const char *text, Arena *arena)
{
    char value[DIMENSION_VALUE_LIMIT + 1];
    text_copy(value, sizeof value, text);
    return arena_strdup(arena, value);
}

/* A cut leaves out the whole of a character that would not fit. */
static bool was_cut(const char *value)
{
    return strlen(value) > DIMENSION_VALUE_LIMIT - sizeof(uint32_t) && text_ends_with(value, CUT);
}

bool source_reads_namespace(SourceKind kind)
{
    return kind == SOURCE_NAMESPACE_LABEL || kind == SOURCE_NAMESPACE_ANNOTATION;
}

void dimensions_keys(const Dimensions *dimensions, SourceKind kind, Strings *keys)
{
    ARRAY_FOREACH (dimension, dimensions)
        ARRAY_FOREACH (source, &dimension->sources)
            if (source->kind == kind)
                strings_add_once(keys, source->text);
}

/* All of a resource that its dimensions depend on. */
typedef struct {
    const Account *account;
    bool has_pod, has_node;
    Pairs labels;
} Subject;

typedef struct {
    const char *dimensions, *sources;
} Finding;

static bool applies(const DimensionSource *source, const Account *account, int64_t hour)
{
    return hour >= source->from && (source->to == UNDATED || hour < source->to) &&
           (!source->namespaces.count || strings_contain(&source->namespaces, account->namespace)) &&
           (!source->projects.count || strings_contain(&source->projects, account->project));
}

/* Is there an object that could have the source's label? A pod has a node, even if none is known. */
static bool has_object(const Subject *subject, SourceKind kind)
{
    if (source_reads_namespace(kind))
        return account_has_namespace(subject->account);
    return subject->has_pod || (kind == SOURCE_NODE_LABEL && subject->has_node);
}

static const char *value_of(const DimensionSource *source, const Subject *subject, const Knowledge *knowledge,
                            Usage *usage)
{
    if (source->kind == SOURCE_VALUE)
        return source->text;
    if (!has_object(subject, source->kind))
        return NULL;
    if (knowledge->namespaces && source_reads_namespace(source->kind)) {
        const Pairs *labels = map_get(knowledge->namespaces, subject->account->namespace);
        return labels ? pairs_get(labels, source->key) : NULL;
    }
    const char *value = pairs_get(&subject->labels, source->key);
    if (!value && !strings_contain(knowledge->read, source->key)) {
        usage->coverage.undescribed = true;
        usage_note(usage, text_or(knowledge->unread ? pairs_get(knowledge->unread, source->key) : NULL, ""));
    }
    return value;
}

static Finding judge(const Dimensions *dimensions, const Subject *subject, const Knowledge *knowledge, Usage *usage)
{
    AUTO(array_done) Pairs values = {0};
    AUTO(buffer_done) Buffer sources = {0};
    ARRAY_FOREACH (dimension, dimensions) {
        const char *value = NULL;
        size_t place = 0;
        for (; text_empty(value) && place < dimension->sources.count; place++)
            if (applies(&dimension->sources.items[place], subject->account, usage->start))
                value = value_of(&dimension->sources.items[place], subject, knowledge, usage);
        buffer_separate(&sources, ",");
        if (text_empty(value)) {
            buffer_add_char(&sources, '-');
            continue;
        }
        buffer_printf(&sources, "%zu", place - 1);
        *ARRAY_PUSH(&values) = (Pair){dimension->name, value};
        if (was_cut(value))
            usage_note(usage, arena_printf(&usage->arena, "a value of the dimension %s was cut to %d bytes",
                                           dimension->name, DIMENSION_VALUE_LIMIT));
    }
    return (Finding){json_print_pairs(&values, &usage->arena),
                     values.count ? arena_strdup(&usage->arena, sources.data) : ""};
}

void dimensions_assign(const Dimensions *dimensions, const Knowledge *knowledge, Usage *usage)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(map_done) Map findings = {0};
    AUTO(buffer_done) Buffer key = {0};
    usage->coverage.undescribed = false;
    ARRAY_FOREACH (resource, &usage->resources) {
        const Attributes *attributes = resource->attributes ? resource->attributes : &NO_ATTRIBUTES;
        Subject subject = {&resource->account, *attributes->pod && account_has_namespace(&resource->account),
                           .has_node = *attributes->node};
        Finding finding = {"", ""};
        if (dimensions->count) {
            buffer_truncate(&key, 0);
            buffer_printf(&key, "%d%d%s\xFF%s\xFF%s", subject.has_pod, subject.has_node, resource->account.project,
                          resource->account.namespace, attributes->labels);
            MapEntry *entry = map_entry(&findings, key.data);
            if (!entry->value) {
                AUTO(arena_done) Arena scratch = {0};
                subject.labels = json_parse_pairs(attributes->labels, &scratch);
                entry->value = arena_alloc(&arena, 1, sizeof finding);
                *(Finding *)entry->value = judge(dimensions, &subject, knowledge, usage);
            }
            finding = *(const Finding *)entry->value;
        }
        resource->account.dimensions = finding.dimensions;
        if (resource->attributes || *finding.sources)
            usage_attributes(usage, resource)->sources = finding.sources;
    }
}

const DimensionSource *dimension_source(const Dimensions *dimensions, size_t place, const char *sources)
{
    for (size_t i = 0; sources && i < place; i++)
        sources = text_after(strchr(sources, ','), ",");
    if (text_empty(sources) || *sources == '-')
        return NULL;
    const Dimension *dimension = &dimensions->items[place];
    size_t number = strtoul(sources, NULL, 10);
    return number < dimension->sources.count ? &dimension->sources.items[number] : NULL;
}
