#include "slark/import/handwritten.h"

#include <string.h>

#include "api/field.h"
#include "base/text.h"
#include "slark/render/objects.h"

static bool is_absent(const cJSON *value)
{
    return !value || cJSON_IsNull(value);
}

/* An expr may be 1, and a method may be named 910. The API server keeps no spelling of a number, but the text of a
 * config does, and slark may take 1.10 or 010 as written. */
static const char *read_number(Handwritten *input, Place place, const char *path)
{
    const char *digits = json_print_to(json_get(place.node, path), &input->arena);
    if (place.in_config && strchr(digits, '.'))
        notes_loss(&input->notes, place, path, "the spelling of %s, which is read as the number %s; put it in quotes",
                   path, digits);
    else if (place.in_config)
        notes_remark(&input->notes, place, path,
                     "%s is read as the number %s; if it is spelled otherwise, put it in quotes", path, digits);
    return digits;
}

static const char *read_text(Handwritten *input, Place place, const char *path)
{
    const cJSON *value = json_get(place.node, path);
    if (cJSON_IsNumber(value))
        return read_number(input, place, path);
    if (!is_absent(value) && !cJSON_IsString(value))
        notes_loss(&input->notes, place, path, "%s, which must be text; put it in quotes", path);
    return json_string(place.node, path);
}

/* Says whether the node is a map, and names its members that are not `known`. */
static bool check_map(Handwritten *input, Place place, const char *what, const char *const known[])
{
    if (!cJSON_IsObject(place.node)) {
        if (!is_absent(place.node))
            notes_loss(&input->notes, place, "", "%s, which must be a map", what);
        return false;
    }
    JSON_FOREACH (member, place.node) {
        const char *const *name = known;
        while (*name && !text_equal(*name, member->string))
            name++;
        if (!*name)
            notes_loss(&input->notes, place_at(place, member), "",
                       "field \"%s\" of %s: a BillingItem has no such field", member->string, what);
    }
    return true;
}

static Place read_map(Handwritten *input, Place parent, const char *name, const char *const known[])
{
    Place place = place_at(parent, json_member(parent.node, name));
    return check_map(input, place, name, known) ? place : place_at(parent, NULL);
}

static const cJSON *read_list(Handwritten *input, Place parent, const char *path)
{
    const cJSON *list = json_get(parent.node, path);
    if (!is_absent(list) && !cJSON_IsArray(list))
        notes_loss(&input->notes, parent, path, "%s, which must be a list", path);
    return cJSON_IsArray(list) ? list : NULL;
}

static void read_rule(Handwritten *input, Place rule, const cJSON *group, const char *interval)
{
    if (json_member(rule.node, "alert")) {
        notes_loss(&input->notes, rule, "", "alert %s: a BillingItem has only records; keep it in a PrometheusRule",
                   json_string(rule.node, "alert"));
        return;
    }
    if (!check_map(input, rule, "a rule", NAMES("record", "expr", "labels")))
        return;
    Record record = {.place = rule, .name = read_text(input, rule, "record"), .interval = interval};
    record.expr = read_text(input, rule, "expr");
    record.labelled = json_first(json_member(rule.node, "labels")) || json_first(json_member(group, "labels"));
    *ARRAY_PUSH(&input->records) = record;
}

static void read_groups(Handwritten *input, Place object)
{
    if (!json_first(read_map(input, object, "spec", NAMES("groups")).node))
        notes_remark(&input->notes, object, "", "it has no spec.groups");
    JSON_FOREACH (node, read_list(input, object, "spec.groups")) {
        Place group = place_at(object, node);
        if (!check_map(input, group, "a group", NAMES("name", "interval", "rules", "labels")))
            continue;
        const char *interval = read_text(input, group, "interval");
        if (!*interval)
            notes_remark(&input->notes, group, "", "group %s runs at Prometheus's default interval; 30s is assumed",
                         json_string(node, "name"));
        JSON_FOREACH (rule, read_list(input, group, "rules"))
            read_rule(input, place_at(group, rule), node, interval);
    }
}

static MappedQuery read_query(Handwritten *input, Place place)
{
    Place mappers = read_map(input, place, "mappers", NAMES("name", "namespace", "cluster", "project"));
    MappedQuery query = {.query = read_text(input, place, "query")};
    query.mappers.name = read_text(input, mappers, "name");
    query.mappers.namespace = read_text(input, mappers, "namespace");
    query.mappers.cluster = read_text(input, mappers, "cluster");
    query.mappers.project = read_text(input, mappers, "project");
    return query;
}

static void read_collection_entry(Handwritten *input, Place place)
{
    if (!check_map(input, place, "an entry", NAMES("kind", "category", "item", "period", "usage", "labels")))
        return;
    Place usage = read_map(input, place, "usage", NAMES("query", "step", "mappers"));
    Collected entry = {.place = place, .key = read_text(input, place, "item")};
    entry.kind = read_text(input, place, "kind");
    entry.category = read_text(input, place, "category");
    entry.period = read_text(input, place, "period");
    entry.step = read_text(input, usage, "step");
    entry.usage = read_query(input, usage);
    entry.labels = read_query(input, read_map(input, place, "labels", NAMES("query", "mappers")));
    if (*entry.key && *entry.category)
        *ARRAY_PUSH(&input->collected) = entry;
    else
        notes_loss(&input->notes, place, "", "an entry with no %s", *entry.key ? "category" : "item");
}

static Translation read_translation(Handwritten *input, Place parent, const char *name)
{
    Place place = read_map(input, parent, name, NAMES("en", "zh"));
    const char *en = read_text(input, place, "en");
    return (Translation){en, read_text(input, place, "zh")};
}

