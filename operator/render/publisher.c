#include "render/publisher.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/crypto.h"
#include "base/map.h"
#include "base/text.h"

struct Publisher {
    KubeStatusWriter *writer;
    bool knows_all;
    Map last_pass, this_pass; /* an item's UID to the digest of what was submitted */
};

const cJSON *condition_of(const KubeObject *object, const char *type)
{
    return json_find(json_get(object->json, "status.conditions"), "type", type);
}

const char *condition_status(const KubeObject *object, const char *type)
{
    const cJSON *condition = condition_of(object, type);
    bool current = json_integer(condition, "observedGeneration", -1) == object->generation;
    return current ? json_string(condition, "status") : NULL;
}

Publisher *publisher_new(Environment *environment, const char *manager)
{
    Publisher *publisher = xcalloc(1, sizeof *publisher);
    publisher->knows_all = environment->settings->roles.agent && environment->settings->roles.server;
    publisher->writer = kube_status_writer_new(&(KubeStatusWriterOptions){.client = environment->client,
                                                                          .informer = environment->items,
                                                                          .manager = manager,
                                                                          .on_error = log_queue_error});
    return publisher;
}

static bool is_news(Publisher *publisher, const KubeObject *item, const cJSON *status, const KubeCondition *condition)
{
    AUTO(buffer_done) Buffer text = {0};
    json_print(status, &text);
    buffer_printf(&text, "%" PRId64 " %s %s", item->generation, condition->reason, condition->message);
    Digest digest = digest_of(text.data, text.length);
    map_entry(&publisher->this_pass, item->uid)->value = xstrdup(digest.text);
    return !text_equal(map_get(&publisher->last_pass, item->uid), digest.text);
}

static bool must_correct(const KubeObject *item, const KubeCondition *condition)
{
    const char *shown = condition_status(item, condition->type);
    return !shown || (text_equal(shown, "True") && !text_equal(condition->status, "True"));
}

void publisher_submit(Publisher *publisher, const KubeObject *item, cJSON *status, const KubeCondition conditions[],
                      size_t count)
{
    if (!publisher->knows_all && !is_news(publisher, item, status, conditions) && !must_correct(item, conditions)) {
        cJSON_Delete(status);
        return;
    }
    for (size_t i = 0; i < count; i++)
        kube_condition_set(status, item, conditions[i], clock_now());
    kube_status_writer_submit(publisher->writer, item, status);
}

void publisher_sweep(Publisher *publisher)
{
    map_done_values(&publisher->last_pass);
    publisher->last_pass = publisher->this_pass;
    publisher->this_pass = (Map){0};
}

void publisher_free(Publisher *publisher)
{
    if (!publisher)
        return;
    kube_status_writer_free(publisher->writer);
    map_done_values(&publisher->last_pass);
    map_done_values(&publisher->this_pass);
    free(publisher);
}
