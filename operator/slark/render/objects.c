#include "slark/render/objects.h"

#include <stdio.h>

#include "base/text.h"
#include "yaml/yaml.h"

#define ITEM_LABEL API_GROUP "/item"

static const char *const CONTENT_FIELDS[] = {"spec", "data", "binaryData"};

const char *object_api_kind(ObjectKind kind)
{
    return kind == OBJECT_RULE ? "PrometheusRule" : "ConfigMap";
}

const char *object_namespace(ObjectKind kind, const Placement *placement)
{
    if (kind == OBJECT_RULE)
        return placement->rule_namespace;
    return kind == OBJECT_COLLECTION ? placement->collection_namespace : placement->display_namespace;
}

ObjectName object_name(ObjectKind kind, const char *item)
{
    static const struct {
        const char *prefix, *suffix;
    } affixes[OBJECT_KINDS] = {
        [OBJECT_RULE] = {"", "-billing-recording"},
        [OBJECT_COLLECTION] = {"slark-agent-", "-config"},
        [OBJECT_DISPLAY] = {"slark-display-config-for-", ""},
    };
    ObjectName name;
    snprintf(name.text, sizeof name.text, "%s%s%s", affixes[kind].prefix, item, affixes[kind].suffix);
    return name;
}

static bool writes_record(const Verdict *verdict, const char *name)
{
    ARRAY_FOREACH (record, &verdict->claims.records)
        if (text_equal(record->name, name))
            return record->written;
    return false;
}

bool object_needed(ObjectKind kind, const Verdict *verdict)
{
    if (kind != OBJECT_RULE)
        return verdict->claims.keys.count > 0 && !verdict->item->without_slark;
    ARRAY_FOREACH (record, &verdict->claims.records)
        if (record->written)
            return true;
    return false;
}

static cJSON *render_groups(const Verdict *verdict)
{
    const BillingItem *item = verdict->item;
    AUTO(buffer_done) Buffer name = {0};
    buffer_printf(&name, RULE_GROUP_PREFIX "%s", item->name);

    cJSON *groups = cJSON_CreateArray();
    cJSON *group = json_push_object(groups);
    json_set_string(group, "name", buffer_text(&name));
    json_set_string(group, "interval", item->rule_interval);
    cJSON *rules = json_set(group, "rules", cJSON_CreateArray());
    ARRAY_FOREACH (record, &item->records) {
        if (!writes_record(verdict, record->name))
            continue;
        cJSON *rule = json_push_object(rules);
        json_set_string(rule, "record", record->name);
        json_set_string(rule, "expr", record->value);
    }
    return groups;
}

static cJSON *render_collection(const BillingItem *item)
{
    cJSON *entries = cJSON_CreateArray();
    ARRAY_FOREACH (method, &item->methods) {
        if (!method->enabled)
            continue;
        cJSON *entry = json_push_object(entries);
        json_set_string(entry, "kind", method->kind);
        json_set_string(entry, "category", item->category);
        json_set_string(entry, "item", method->key);
        json_set_string(entry, "period", method->period);
        json_set_string(entry, "usage.query", method->usage.query);
        json_set_string(entry, "usage.step", method->slark_step);
        json_set(entry, "usage.mappers", mappers_encode(&method->usage.mappers));
        if (text_empty(method->labels.query))
            continue;
        json_set_string(entry, "labels.query", method->labels.query);
        json_set(entry, "labels.mappers", mappers_encode(&method->labels.mappers));
    }
    return entries;
}

static cJSON *render_translation(const Translation *text)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "zh", text->zh);
    json_set_string(json, "en", text->en);
    return json;
}

static cJSON *render_display(const BillingItem *item)
{
    cJSON *entries = cJSON_CreateArray();
    cJSON *entry = json_push_object(entries);
    json_set_string(entry, "name", item->category);
    json_set(entry, "displayname", render_translation(&item->display_name));
    cJSON *methods = json_set(entry, "methods", cJSON_CreateArray());
    ARRAY_FOREACH (method, &item->methods) {
        if (!method->enabled)
            continue;
        cJSON *json = json_push_object(methods);
        json_set_string(json, "name", method->name);
        json_set(json, "displayname", render_translation(&method->display_name));
        json_set_string(json, "item", method->key);
        json_set_integer(json, "divisor", method->divisor);
        json_set(json, "unit", render_translation(&method->unit));
    }
    return entries;
}