static void read_display_method(Handwritten *input, Place place, const char *category)
{
    if (!check_map(input, place, "a method", NAMES("name", "displayname", "item", "divisor", "unit")))
        return;
    const cJSON *divisor = json_member(place.node, "divisor");
    Displayed method = {.place = place, .category = category, .divisor = is_absent(divisor) ? NULL : divisor};
    method.name = read_text(input, place, "name");
    method.key = read_text(input, place, "item");
    method.display_name = read_translation(input, place, "displayname");
    method.unit = read_translation(input, place, "unit");
    *ARRAY_PUSH(&input->displayed) = method;
}

static void read_display_entry(Handwritten *input, Place place)
{
    if (!check_map(input, place, "an entry", NAMES("name", "displayname", "methods")))
        return;
    Category category = {.place = place, .name = read_text(input, place, "name")};
    if (!*category.name) {
        notes_loss(&input->notes, place, "", "an entry with no name");
        return;
    }
    category.display_name = read_translation(input, place, "displayname");
    *ARRAY_PUSH(&input->categories) = category;
    JSON_FOREACH (method, read_list(input, place, "methods"))
        read_display_method(input, place_at(place, method), category.name);
}

static void read_entries(Handwritten *input, Place list, ObjectKind kind)
{
    if (!cJSON_IsArray(list.node)) {
        notes_loss(&input->notes, list, "", "the config, which must be a list of entries");
        return;
    }
    JSON_FOREACH (entry, list.node)
        (kind == OBJECT_COLLECTION ? read_collection_entry : read_display_entry)(input, place_at(list, entry));
}

static void read_config(Handwritten *input, Place object, ObjectKind kind)
{
    const char *text = read_text(input, read_map(input, object, "data", NAMES("config")), "config");
    read_map(input, object, "binaryData", NAMES(NULL));
    YamlDocuments *documents = ARRAY_PUSH(&input->configs);
    Error error;
    if (yaml_read("", text, strlen(text), documents, &error) < 0) {
        notes_loss(&input->notes, object, "data.config", "data.config, line %s",
                   text_or(text_after(error.message, ":"), error.message));
        return;
    }
    if (!documents->count)
        notes_loss(&input->notes, object, "data.config", "data.config is missing or empty");
    int line = object.document ? yaml_line(object.document, object.node, "data.config") : 0;
    ARRAY_FOREACH (document, documents)
        read_entries(input, (Place){object.file, object.object, document, document->root, line, true}, kind);
}

static bool has_label(const cJSON *object, const char *label)
{
    return text_equal(json_entry(object, "metadata.labels", label), "true") ||
           cJSON_IsTrue(json_member(json_get(object, "metadata.labels"), label));
}

static bool is_of_kind(const cJSON *object, ObjectKind kind)
{
    return text_equal(json_string(object, "kind"), object_api_kind(kind)) &&
           (kind == OBJECT_RULE || has_label(object, kind == OBJECT_COLLECTION ? COLLECTION_LABEL : DISPLAY_LABEL));
}

/* Namespaces and the rule's labels are the operator's flags, not part of an item. */
static void check_placement(Handwritten *input, Place object, ObjectKind kind)
{
    static const char *const flags[OBJECT_KINDS] = {
        [OBJECT_RULE] = "rule", [OBJECT_COLLECTION] = "collection", [OBJECT_DISPLAY] = "display"};
    const char *ours = object_namespace(kind, input->placement);
    if (!text_equal(text_or(json_string(object.node, "metadata.namespace"), ours), ours))
        notes_remark(&input->notes, object, "metadata.namespace", "its successor goes to %s; see --%s-namespace", ours,
                     flags[kind]);
    if (kind != OBJECT_RULE)
        return;
    ARRAY_FOREACH (label, &input->placement->rule_labels)
        if (!text_equal(json_entry(object.node, "metadata.labels", label->name), label->value))
            notes_remark(&input->notes, object, "metadata.labels",
                         "its successor is labelled %s=%s, which Prometheus may not select; see --rule-labels",
                         label->name, label->value);
}

static void read_object(Handwritten *input, Place object, ObjectKind kind)
{
    const char *item = object_item(kind, object.node);
    if (item) {
        notes_remark(&input->notes, object, "", "skipped: it is generated from BillingItem %s", item);
        return;
    }
    check_placement(input, object, kind);
    if (kind == OBJECT_RULE)
        read_groups(input, object);
    else
        read_config(input, object, kind);
}

Place handwritten_place(Handwritten *input, const char *file, const YamlDocument *document, const cJSON *object)
{
    const char *namespace = json_string(object, "metadata.namespace");
    const char *name = arena_printf(&input->arena, "%s %s%s%s", json_string(object, "kind"), namespace,
                                    *namespace ? "/" : "", text_or(json_string(object, "metadata.name"), "(no name)"));
    return (Place){.file = file, .object = name, .document = document, .node = object};
}

void handwritten_add(Handwritten *input, Place object)
{
    bool known = false;
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        if (is_of_kind(object.node, kind)) {
            read_object(input, object, kind);
            known = true;
        }
    if (!known)
        notes_remark(&input->notes, object, "",
                     "skipped: it is neither a PrometheusRule nor a ConfigMap with " COLLECTION_LABEL
                     " or " DISPLAY_LABEL " set to \"true\"");
}

void handwritten_done(Handwritten *input)
{
    ARRAY_FOREACH (documents, &input->configs)
        yaml_documents_done(documents);
    array_done(&input->configs);
    array_done(&input->records);
    array_done(&input->collected);
    array_done(&input->categories);
    array_done(&input->displayed);
    notes_done(&input->notes);
    arena_done(&input->arena);
}
