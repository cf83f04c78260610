#include "billing/hours/guard.h"

#include "api/conditions.h"
#include "base/log.h"
#include "base/text.h"
#include "ledger/billers.h"

enum { TOKEN_LENGTH = 16 };

static Biller *find_biller(const Billers *billers, const char *name)
{
    ARRAY_FOREACH (biller, billers)
        if (text_equal(biller->name, name))
            return biller;
    return NULL;
}

static bool is_ahead(const cJSON *mark, const Billers *billers, const Biller *own)
{
    const Biller *biller = find_biller(billers, json_string(mark, "cluster"));
    int64_t sequence = json_integer(mark, "sequence", 0);
    if (!sequence || text_equal(json_string(mark, "id"), own->forgiven))
        return false;
    return !biller || !text_equal(json_string(mark, "id"), biller->id) || biller->sequence < sequence;
}

static const KubeObject *model_ahead(const KubeObjects *models, const Billers *billers, const Biller *own)
{
    ARRAY_FOREACH (model, models)
        if (is_ahead(json_get((*model)->json, "status.ledger"), billers, own))
            return *model;
    return NULL;
}

/* It holds for this ledger and this status alone, and accepting changes both. */
static Digest token_for(const Biller *own, const char *cluster_uid, const cJSON *mark)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %s %s", own->id, cluster_uid, json_string(mark, "id"));
    Digest token = digest_of(text.data, text.length);
    token.text[TOKEN_LENGTH] = '\0';
    return token;
}

static bool is_accepted(const KubeObjects *models, const char *token)
{
    ARRAY_FOREACH (model, models)
        if (text_equal(json_entry((*model)->json, "metadata.annotations", ACCEPT_ANNOTATION), token))
            return true;
    return false;
}

static Halt halt_for(const Biller *own, const KubeObject *ahead, bool mismatch, const char *token)
{
    Halt halt = {.reason = mismatch ? REASON_LEDGER_MISMATCH : REASON_LEDGER_BEHIND};
    AUTO(buffer_done) Buffer text = {0};
    if (mismatch)
        buffer_printf(&text,
                      "the ledger has cluster \"%s\" under another kube-system namespace. Give each cluster its own "
                      "--cluster-name; or, if this cluster replaces that one,",
                      own->name);
    else
        buffer_printf(&text,
                      "the ledger lacks results that CostModel %s shows (billed through %s). Restore the right ledger; "
                      "or, to measure what it lacks again at the present prices,",
                      ahead->name, text_or(json_string(ahead->json, "status.billedThrough"), "no hour"));
    buffer_printf(&text, " annotate a CostModel with %s=%s", ACCEPT_ANNOTATION, token);
    text_copy(halt.message, sizeof halt.message, text.data);
    return halt;
}

static bool is_wanted(const Plan *plan, const char *cluster)
{
    ARRAY_FOREACH (planned, &plan->models)
        if (strings_contain(&planned->wanted_clusters, cluster))
            return true;
    return false;
}

/* Another name with our kube-system namespace is our own from before --cluster-name changed, unless a model still has
 * a cluster of that name. */
static void adopt_former_names(const Billing *billing, const Billers *billers, const Biller *own)
{
    ARRAY_FOREACH (biller, billers)
        if (biller != own && text_equal(biller->cluster_uid, own->cluster_uid) &&
            !is_wanted(billing->plan, biller->name))
            ledger_hand_over(billing->ledger, biller->name, own->name);
}

Halt guard_check(const Billing *billing, const KubeObjects *models, const char *cluster_uid)
{
    AUTO(arena_done) Arena arena = {0};
    const char *name = billing->settings->cluster_name;
    AUTO(array_done) Billers billers = ledger_billers(billing->ledger, &arena);
    Biller *own = find_biller(&billers, name);
    if (!own) {
        own = ARRAY_PUSH(&billers);
        *own = (Biller){name, cluster_uid, arena_strdup(&arena, digest_random().text), 0, ""};
        ledger_save_biller(billing->ledger, own);
    }

    const KubeObject *ahead = model_ahead(models, &billers, own);
    bool mismatch = !text_equal(own->cluster_uid, cluster_uid);
    if (ahead || mismatch) {
        const cJSON *mark = ahead ? json_get(ahead->json, "status.ledger") : NULL;
        Digest token = token_for(own, cluster_uid, mark);
        if (!is_accepted(models, token.text))
            return halt_for(own, ahead, mismatch, token.text);
        log_warning("the ledger is accepted as it is, through the annotation %s", ACCEPT_ANNOTATION);
        *own = (Biller){name, cluster_uid, arena_strdup(&arena, digest_random().text), own->sequence,
                        ahead ? json_string(mark, "id") : own->id};
        ledger_save_biller(billing->ledger, own);
    }
    adopt_former_names(billing, &billers, own);
    return (Halt){0};
}

cJSON *guard_mark(const Billing *billing)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Billers billers = ledger_billers(billing->ledger, &arena);
    const Biller *own = find_biller(&billers, billing->settings->cluster_name);
    cJSON *mark = cJSON_CreateObject();
    json_set_string(mark, "cluster", billing->settings->cluster_name);
    json_set_string(mark, "id", own ? own->id : "");
    json_set_integer(mark, "sequence", own ? own->sequence : 0);
    return mark;
}