static cJSON *render_config(ObjectKind kind, const BillingItem *item)
{
    AUTO(json_freep) cJSON *entries = kind == OBJECT_COLLECTION ? render_collection(item) : render_display(item);
    AUTO(buffer_done) Buffer text = {0};
    yaml_print(entries, &text);
    return cJSON_CreateString(buffer_text(&text));
}

cJSON *object_labels(ObjectKind kind, const BillingItem *item, const Placement *placement)
{
    cJSON *labels = kind == OBJECT_RULE ? json_from_pairs(&placement->rule_labels) : cJSON_CreateObject();
    if (kind != OBJECT_RULE)
        cJSON_AddStringToObject(labels, kind == OBJECT_COLLECTION ? COLLECTION_LABEL : DISPLAY_LABEL, "true");
    /* A rule selector may ask for another value. */
    if (!json_member(labels, MANAGED_BY_LABEL))
        cJSON_AddStringToObject(labels, MANAGED_BY_LABEL, OPERATOR_NAME);
    cJSON_AddStringToObject(labels, ITEM_LABEL, item->name);
    return labels;
}

static cJSON *render_owners(const BillingItem *item)
{
    cJSON *owners = cJSON_CreateArray();
    cJSON *owner = json_push_object(owners);
    json_set_string(owner, "apiVersion", API_VERSION);
    json_set_string(owner, "kind", "BillingItem");
    json_set_string(owner, "name", item->name);
    json_set_string(owner, "uid", item->uid);
    json_set(owner, "controller", cJSON_CreateTrue());
    return owners;
}

cJSON *object_render(ObjectKind kind, const Verdict *verdict, const Placement *placement)
{
    const BillingItem *item = verdict->item;
    cJSON *object = cJSON_CreateObject();
    json_set_string(object, "apiVersion", kind == OBJECT_RULE ? "monitoring.coreos.com/v1" : "v1");
    json_set_string(object, "kind", object_api_kind(kind));
    json_set_string(object, "metadata.name", object_name(kind, item->name).text);
    json_set_string(object, "metadata.namespace", object_namespace(kind, placement));
    json_set(object, "metadata.labels", object_labels(kind, item, placement));
    if (!text_empty(item->uid))
        json_set(object, "metadata.ownerReferences", render_owners(item));
    if (kind == OBJECT_RULE)
        json_set(object, "spec.groups", render_groups(verdict));
    else
        json_set(object, "data.config", render_config(kind, item));
    return object;
}

const cJSON *object_owner(const cJSON *object)
{
    JSON_FOREACH (owner, json_get(object, "metadata.ownerReferences"))
        if (text_equal(json_string(owner, "kind"), "BillingItem") &&
            text_after(json_string(owner, "apiVersion"), API_GROUP "/"))
            return owner;
    return NULL;
}

const char *object_item(ObjectKind kind, const cJSON *object)
{
    const char *marks[] = {json_string(object_owner(object), "name"),
                           json_entry(object, "metadata.labels", ITEM_LABEL)};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (!text_empty(marks[i]) && text_equal(object_name(kind, marks[i]).text, json_string(object, "metadata.name")))
            return marks[i];
    return NULL;
}

bool object_content_matches(const cJSON *live, const cJSON *wanted)
{
    for (size_t i = 0; i < COUNT_OF(CONTENT_FIELDS); i++)
        if (!json_equal(json_member(live, CONTENT_FIELDS[i]), json_member(wanted, CONTENT_FIELDS[i])))
            return false;
    return true;
}

bool object_matches(const cJSON *live, const cJSON *wanted)
{
    JSON_FOREACH (label, json_get(wanted, "metadata.labels"))
        if (!json_equal(label, json_member(json_get(live, "metadata.labels"), label->string)))
            return false;
    return text_equal(json_string(object_owner(live), "uid"), json_string(object_owner(wanted), "uid")) &&
           object_content_matches(live, wanted);
}

void object_replace_content(cJSON *live, const cJSON *wanted)
{
    for (size_t i = 0; i < COUNT_OF(CONTENT_FIELDS); i++) {
        const cJSON *content = json_member(wanted, CONTENT_FIELDS[i]);
        cJSON_DeleteItemFromObjectCaseSensitive(live, CONTENT_FIELDS[i]);
        if (content)
            json_set(live, CONTENT_FIELDS[i], cJSON_Duplicate(content, true));
    }
}
