#include "billing/hours/billing.h"

#include "billing/price/terms.h"
#include "ledger/corrections.h"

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

void billing_rename(Billing *billing, Alias rename)
{
    AUTO(array_done) Aliases added = aliases_added_by(&billing->aliases, rename);
    ARRAY_FOREACH (alias, &added)
        ledger_add_alias(billing->ledger, billing->settings->cluster_name, alias);
    if (rename.kind == ALIAS_CLUSTER)
        ledger_move_corrections(billing->ledger, rename.former, rename.name);
    billing_read_aliases(billing);
}

void billing_assign(const Billing *billing, Assignment *assignment)
{
    AUTO(arena_done) Arena arena = {0};
    Hour *hour = &assignment->hour;
    Stream *stream = assignment->stream;
    const Price *price = assignment->price;
    const Method *method = stream->priced->method;
    if (!stream->recipe) {
        Recipe recipe = recipe_of(method, &billing->plan->records, &stream->cluster->prometheus, &arena);
        stream->recipe = ledger_store_document(billing->ledger, recipe_encode(&recipe, &arena));
    }
    if (stream->price != price) {
        Terms terms = terms_of(stream->model, price, method, stream->cluster->name);
        stream->terms = ledger_store_document(billing->ledger, terms_encode(&terms, &arena));
        stream->price = price;
    }
    hour->biller = billing->settings->cluster_name;
    hour->opener = hour->model = stream->model->name;
    hour->item = stream->priced->item;
    hour->method = stream->priced->name;
    hour->terms = stream->terms;
    hour->recipe = stream->recipe;
}

void billing_add_hours(const Billing *billing, const Assignments *assignments)
{
    AUTO(array_done) Hours hours = {0};
    ARRAY_FOREACH (assignment, assignments) {
        billing_assign(billing, assignment);
        *ARRAY_PUSH(&hours) = assignment->hour;
    }
    ledger_add_hours(billing->ledger, &hours);
}
