#include "finance/invoice/show.h"

#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "billing/status/summary.h"
#include "finance/invoice/series.h"
#include "ledger/billers.h"

enum {
    WRITES_IN_A_PASS = 50,     /* so that many invoices hold up no closing */
    LARGEST_BODY = 768 * 1024, /* half of what etcd takes */
};

const KubeResource INVOICES = {API_VERSION, "Invoice", "invoices"};

typedef struct {
    cJSON *object;
    Digest digest;
} Write;

typedef struct {
    Showcase *showcase;
    const Period *period;
    bool withheld; /* its objects stay as they are */
    Arena arena;
    Map names, digests;
    ARRAY(Write) writes;
    bool more;
} Pass;

static void pass_done(Pass *pass)
{
    ARRAY_FOREACH (write, &pass->writes)
        json_freep(&write->object);
    array_done(&pass->writes);
    map_done(&pass->names);
    map_done_values(&pass->digests);
    arena_done(&pass->arena);
}

static cJSON *object_of(const Period *period, const char *name, const char *body)
{
    cJSON *status = json_parse(body, strlen(body), &(Error){0});
    status = status ? status : cJSON_CreateObject();
    if (strlen(body) > LARGEST_BODY) {
        cJSON_DeleteItemFromObjectCaseSensitive(status, "lines");
        json_set_string(status, "message",
                        "its lines are too many for an object; `slark-operator invoice` prints them");
    }
    return mirror_object((KubeRef){&INVOICES, .name = name}, period->model, month_format(period->month).text, status);
}

/* Without a body, it only finds out whether the period needs to be read with them. */
static void on_invoice(void *context, const StoredInvoice *stored)
{
    Pass *pass = context;
    const char *name = invoice_object_name(pass->period->model, stored->month, stored->payer, &pass->arena);
    map_entry(&pass->names, name);
    MapEntry *entry = map_entry(&pass->digests, stored->digest);
    entry->value = entry->value ? entry->value : map_remove(&pass->showcase->digests, stored->digest);
    AUTO(kube_object_releasep) const KubeObject *cached = kube_informer_get(pass->showcase->cache, NULL, name);
    if (pass->withheld || (entry->value && mirror_shows(cached, entry->value)))
        return;
    if (!stored->body || pass->writes.count == WRITES_IN_A_PASS) {
        pass->more = true;
        return;
    }
    AUTO(json_freep) cJSON *object = object_of(pass->period, name, stored->body);
    Digest *digest = map_value(&pass->digests, stored->digest, sizeof *digest);
    *digest = mirror_digest(object);
    if (!mirror_shows(cached, digest))
        *ARRAY_PUSH(&pass->writes) = (Write){TAKE(object), *digest};
}

/* Nobody sees a number before the model's status has the mark by which a ledger that lacks it is refused. */
static bool is_marked(const Period *period, const Plan *plan, const Biller *own)
{
    const ModelPlan *planned = plan_model(plan, period->model);
    if (!period->closed || !planned || !own || !text_equal(planned->model->mark.cluster, own->name))
        return true;
    return text_equal(planned->model->mark.id, own->id) && planned->model->mark.sequence >= period->sequence;
}

static bool issues(const Plan *plan, const char *model)
{
    const ModelPlan *planned = plan_model(plan, model);
    return planned && planned->model->invoicing.enabled &&
           text_equal(text_or(planned->model->invoicing.cluster, plan->cluster_name), plan->cluster_name);
}

/* It then ends early, and another follows. */
static bool is_full(const Pass *pass)
{
    return pass->more && pass->writes.count == WRITES_IN_A_PASS;
}

/* The models of other operators' periods go into `foreign`. */
static int read_invoices(Pass *pass, Ledger *ledger, const Plan *plan, int64_t now, Map *foreign, Error *error)
{
    ledger_begin(ledger, LEDGER_READ);
    AUTO(array_done) Periods periods = ledger_periods(ledger, &pass->arena);
    AUTO(array_done) Billers billers = ledger_billers(ledger, &pass->arena);
    for (size_t i = periods.count; i-- > 0 && !is_full(pass);) {
        const Period *period = pass->period = &periods.items[i];
        if (!text_equal(period->biller, plan->cluster_name) && !issues(plan, period->model)) {
            map_entry(foreign, period->model);
            continue;
        }
        if (period->month <= month_at(period->time_zone, now) - LISTED_MONTHS)
            continue;
        bool had_more = pass->more;
        pass->more = false;
        pass->withheld = text_equal(period->biller, plan->cluster_name) &&
                         !is_marked(period, plan, billers_find(&billers, plan->cluster_name));
        ledger_visit_invoices(ledger, period, NULL, false, on_invoice, pass);
        if (pass->more && pass->writes.count < WRITES_IN_A_PASS) {
            pass->more = false;
            ledger_visit_invoices(ledger, period, NULL, true, on_invoice, pass);
        }
        pass->more |= had_more;
    }
    return ledger_end(ledger, error);
}

/* A pass that has seen every invoice knows which are no longer of use. */
static void keep_digests(Pass *pass)
{
    Map *kept = &pass->showcase->digests;
    if (!is_full(pass))
        map_done_values(kept);
    MAP_FOREACH (entry, &pass->digests)
        map_entry(kept, entry->key)->value = TAKE(entry->value);
}

int showcase_update(Showcase *showcase, Ledger *ledger, const Plan *plan, int64_t now, Error *error)
{
    AUTO(pass_done) Pass pass = {.showcase = showcase};
    AUTO(map_done) Map foreign = {0};
    if (read_invoices(&pass, ledger, plan, now, &foreign, error) < 0)
        return -1;
    keep_digests(&pass);
    if (kube_informer_state(showcase->cache, error) != KUBE_INFORMER_SYNCED)
        return map_count(&pass.names) ? error_wrap(error, "the Invoice CRD must be installed and readable") : 0;

    /* One object's failure holds up no other. */
    int result = 0;
    ARRAY_FOREACH (write, &pass.writes) {
        const char *name = json_string(write->object, "metadata.name");
        AUTO(kube_object_releasep) const KubeObject *cached = kube_informer_get(showcase->cache, NULL, name);
        Error failure;
        if (stop_requested() || mirror_write(&showcase->mirror, write->object, &write->digest, cached, &failure) == 0)
            continue;
        if (failure.kind == ERROR_NOT_FOUND && cached)
            pass.more = true;
        else
            result = error_set(error, failure.kind, "%s", failure.message);
    }
    AUTO(kube_objects_done) KubeObjects cached = pass.more ? (KubeObjects){0} : kube_informer_list(showcase->cache);
    ARRAY_FOREACH (object, &cached)
        if (!stop_requested() && !(*object)->deleting && !map_has(&pass.names, (*object)->name) &&
            !map_has(&foreign, mirror_model(*object)) && mirror_delete(&showcase->mirror, *object, error) < 0)
            result = -1;
    return result < 0 ? -1 : pass.more || pass.writes.count;
}

void showcase_done(Showcase *showcase)
{
    map_done_values(&showcase->digests);
}
