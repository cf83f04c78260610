#include "billing/hours/billing.h"

#include "base/text.h"
#include "base/timestamp.h"

int64_t listed_from(int64_t now)
{
    return hour_of(now) - LISTED_HOURS * HOUR;
}

static void forget_aliases(Billing *billing)
{
    array_done(&billing->aliases);
    arena_done(&billing->arena);
}

void billing_read_aliases(Billing *billing)
{
    forget_aliases(billing);
    billing->aliases = ledger_aliases(billing->ledger, billing->settings->cluster_name, &billing->arena);
}

void billing_done(Billing *billing)
{
    forget_aliases(billing);
    ledger_closep(&billing->ledger);
}

bool billing_same_cluster(const Billing *billing, const char *cluster, const Hour *hour)
{
    return aliases_match(&billing->aliases, ALIAS_CLUSTER, cluster, hour->id.cluster, hour->id.start);
}

bool stream_has(const Stream *stream, const Billing *billing, const Hour *hour)
{
    const PricedMethod *priced = stream->priced;
    return billing_same_cluster(billing, stream->cluster->name, hour) &&
           (aliases_match(&billing->aliases, ALIAS_KEY, priced->method->key, hour->id.key, hour->id.start) ||
            (text_equal(hour->item, priced->item) && text_equal(hour->method, priced->name)));
}

void stream_assign(Stream *stream, const Billing *billing, const Price *price, Hour *hour)
{
    AUTO(arena_done) Arena arena = {0};
    const Method *method = stream->priced->method;
    if (!stream->recipe) {
        Recipe recipe = recipe_of(method, &billing->plan->records, &stream->cluster->prometheus, &arena);
        stream->recipe = ledger_store_document(billing->ledger, recipe_encode(&recipe, &arena));
    }
    if (stream->price != price) {
        Terms terms = terms_of(stream->model, price, method);
        stream->terms = ledger_store_document(billing->ledger, terms_encode(&terms, &arena));
        stream->price = price;
    }
    hour->biller = billing->settings->cluster_name;
    hour->model = stream->model->name;
    hour->item = stream->priced->item;
    hour->method = stream->priced->name;
    hour->terms = stream->terms;
    hour->recipe = stream->recipe;
}
