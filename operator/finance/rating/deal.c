#include "finance/rating/deal.h"

#include <string.h>

#include "api/currency.h"
#include "base/text.h"
#include "ledger/format/document.h"
#include "ledger/format/usage.h"

enum { DEAL_VERSION = 1 };

const char *deal_encode(const DealParts *parts, YearMonth month, Arena *arena)
{
    AUTO(json_freep) cJSON *json = document_new(DEAL_VERSION);
    json_set_string(json, "currency", parts->currency);
    json_set_string(json, "timeZone", parts->time_zone);
    cJSON_AddRawToObject(json, "invoicing", parts->invoicing->rules);
    json_set(json, "names", json_from_pairs(parts->names));
    cJSON *contracts = cJSON_AddArrayToObject(json, "contracts");
    ARRAY_FOREACH (contract, parts->contracts) {
        if (!month_within(month, (*contract)->months))
            continue;
        cJSON *object = json_push_object(contracts);
        json_set_string(object, "metadata.name", (*contract)->name);
        cJSON_AddRawToObject(object, "spec", (*contract)->spec);
    }
    AUTO(freep) char *text = cJSON_PrintUnformatted(json);
    return arena_strdup(arena, text);
}

static int add_contract(Deal *deal, const cJSON *object, Error *error)
{
    const Contract *contract = contract_decode(object, deal->time_zone, &deal->arena);
    if (contract->problem.message)
        return error_set(error, ERROR_INVALID, "Contract %s: %s", contract->name, contract->problem.message);
    *ARRAY_PUSH(&deal->contracts) = contract;
    deal->general = contract->payers.count ? deal->general : contract;
    ARRAY_FOREACH (payer, &contract->payers)
        map_entry(&deal->named, *payer)->value = (void *)contract;
    return 0;
}

int deal_decode(const char *text, YearMonth month, Deal *deal, Error *error)
{
    *deal = (Deal){.month = month};
    Arena *arena = &deal->arena;
    AUTO(json_freep) cJSON *json = document_parse(text, DEAL_VERSION, error);
    int result = json ? invoicing_decode(json_member(json, "invoicing"), arena, &deal->invoicing, error) : -1;
    deal->text = arena_strdup(arena, text);
    deal->currency = arena_strdup(arena, json_string(json, "currency"));
    deal->time_zone = arena_strdup(arena, json_string(json, "timeZone"));
    deal->places = currency_places(deal->currency);
    deal->start = month_first_hour(deal->time_zone, month);
    deal->end = month_first_hour(deal->time_zone, month + 1);
    deal->names = json_to_pairs(json_member(json, "names"), arena);
    JSON_FOREACH (object, json_member(json, "contracts"))
        result = result < 0 ? -1 : add_contract(deal, object, error);
    return result < 0 ? error_wrap(error, "the terms of %s are malformed", month_format(month).text) : 0;
}

bool payer_is_somebody(const char *payer)
{
    return !text_equal(payer, UNATTRIBUTED) && !text_equal(payer, IDLE);
}

const Contract *deal_contract(const Deal *deal, const char *payer)
{
    const Contract *named = map_get(&deal->named, payer);
    return named ? named : payer_is_somebody(payer) ? deal->general : NULL;
}

void deal_name_method(const Deal *deal, const char *key, const char **item, const char **method, Arena *arena)
{
    const char *names = pairs_get(&deal->names, key), *slash = names ? strchr(names, '/') : NULL;
    *item = slash ? arena_strndup(arena, names, (size_t)(slash - names)) : arena_strdup(arena, *item);
    *method = arena_strdup(arena, slash ? slash + 1 : *method);
}

int64_t deal_reserved_hours(const Deal *deal, const Reservation *reservation)
{
    int64_t from = reservation->from > deal->start ? reservation->from : deal->start;
    int64_t to = reservation->to != UNDATED && reservation->to < deal->end ? reservation->to : deal->end;
    return to > from ? (to - from) / HOUR : 0;
}

void deal_done(Deal *deal)
{
    array_done(&deal->contracts);
    map_done(&deal->named);
    arena_done(&deal->arena);
}
