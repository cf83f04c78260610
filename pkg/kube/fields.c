#include "kube/fields.h"

#include <string.h>

#include "base/text.h"

static const char *list_key(const cJSON *list)
{
    return text_equal(list->string, "conditions") ? "type" : text_equal(list->string, "methods") ? "name" : NULL;
}

bool kube_fields_shown(const cJSON *part, const cJSON *whole)
{
    const char *key = cJSON_IsArray(part) ? list_key(part) : NULL;
    if (!key && !cJSON_IsObject(part))
        return json_equal(part, whole);
    if (!whole)
        return !part->child;
    JSON_FOREACH (child, part) {
        const cJSON *shown = key ? json_find(whole, key, json_string(child, key)) : json_member(whole, child->string);
        if (!kube_fields_shown(child, shown))
            return false;
    }
    return true;
}

/* A step of a FieldsV1 path is "f:" and a member's name, "k:" and an element's keys, "v:" and its value, or ".". */
static const cJSON *follow(const cJSON *parent, const char *step)
{
    if (strlen(step) < 2)
        return parent;
    if (text_after(step, "f:"))
        return json_member(parent, step + 2);
    AUTO(json_freep) cJSON *wanted = json_parse(step + 2, strlen(step + 2), &(Error){0});
    JSON_FOREACH (element, wanted ? parent : NULL)
        if (kube_fields_shown(wanted, element))
            return element;
    return NULL;
}

bool kube_fields_kept(const cJSON *part, const cJSON *owned)
{
    JSON_FOREACH (step, cJSON_IsObject(owned) ? owned : NULL) {
        const cJSON *child = follow(part, step->string);
        if (!child || !kube_fields_kept(child, step))
            return false;
    }
    return true;
}
