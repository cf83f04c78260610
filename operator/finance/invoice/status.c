#include "finance/invoice/status.h"

#include "base/text.h"

enum { ENTRY_LIMIT = 1024, PERCENT_PLACES = 1 };

static void set_decimal(cJSON *json, const char *name, Decimal value)
{
    json_set_string(json, name, decimal_format(value).text);
}

static cJSON *add_entry(cJSON *status, const char *list, const char *name, const char *payer)
{
    cJSON *entries = json_member(status, list) ? json_member(status, list) : cJSON_AddArrayToObject(status, list);
    if (cJSON_GetArraySize(entries) >= ENTRY_LIMIT)
        return NULL;
    cJSON *entry = json_push_object(entries);
    json_set_string(entry, "name", name);
    json_set_string(entry, "payer", payer);
    return entry;
}

static void add_credit(cJSON *status, const Contract *contract, const Credit *credit, const History *drafts,
                       const char *payer)
{
    cJSON *entry = add_entry(status, "credits", credit->name, payer);
    if (!entry)
        return;
    Decimal issued = history_drawn(drafts->earlier, payer, contract, credit);
    Decimal balance = {credit->amount.units > issued.units ? credit->amount.units - issued.units : 0};
    set_decimal(entry, "drawn", issued);
    set_decimal(entry, "balance", balance);
    set_decimal(entry, "drafted", (Decimal){history_drawn(drafts, payer, contract, credit).units - issued.units});
}

static Decimal quantity_of(const Posting *posting)
{
    Decimal quantity = {0};
    (void)decimal_parse(text_or(posting->quantity, "0"), DECIMAL_PLACES, &quantity, &(Error){0});
    return quantity;
}

static void add_reservation(cJSON *status, const Posting *reserved, const Postings *postings, const char *payer)
{
    cJSON *entry = add_entry(status, "reservations", reserved->name, payer);
    if (!entry)
        return;
    Decimal quantity = quantity_of(reserved), used = {0}, percent;
    ARRAY_FOREACH (posting, postings)
        if (posting->type == LINE_COVERED && posting->month == reserved->month &&
            text_equal(posting->name, reserved->name))
            used = quantity_of(posting);
    json_set_string(entry, "month", month_format(reserved->month).text);
    set_decimal(entry, "reserved", quantity);
    set_decimal(entry, "used", used);
    if (quantity.units > 0 && decimal_scale(used, decimal_from_integer(100).units, quantity.units, PERCENT_PLACES,
                                            &percent, &(Error){0}) == 0)
        set_decimal(entry, "percentUsed", percent);
}

static void add_payer(cJSON *status, const Contract *contract, const History *drafts, const char *payer,
                      YearMonth since)
{
    AUTO(array_done) Postings postings = history_of(drafts, payer);
    bool party = contract->payers.count;
    ARRAY_FOREACH (posting, &postings) {
        if (!text_equal(posting->contract, contract->name))
            continue;
        party = true;
        if (posting->type == LINE_RESERVATION && posting->month >= since)
            add_reservation(status, posting, &postings, payer);
    }
    for (size_t i = 0; party && i < contract->credits.count; i++)
        add_credit(status, contract, &contract->credits.items[i], drafts, payer);
}

cJSON *contract_status(const Contract *contract, const History *drafts, YearMonth since)
{
    AUTO(map_done) Map known = {0};
    AUTO(array_done) Strings payers = {0};
    ARRAY_FOREACH (payer, &contract->payers)
        *ARRAY_PUSH(&payers) = *payer;
    if (!payers.count)
        history_payers(drafts, &known);
    MAP_FOREACH (entry, &known)
        *ARRAY_PUSH(&payers) = entry->key;
    ARRAY_SORT(&payers, strings_compare);

    cJSON *status = cJSON_CreateObject();
    ARRAY_FOREACH (payer, &payers)
        add_payer(status, contract, drafts, *payer, since);
    return status;
}

static const char *clause_key(const Contract *contract, const char *list, const char *name, Buffer *key)
{
    buffer_truncate(key, 0);
    buffer_printf(key, "%s %s %s", contract->name, list, name);
    return key->data;
}

void contracts_note_use(const MonthUsage *usage, Map *in_use)
{
    AUTO(buffer_done) Buffer key = {0};
    MAP_FOREACH (entry, &usage->payers) {
        const PayerUsage *payer = entry->value;
        const Contract *contract = payer->contract;
        MAP_FOREACH (each, &payer->buckets) {
            const Bucket *bucket = each->value;
            if (!contract || !bucket->count)
                continue;
            map_entry(in_use, clause_key(contract, "payers", payer->name, &key));
            if (bucket->reservation != NO_CLAUSE)
                map_entry(in_use, clause_key(contract, "reservations",
                                             contract->reservations.items[bucket->reservation].name, &key));
            if (bucket->tier != NO_CLAUSE)
                map_entry(in_use, clause_key(contract, "tiers", contract->tiers.items[bucket->tier].name, &key));
        }
    }
}

static void add_if_idle(const Contract *contract, const char *list, size_t place, const char *name, const Map *in_use,
                        Buffer *idle)
{
    enum { LONGEST_LIST = 400 };
    AUTO(buffer_done) Buffer key = {0};
    if (idle->length > LONGEST_LIST || map_has(in_use, clause_key(contract, list, name, &key)))
        return;
    buffer_separate(idle, ", ");
    buffer_printf(idle, "spec.%s[%zu] (%s)", list, place, name);
}

const char *contract_remark(const Contract *contract, const Map *in_use, Arena *arena)
{
    AUTO(buffer_done) Buffer idle = {0};
    for (size_t i = 0; i < contract->payers.count; i++)
        add_if_idle(contract, "payers", i, contract->payers.items[i], in_use, &idle);
    for (size_t i = 0; i < contract->reservations.count; i++)
        add_if_idle(contract, "reservations", i, contract->reservations.items[i].name, in_use, &idle);
    for (size_t i = 0; i < contract->tiers.count; i++)
        add_if_idle(contract, "tiers", i, contract->tiers.items[i].name, in_use, &idle);
    return arena_printf(arena, "it is valid%s%s", idle.length ? "; the open months have no usage yet for " : "",
                        buffer_text(&idle));
}
