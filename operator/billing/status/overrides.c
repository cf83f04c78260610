#include "base/text.h"
#include "billing/price/matches.h"
#include "billing/status/private.h"
#include "ledger/accounts.h"

enum { UNMATCHED_LISTED = 256 };

typedef struct {
    Matches *matches;
    const char *cluster;
} Search;

static void note_account(void *context, const StoredAccount *stored)
{
    const Search *search = context;
    matches_add(search->matches, search->cluster, &stored->account);
}

/* The overrides are those in force now, not those that the hours were billed with, so that an edit shows at once. */
static void add_unmatched(const Billing *billing, const ModelPlan *planned, const PricedMethod *priced, cJSON *list)
{
    const Price *price = price_at(planned->model, priced->item, priced->name, billing->now);
    if (!price || !priced->method || !price->tariff.overrides.count)
        return;

    AUTO(arena_done) Arena arena = {0};
    HourFilter filter = {.from = listed_from(billing->now), .key = priced->method->key};
    AUTO(array_done) Hours hours = ledger_hours(billing->ledger, filter, &arena);
    AUTO(matches_done) Matches matches = {.tariff = &price->tariff};
    ARRAY_FOREACH (cluster, &planned->held_clusters) {
        AUTO(array_done) RevisionIds results = {0};
        ARRAY_FOREACH (hour, &hours)
            if (hour->result.id && text_equal(hour->id.cluster, *cluster))
                *ARRAY_PUSH(&results) = hour->result.id;
        /* The newest hour mostly has a match for all, and saves reading the rest. */
        for (size_t count = 1; results.count && !matches_has_all(&matches); count = results.count) {
            results.count -= count;
            const RevisionIds newest = {.items = results.items + results.count, .count = count};
            ledger_visit_accounts(billing->ledger, &newest, note_account, &(Search){&matches, *cluster});
        }
    }

    for (size_t i = 0; map_count(&matches.accounts) && i < price->tariff.overrides.count; i++) {
        AUTO(buffer_done) Buffer message = {0};
        if (cJSON_GetArraySize(list) == UNMATCHED_LISTED || !matches_explain_miss(&matches, i, &message))
            continue;
        cJSON *entry = json_push_object(list);
        json_set_string(entry, "item", priced->item);
        json_set_string(entry, "method", priced->name);
        json_set_integer(entry, "override", (int64_t)i);
        status_set_message(entry, message.data);
    }
}

cJSON *status_unmatched_overrides(const Billing *billing, const ModelPlan *planned)
{
    cJSON *list = cJSON_CreateArray();
    ARRAY_FOREACH (priced, &planned->priced)
        add_unmatched(billing, planned, priced, list);
    return list;
}
