#include "finance/bill/objects.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "json/canonical.h"

static const KubeResource BILLS = {API_VERSION, "Bill", "bills"};
static const char *const OWN_LABELS[] = {API_GROUP "/model", API_GROUP "/month"};

static const char *own_label(const cJSON *object, size_t index)
{
    return text_or(json_entry(object, "metadata.labels", OWN_LABELS[index]), "");
}

Digest bill_digest(const cJSON *object)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %s ", own_label(object, 0), own_label(object, 1));
    if (json_member(object, "status"))
        json_print_canonical(json_member(object, "status"), &text);
    return digest_of(text.data, text.length);
}

static void *decode(cJSON *object)
{
    Digest *digest = xcalloc(1, sizeof *digest);
    *digest = bill_digest(object);
    cJSON_DeleteItemFromObjectCaseSensitive(object, "status");
    return digest;
}

KubeInformer *bills_informer_new(KubeClient *client)
{
    return kube_informer_new(client, &(KubeInformerOptions){.selection.collection.resource = &BILLS,
                                                            .decode = decode,
                                                            .free_value = free,
                                                            .on_error = log_watch_error});
}

cJSON *bill_object(const Bill *bill)
{
    cJSON *object = kube_body_new((KubeRef){&BILLS, bill->namespace, bill->heading->name});
    cJSON *labels = json_set(object, "metadata.labels", cJSON_CreateObject());
    cJSON_AddStringToObject(labels, OWN_LABELS[0], bill->heading->model);
    cJSON_AddStringToObject(labels, OWN_LABELS[1], bill->heading->month.text);
    json_set(object, "status", bill_status(bill));
    return object;
}

static void await_turn(BillWriter *writer)
{
    const int64_t cost = 1000 / BILL_WRITES_PER_SECOND, now = clock_monotonic();
    writer->paid_until = (writer->paid_until > now ? writer->paid_until : now) + cost;
    int64_t wait = writer->paid_until - now - BILL_WRITE_BURST * cost;
    if (wait > 0)
        stop_wait(wait);
}

static int apply_metadata(BillWriter *writer, KubeRef ref, const cJSON *object, Error *error)
{
    AUTO(json_freep) cJSON *body = cJSON_Duplicate(object, true);
    cJSON_DeleteItemFromObjectCaseSensitive(body, "status");
    await_turn(writer);
    AUTO(json_freep) cJSON *applied = kube_apply(writer->client, ref, "slark-bills", body, error);
    return applied ? 0 : -1;
}

int bill_write(BillWriter *writer, const cJSON *object, const KubeObject *cached, Error *error)
{
    KubeRef ref = {&BILLS, json_string(object, "metadata.namespace"), json_string(object, "metadata.name")};
    bool labelled = cached;
    for (size_t i = 0; labelled && i < COUNT_OF(OWN_LABELS); i++)
        labelled = text_equal(own_label(cached->json, i), own_label(object, i));
    if (labelled || apply_metadata(writer, ref, object, error) == 0) {
        await_turn(writer);
        if (kube_replace_status(writer->client, ref, json_member(object, "status"), error) == 0)
            return 0;
    }
    return error_wrap(error, "writing Bill %s/%s", ref.namespace, ref.name);
}

int bill_delete(BillWriter *writer, const KubeObject *cached, Error *error)
{
    await_turn(writer);
    if (kube_delete(writer->client, (KubeRef){&BILLS, cached->namespace, cached->name}, cached->uid, error) < 0)
        return error_wrap(error, "deleting Bill %s/%s", cached->namespace, cached->name);
    return 0;
}
