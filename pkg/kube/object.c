#include "kube/object.h"

#include <stdatomic.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

typedef struct {
    KubeObject object; /* first, so that the two share an address */
    atomic_size_t references;
    void (*free_value)(void *value);
    cJSON *status_fields; /* by manager */
    char names[];         /* the object's strings, which `decode` may prune from the JSON */
} Counted;

static Counted *counted_new(const cJSON *metadata)
{
    const char *names[] = {json_string(metadata, "namespace"), json_string(metadata, "name"),
                           json_string(metadata, "uid"), json_string(metadata, "resourceVersion")};
    size_t size = sizeof(Counted);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        size += strlen(names[i]) + 1;
    Counted *counted = xcalloc(1, size);
    char *next = counted->names;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *original = names[i];
        names[i] = next;
        next = mempcpy(next, original, strlen(original) + 1);
    }
    counted->object =
        (KubeObject){.namespace = names[0], .name = names[1], .uid = names[2], .resource_version = names[3]};
    atomic_init(&counted->references, 1);
    return counted;
}

static cJSON *copy_status_fields(const cJSON *metadata)
{
    cJSON *by_manager = NULL;
    JSON_FOREACH (entry, json_member(metadata, "managedFields")) {
        const cJSON *fields = json_get(entry, "fieldsV1.f:status");
        if (!fields || !text_equal(json_string(entry, "operation"), "Apply"))
            continue;
        by_manager = by_manager ? by_manager : cJSON_CreateObject();
        cJSON_AddItemToObject(by_manager, json_string(entry, "manager"), cJSON_Duplicate(fields, true));
    }
    return by_manager;
}

const KubeObject *kube_object_new(cJSON *json, const KubeInformerOptions *options)
{
    cJSON *metadata = json_member(json, "metadata");
    Counted *counted = counted_new(metadata);
    KubeObject *object = &counted->object;
    object->generation = json_integer(metadata, "generation", 0);
    object->deleting = *json_string(metadata, "deletionTimestamp") != '\0';
    if (timestamp_parse(json_string(metadata, "creationTimestamp"), &object->created, &(Error){0}) < 0)
        object->created = 0;

    counted->status_fields = copy_status_fields(metadata);
    cJSON_DeleteItemFromObjectCaseSensitive(metadata, "managedFields");
    cJSON_DeleteItemFromObjectCaseSensitive(json_member(metadata, "annotations"),
                                            "kubectl.kubernetes.io/last-applied-configuration");
    object->json = json;
    object->value = options->decode ? options->decode(json) : NULL;
    counted->free_value = options->free_value;
    return object;
}

const KubeObject *kube_object_retain(const KubeObject *object)
{
    if (object)
        atomic_fetch_add(&((Counted *)object)->references, 1);
    return object;
}

void kube_object_release(const KubeObject *object)
{
    Counted *counted = (Counted *)object;
    if (!counted || atomic_fetch_sub(&counted->references, 1) > 1)
        return;
    if (object->value && counted->free_value)
        counted->free_value((void *)object->value);
    cJSON_Delete((cJSON *)object->json);
    cJSON_Delete(counted->status_fields);
    free(counted);
}

void kube_object_releasep(const KubeObject **object)
{
    kube_object_release(*object);
    *object = NULL;
}

char *kube_object_key(const char *namespace, const char *name)
{
    Buffer key = {0};
    buffer_add(&key, text_or(namespace, ""));
    buffer_separate(&key, "/");
    buffer_add(&key, text_or(name, ""));
    return buffer_take(&key);
}

const cJSON *kube_object_status_fields(const KubeObject *object, const char *manager)
{
    return json_member(((const Counted *)object)->status_fields, manager);
}

static int compare_objects(const void *left, const void *right)
{
    const KubeObject *first = *(const KubeObject *const *)left, *second = *(const KubeObject *const *)right;
    int order = strcmp(text_or(first->namespace, ""), text_or(second->namespace, ""));
    return order ? order : strcmp(first->name, second->name);
}

void kube_objects_sort(KubeObjects *objects)
{
    ARRAY_SORT(objects, compare_objects);
}

const KubeObject *kube_objects_find(const KubeObjects *objects, const char *namespace, const char *name)
{
    if (objects->count == 0)
        return NULL;
    const KubeObject *wanted = &(KubeObject){.namespace = namespace, .name = text_or(name, "")};
    const KubeObject **found = bsearch(&wanted, objects->items, objects->count, sizeof wanted, compare_objects);
    return found ? *found : NULL;
}

void kube_objects_done(KubeObjects *objects)
{
    ARRAY_FOREACH (object, objects)
        kube_object_release(*object);
    array_done(objects);
}
