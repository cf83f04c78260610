#include "runtime/publisher.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/crypto.h"
#include "base/map.h"
#include "base/text.h"
#include "kube/fields.h"

struct Publisher {
    KubeClient *client;
    const char *manager;
    KubeStatusWriter *writer; /* which insists on what it was given, and so is only for a process with both roles */
    Map last_pass, this_pass; /* with no writer: an item's UID to the digest of what was last said */
    Error failure;
};

Publisher *publisher_new(Environment *environment, const char *manager)
{
    Publisher *publisher = xcalloc(1, sizeof *publisher);
    *publisher = (Publisher){.client = environment->client, .manager = manager};
    if (environment->settings->roles.agent && environment->settings->roles.server)
        publisher->writer = kube_status_writer_new(
            &(KubeStatusWriterOptions){environment->client, environment->items, manager, log_queue_error});
    return publisher;
}

static Digest digest_statement(const KubeObject *item, const cJSON *fields, const KubeCondition *condition)
{
    AUTO(buffer_done) Buffer text = {0};
    json_print(fields, &text);
    buffer_printf(&text, "%" PRId64 " %s %s", item->generation, condition->reason, condition->message);
    return digest_of(text.data, text.length);
}

static bool must_correct(const KubeObject *item, const KubeCondition *condition)
{
    const char *shown = kube_condition_status(item, condition->type);
    return !shown || (text_equal(shown, "True") && !text_equal(condition->status, "True"));
}

static void write_once(Publisher *publisher, const KubeObject *item, const cJSON *status, Digest digest,
                       const KubeCondition *condition)
{
    const char *said = map_get(&publisher->last_pass, item->uid);
    bool news = said ? !text_equal(said, digest.text) : !kube_fields_shown(status, json_member(item->json, "status"));
    KubeRef ref = {&BILLING_ITEMS, NULL, item->name};
    const KubeVersion seen = {item->uid, item->resource_version};
    Error error;
    if ((news || must_correct(item, condition)) &&
        kube_apply_status(publisher->client, ref, seen, publisher->manager, status, &error) < 0 &&
        error.kind != ERROR_NOT_FOUND) {
        error_prefix(&error, "writing the status of %s", item->name);
        publisher->failure = error;
        digest = (Digest){0};
    }
    map_entry(&publisher->this_pass, item->uid)->value = xstrdup(digest.text);
}

void publisher_submit(Publisher *publisher, const KubeObject *item, cJSON *fields, const KubeCondition conditions[],
                      size_t count)
{
    AUTO(json_freep) cJSON *status = fields;
    Digest digest = publisher->writer ? (Digest){0} : digest_statement(item, fields, conditions);
    for (size_t i = 0; i < count; i++)
        kube_condition_set(status, item, conditions[i], clock_now());
    if (publisher->writer)
        kube_status_writer_submit(publisher->writer, item, TAKE(status));
    else
        write_once(publisher, item, status, digest, conditions);
}

int publisher_end_pass(Publisher *publisher, Error *error)
{
    map_done_values(&publisher->last_pass);
    publisher->last_pass = publisher->this_pass;
    publisher->this_pass = (Map){0};
    if (!publisher->failure.kind)
        return 0;
    *error = publisher->failure;
    publisher->failure = (Error){0};
    return -1;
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
