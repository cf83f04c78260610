#include "init/suggestions.h"

#include <ctype.h>
#include <string.h>

#include "api/costmodel.h"
#include "base/text.h"
#include "init/parameters.h"
#include "prom/posix.h"

enum { SOURCES_SUGGESTED = 6 };

/* The patterns are of a key's end, in lower case and with _ for all punctuation. */
static const struct {
    const char *name, *pattern;
    bool of_nodes;
} TOPICS[] = {
    {"team", "team|squad|tribe", false},
    {"department", "department|dept|division|business_?unit", false},
    {"cost-center", "cost_?cent(er|re)", false},
    {"owner", "owner|user", false},
    {"environment", "environment|env", false},
    {"pool", "(node_?|agent)?pool|node_?group(_name)?", true},
    {"capacity-type", "capacity_?type|spot|scalesetpriority", true},
    {"application", "application|app|app_kubernetes_io_name", false},
};

/* What Kubernetes and the usual tools put on objects, and that names no payer. */
#define MACHINERY                                                                                                     \
    ".*(kubernetes_io|k8s_io|helm_sh|hash|uid|generation|revision|version|conflict[0-9]+).*|job_name|chart|heritage|" \
    "release|name"

static const SourceKind FIELDS[BEARERS] = {SOURCE_NAMESPACE_LABEL, SOURCE_POD_LABEL, SOURCE_NODE_LABEL};

static const char *simplify(const char *key, Arena *arena)
{
    char *plain = arena_strdup(arena, key);
    for (char *at = plain; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
    return plain;
}

static bool is_about(size_t topic, Bearer bearer, const char *plain, Arena *arena)
{
    return TOPICS[topic].of_nodes == (bearer == BEARER_NODE) &&
           posix_matches(arena_printf(arena, "(.*_)?(%s)", TOPICS[topic].pattern), plain);
}

/* The name of the dimension for a label of no topic, or NULL if it would make none. */
static const char *name_other(Bearer bearer, const MapEntry *label, Arena *arena)
{
    const char *plain = simplify(label->key, arena);
    for (size_t topic = 0; topic < COUNT_OF(TOPICS); topic++)
        if (is_about(topic, bearer, plain, arena))
            return NULL;
    if (bearer == BEARER_NODE || map_count(label->value) < 2 || posix_matches(MACHINERY, plain))
        return NULL;
    const char *name = simplify(text_or(strrchr(label->key, '/'), label->key), arena);
    return name + (*name == '_');
}

/* Would a CostModel take it? */
static bool is_valid(const char *name, const char *key, Arena *arena)
{
    AUTO(json_freep) cJSON *list = cJSON_CreateArray();
    cJSON *dimension = json_push_object(list);
    json_set_string(dimension, "name", name);
    json_set_string(json_push_object(cJSON_AddArrayToObject(dimension, "sources")), "podLabel", key);
    return dimensions_decode(list, arena, &(Dimensions){0}, &(Error){0}) == 0;
}

static void add_source(Suggestions *suggestions, const char *name, Bearer bearer, const MapEntry *label, Arena *arena)
{
    if (!name || !is_valid(name, label->key, arena))
        return;
    Suggestion *found = NULL;
    ARRAY_FOREACH (suggestion, suggestions)
        found = text_equal(suggestion->name, name) ? suggestion : found;
    if (!found && suggestions->count == DIMENSION_LIMIT)
        return;
    found = found ? found : ARRAY_PUSH(suggestions);
    found->name = name;
    MAP_FOREACH (value, (const Map *)label->value)
        *ARRAY_PUSH(&found->values) = value->key;
    const char *field = SOURCE_KIND_NAMES[FIELDS[bearer]];
    ARRAY_FOREACH (source, &found->sources)
        if (text_equal(source->name, field) && text_equal(source->value, label->key))
            return;
    if (found->sources.count < SOURCES_SUGGESTED)
        *ARRAY_PUSH(&found->sources) = (Pair){field, label->key};
}

/* Namespaces come before pods, whose labels tenants write. */
void suggestions_add(Suggestions *suggestions, const Map *const labels[BEARERS], Arena *arena)
{
    for (size_t topic = 0; topic < COUNT_OF(TOPICS); topic++)
        for (Bearer bearer = 0; bearer < BEARERS; bearer++)
            MAP_FOREACH (label, labels[bearer])
                if (is_about(topic, bearer, simplify(label->key, arena), arena))
                    add_source(suggestions, TOPICS[topic].name, bearer, label, arena);
    for (Bearer bearer = 0; bearer < BEARERS; bearer++)
        MAP_FOREACH (label, labels[bearer])
            add_source(suggestions, name_other(bearer, label, arena), bearer, label, arena);
}

void suggestions_done(Suggestions *suggestions)
{
    ARRAY_FOREACH (suggestion, suggestions) {
        array_done(&suggestion->sources);
        array_done(&suggestion->values);
    }
    array_done(suggestions);
}
