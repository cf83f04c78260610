#include "finance/budget/quotas.h"

#include <string.h>

#include "api/conditions.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/environment.h"

static const KubeResource QUOTAS = {"v1", "ResourceQuota", "resourcequotas"};

#define OWNER_LABEL API_GROUP "/budgets-of"
#define BUDGETS_ANNOTATION API_GROUP "/budgets"
#define KEYS_ANNOTATION API_GROUP "/blocked"

void blocks_add(Map *blocks, const char *namespace, const char *budget, const char *key)
{
    Block *block = map_value(blocks, namespace, sizeof *block);
    strings_add_once(&block->budgets, budget);
    strings_add_once(&block->keys, key);
}

void blocks_done(Map *blocks)
{
    MAP_FOREACH (entry, blocks) {
        Block *block = entry->value;
        array_done(&block->keys);
        array_done(&block->budgets);
    }
    map_done_values(blocks);
}

Quotas quotas_make(KubeClient *client, const char *owner)
{
    const KubeSelection selection = {.collection.resource = &QUOTAS, .field_selector = "metadata.name=" QUOTA_NAME};
    const KubeInformerOptions options = {.selection = selection, .on_error = log_watch_error};
    return (Quotas){client, owner, .cache = kube_informer_new(client, &options)};
}

void quotas_watch(Quotas *quotas)
{
    kube_informer_start(quotas->cache);
    quotas->watched = true;
}

static bool is_ours(const Quotas *quotas, const KubeObject *quota)
{
    return text_equal(json_entry(quota->json, "metadata.labels", OWNER_LABEL), quotas->owner);
}

static const char *annotation(const cJSON *quota, const char *name)
{
    return text_or(json_entry(quota, "metadata.annotations", name), "");
}

static bool lists(const char *list, const char *word)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

void quotas_keep(const Quotas *quotas, const KubeObjects *cached, const char *budget, const Strings *keys, Map *blocks)
{
    ARRAY_FOREACH (quota, cached) {
        if (!is_ours(quotas, *quota) || !lists(annotation((*quota)->json, BUDGETS_ANNOTATION), budget))
            continue;
        ARRAY_FOREACH (key, keys)
            if (lists(annotation((*quota)->json, KEYS_ANNOTATION), *key))
                blocks_add(blocks, (*quota)->namespace, budget, *key);
    }
}

static void annotate(cJSON *annotations, const char *name, Strings *words)
{
    AUTO(buffer_done) Buffer list = {0};
    ARRAY_SORT(words, strings_compare);
    ARRAY_FOREACH (word, words) {
        buffer_separate(&list, ",");
        buffer_add(&list, *word);
    }
    cJSON_AddStringToObject(annotations, name, buffer_text(&list));
}

static cJSON *quota_new(const Quotas *quotas, KubeRef ref, Block *block)
{
    cJSON *quota = kube_body_new(ref);
    cJSON_AddStringToObject(json_set(quota, "metadata.labels", cJSON_CreateObject()), OWNER_LABEL, quotas->owner);
    cJSON *annotations = json_set(quota, "metadata.annotations", cJSON_CreateObject());
    annotate(annotations, BUDGETS_ANNOTATION, &block->budgets);
    annotate(annotations, KEYS_ANNOTATION, &block->keys);
    cJSON *hard = json_set(quota, "spec.hard", cJSON_CreateObject());
    ARRAY_FOREACH (key, &block->keys)
        cJSON_AddStringToObject(hard, *key, "0");
    return quota;
}

/* What others have added to it is theirs. */
static bool shows(const cJSON *present, const cJSON *wanted)
{
    static const char *const maps[] = {"metadata.annotations", "spec.hard"};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        JSON_FOREACH (member, json_get(wanted, maps[i]))
            if (!text_equal(json_entry(present, maps[i], member->string), member->valuestring))
                return false;
    return true;
}

static void write_block(const Quotas *quotas, const char *namespace, const KubeObject *present, Block *block)
{
    if (present && !is_ours(quotas, present)) {
        block->reason = REASON_CONFLICT;
        error_fill(&block->failure, ERROR_CONFLICT, "ResourceQuota %s/" QUOTA_NAME " is someone else's; rename it",
                   namespace);
        return;
    }
    const KubeRef ref = {&QUOTAS, namespace, QUOTA_NAME};
    AUTO(json_freep) cJSON *wanted = quota_new(quotas, ref, block);
    if (present && shows(present->json, wanted))
        return;
    AUTO(json_freep) cJSON *applied = kube_apply(quotas->client, ref, "slark-budgets", wanted, &block->failure);
    block->reason = applied ? NULL : REASON_WRITE_FAILED;
    if (applied)
        log_info("blocking %s in namespace %s", annotation(wanted, KEYS_ANNOTATION), namespace);
    else
        error_prefix(&block->failure, "writing ResourceQuota %s/" QUOTA_NAME, namespace);
}

static void lift_block(const Quotas *quotas, const KubeObject *quota, Map *blocks)
{
    Error error;
    if (kube_delete(quotas->client, (KubeRef){&QUOTAS, quota->namespace, QUOTA_NAME}, quota->uid, &error) == 0) {
        log_info("no longer blocking in namespace %s", quota->namespace);
        return;
    }
    error_prefix(&error, "deleting ResourceQuota %s/" QUOTA_NAME, quota->namespace);
    *(Block *)map_value(blocks, quota->namespace, sizeof(Block)) =
        (Block){.reason = REASON_WRITE_FAILED, .failure = error};
}

void quotas_write(const Quotas *quotas, const KubeObjects *cached, Map *blocks)
{
    MAP_FOREACH (entry, blocks)
        write_block(quotas, entry->key, kube_objects_find(cached, entry->key, QUOTA_NAME), entry->value);
    ARRAY_FOREACH (quota, cached)
        if (is_ours(quotas, *quota) && !(*quota)->deleting && !map_has(blocks, (*quota)->namespace))
            lift_block(quotas, *quota, blocks);
}
