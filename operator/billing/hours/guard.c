#include "billing/hours/guard.h"

#include "base/log.h"
#include "base/text.h"
#include "ledger/billers.h"

enum { TOKEN_LENGTH = 16 };

static MeterState *find_meter(const MeterStates *meters, const char *name)
{
    ARRAY_FOREACH (meter, meters)
        if (text_equal(meter->name, name))
            return meter;
    return NULL;
}

static bool is_ahead(const cJSON *mark, const MeterStates *meters, const MeterState *own)
{
    const MeterState *meter = find_meter(meters, json_string(mark, "cluster"));
    int64_t sequence = json_integer(mark, "sequence", 0);
    if (!sequence || text_equal(json_string(mark, "id"), own->forgiven))
        return false;
    return !meter || !text_equal(json_string(mark, "id"), meter->id) || meter->sequence < sequence;
}

static const KubeObject *model_ahead(const KubeObjects *models, const MeterStates *meters, const MeterState *own)
{
    ARRAY_FOREACH (model, models)
        if (is_ahead(json_get((*model)->json, "status.ledger"), meters, own))
            return *model;
    return NULL;
}

/* It holds for this ledger and this status alone, and accepting changes both. */
static Digest token_for(const MeterState *own, const char *cluster_uid, const cJSON *mark)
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

static Halt halt_for(const MeterState *own, const KubeObject *ahead, bool mismatch, const char *token)
{
    Halt halt = {.reason = mismatch ? "LedgerMismatch" : "LedgerBehind"};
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
static void adopt_former_names(const Books *books, const MeterStates *meters, const MeterState *own)
{
    ARRAY_FOREACH (meter, meters)
        if (meter != own && text_equal(meter->cluster_uid, own->cluster_uid) && !is_wanted(books->plan, meter->name))
            ledger_hand_over(books->ledger, meter->name, own->name);
}

Halt guard_check(const Books *books, const KubeObjects *models, const char *cluster_uid)
{
    AUTO(arena_done) Arena arena = {0};
    const char *name = books->settings->cluster_name;
    AUTO(array_done) MeterStates meters = ledger_meters(books->ledger, &arena);
    MeterState *own = find_meter(&meters, name);
    if (!own) {
        own = ARRAY_PUSH(&meters);
        *own = (MeterState){name, cluster_uid, arena_strdup(&arena, digest_random().text), 0, ""};
        ledger_save_meter(books->ledger, own);
    }

    const KubeObject *ahead = model_ahead(models, &meters, own);
    bool mismatch = !text_equal(own->cluster_uid, cluster_uid);
    if (ahead || mismatch) {
        const cJSON *mark = ahead ? json_get(ahead->json, "status.ledger") : NULL;
        Digest token = token_for(own, cluster_uid, mark);
        if (!is_accepted(models, token.text))
            return halt_for(own, ahead, mismatch, token.text);
        log_warning("the ledger is accepted as it is, through the annotation %s", ACCEPT_ANNOTATION);
        *own = (MeterState){name, cluster_uid, arena_strdup(&arena, digest_random().text), own->sequence,
                            ahead ? json_string(mark, "id") : own->id};
        ledger_save_meter(books->ledger, own);
    }
    adopt_former_names(books, &meters, own);
    return (Halt){0};
}

cJSON *guard_mark(const Books *books)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) MeterStates meters = ledger_meters(books->ledger, &arena);
    const MeterState *own = find_meter(&meters, books->settings->cluster_name);
    cJSON *mark = cJSON_CreateObject();
    json_set_string(mark, "cluster", books->settings->cluster_name);
    json_set_string(mark, "id", own ? own->id : "");
    json_set_integer(mark, "sequence", own ? own->sequence : 0);
    return mark;
}
