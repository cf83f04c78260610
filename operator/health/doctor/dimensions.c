#include "health/doctor/dimensions.h"

#include "base/text.h"
#include "json/json.h"

static void note_method(Survey *survey, SourceKind kind, bool served, const char *name)
{
    survey->served[kind] |= served;
    if (!served && name)
        *ARRAY_PUSH(&survey->unserved[kind]) = name;
}

static void add_values(Survey *survey, const Account *account)
{
    AUTO(arena_done) Arena scratch = {0};
    Pairs values = json_parse_pairs(account->dimensions, &scratch);
    for (size_t i = 0; i < survey->dimensions->count; i++) {
        const char *value = pairs_get(&values, survey->dimensions->items[i].name);
        if (value)
            map_entry(&survey->values[i], value);
    }
}

void survey_add(Survey *survey, const char *item, const Method *method, const Usage *usage)
{
    bool held = false, pods = false, nodes = false;
    ARRAY_FOREACH (resource, &usage->resources) {
        const Attributes *attributes = resource->attributes ? resource->attributes : &NO_ATTRIBUTES;
        held |= !account_is_idle(&resource->account);
        pods |= *attributes->pod != '\0';
        nodes |= *attributes->node != '\0';
        add_values(survey, &resource->account);
    }
    survey->any |= held;
    /* A mapper may name a label that the series lack, which only usage can show. */
    pods = held ? pods : !text_empty(method->meter.mappers.pod);
    nodes = held ? nodes : !text_empty(method->meter.mappers.node);
    const char *name = method_is_quota(method) ? NULL : arena_printf(&survey->arena, "%s/%s", item, method->name);
    note_method(survey, SOURCE_POD_LABEL, pods, name);
    note_method(survey, SOURCE_NODE_LABEL, pods || nodes, name);
}

/* Appends a sentence if the dimension has a source of this kind that cannot serve some method, and says how much that
 * matters. A volume has no pod, so it is no fault that only some methods have one. */
static Severity judge_kind(const Survey *survey, const Dimension *dimension, SourceKind kind, Arena *arena,
                           Buffer *message)
{
    bool read = false;
    ARRAY_FOREACH (source, &dimension->sources)
        read |= source->kind == kind;
    if (!read || !survey->unserved[kind].count)
        return SEVERITY_OK;
    AUTO(array_done) Strings methods = {0};
    ARRAY_FOREACH (method, &survey->unserved[kind])
        *ARRAY_PUSH(&methods) = *method;
    buffer_printf(message, ". No %s applies to %s: that takes a label of the usage series in meter.mappers.%s",
                  SOURCE_KIND_NAMES[kind], names_join(&methods, "", arena),
                  kind == SOURCE_POD_LABEL ? "pod" : "node or pod");
    return survey->served[kind] ? SEVERITY_NOTE : SEVERITY_WARNING;
}

static Severity judge_values(const Survey *survey, size_t place, Arena *arena, Buffer *message)
{
    AUTO(array_done) Strings values = {0};
    MAP_FOREACH (entry, &survey->values[place])
        *ARRAY_PUSH(&values) = entry->key;
    if (survey->failure) {
        buffer_printf(message, "not checked: %s", survey->failure);
        return SEVERITY_WARNING;
    }
    if (values.count) {
        buffer_printf(message, "it has %s", names_join(&values, "\"", arena));
        return SEVERITY_OK;
    }
    if (!survey->any) {
        buffer_add(message, "nothing is in use, so no value can be seen");
        return SEVERITY_NOTE;
    }
    buffer_add(message, "it is empty for everything in use. Check its sources' keys, namespaces, projects and dates, "
                        "or end them with a value");
    return SEVERITY_WARNING;
}

static Severity worse(Severity left, Severity right)
{
    return left > right ? left : right;
}

Finding survey_judge(const Survey *survey, size_t place, Arena *arena)
{
    const Dimension *dimension = &survey->dimensions->items[place];
    AUTO(buffer_done) Buffer message = {0};
    Severity severity = judge_values(survey, place, arena, &message);
    severity = worse(severity, judge_kind(survey, dimension, SOURCE_POD_LABEL, arena, &message));
    severity = worse(severity, judge_kind(survey, dimension, SOURCE_NODE_LABEL, arena, &message));
    return (Finding){severity, .message = arena_printf(arena, "%s: %s", dimension->name, message.data)};
}

void survey_done(Survey *survey)
{
    for (size_t i = 0; i < DIMENSION_LIMIT; i++)
        map_done(&survey->values[i]);
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++)
        array_done(&survey->unserved[kind]);
    arena_done(&survey->arena);
}
