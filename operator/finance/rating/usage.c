#include "finance/rating/usage.h"

#include <string.h>

#include "base/text.h"

static const Pairs *parse(MonthUsage *usage, const char *text)
{
    MapEntry *entry = map_entry(&usage->parsed, text_or(text, ""));
    if (!entry->value) {
        Pairs *pairs = entry->value = arena_alloc(&usage->arena, 1, sizeof *pairs);
        *pairs = json_parse_pairs(text, &usage->arena);
    }
    return entry->value;
}

static int share_of(const Deal *deal, const Charge *charge)
{
    ARRAY_FOREACH (share, &deal->invoicing.shares)
        if (strings_contain(&share->namespaces, charge->account->namespace) &&
            (!share->items.count || strings_contain(&share->items, charge->item)))
            return (int)(share - deal->invoicing.shares.items);
    return NO_CLAUSE;
}

static const char *payer_of(MonthUsage *usage, const Account *account)
{
    const Invoicing *invoicing = &usage->deal->invoicing;
    if (account_is_idle(account))
        return IDLE;
    return text_or(invoicing->by == BY_PROJECT     ? account->project
                   : invoicing->by == BY_NAMESPACE ? account->namespace
                                                   : pairs_get(parse(usage, account->dimensions), invoicing->dimension),
                   UNATTRIBUTED);
}

static bool matches(MonthUsage *usage, const UsageMatch *match, const Charge *charge)
{
    return text_equal(match->item, charge->item) && text_equal(match->method, charge->method) &&
           (!match->labels.count || labels_match(&match->labels, parse(usage, charge->account->labels)));
}

static int reservation_of(MonthUsage *usage, const Contract *contract, const Charge *charge)
{
    for (size_t i = 0; contract && i < contract->reservations.count; i++) {
        const Reservation *reservation = &contract->reservations.items[i];
        if (usage->hour >= reservation->from && (reservation->to == UNDATED || usage->hour < reservation->to) &&
            matches(usage, &reservation->match, charge))
            return (int)i;
    }
    return NO_CLAUSE;
}

static int tier_of(MonthUsage *usage, const Contract *contract, const Charge *charge)
{
    for (size_t i = 0; contract && i < contract->tiers.count; i++)
        if (matches(usage, &contract->tiers.items[i].match, charge))
            return (int)i;
    return NO_CLAUSE;
}

static PayerUsage *find_payer(MonthUsage *usage, const char *name)
{
    MapEntry *entry = map_entry(&usage->payers, name);
    if (!entry->value) {
        PayerUsage *payer = entry->value = arena_alloc(&usage->arena, 1, sizeof *payer);
        *payer = (PayerUsage){entry->key, .contract = deal_contract(usage->deal, name)};
        if (payer->contract)
            payer->demands = arena_alloc(&usage->arena, payer->contract->reservations.count + 1, sizeof(Demand));
    }
    return entry->value;
}

static Bucket *find_bucket(MonthUsage *usage, PayerUsage *payer, const Charge *charge)
{
    int reservation = reservation_of(usage, payer->contract, charge), tier = tier_of(usage, payer->contract, charge);
    const char *const parts[] = {charge->item, charge->method, charge->unit};
    buffer_truncate(&usage->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add(&usage->key, parts[i]);
        buffer_add_char(&usage->key, '\xFF');
    }
    buffer_printf(&usage->key, "%d %d %s", reservation, tier, decimal_format(charge->price).text);

    MapEntry *entry = map_entry(&payer->buckets, usage->key.data);
    if (!entry->value) {
        Arena *arena = &usage->arena;
        Bucket *bucket = entry->value = arena_alloc(arena, 1, sizeof *bucket);
        *bucket = (Bucket){arena_strdup(arena, charge->item),
                           arena_strdup(arena, charge->method),
                           arena_strdup(arena, charge->unit),
                           charge->price,
                           reservation,
                           tier,
                           .payer = payer};
        mpq_inits(bucket->covered_quantity, bucket->covered_amount, NULL);
    }
    return entry->value;
}

void month_usage_begin_hour(MonthUsage *usage, int64_t start, Direction direction)
{
    if (!usage->pools)
        usage->pools = arena_alloc(&usage->arena, usage->deal->invoicing.shares.count + 1, sizeof(Decimal));
    usage->hour = start;
    usage->direction = direction;
    usage->round++;
}

static int add_demand(MonthUsage *usage, Bucket *bucket, const Totals *totals, Error *error)
{
    Demand *demand = &bucket->payer->demands[bucket->reservation];
    if (demand->round != usage->round)
        *demand = (Demand){.round = usage->round};
    if (bucket->round != usage->round) {
        bucket->round = usage->round;
        bucket->in_hour = (Totals){0};
        *ARRAY_PUSH(&usage->reserved) = bucket;
    }
    return decimal_add(&demand->quantity, totals->quantity, error) < 0 ? -1
                                                                       : totals_add(&bucket->in_hour, totals, error);
}

int month_usage_add(MonthUsage *usage, const Charge *charge, Error *error)
{
    const Totals moved = {{charge->totals.quantity.units * usage->direction},
                          {charge->totals.amount.units * usage->direction}};
    int share = share_of(usage->deal, charge);
    if (share != NO_CLAUSE)
        return decimal_add(&usage->pools[share], moved.amount, error);

    Bucket *bucket = find_bucket(usage, find_payer(usage, payer_of(usage, charge->account)), charge);
    if (map_count(&usage->payers) > PAYER_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "%s has more than %d payers; choose a coarser invoicing.by",
                         month_format(usage->deal->month).text, PAYER_LIMIT);
    bucket->count += usage->direction;
    if (totals_add(&bucket->totals, &moved, error) < 0)
        return -1;
    return bucket->reservation == NO_CLAUSE ? 0 : add_demand(usage, bucket, &charge->totals, error);
}

/* min(1, reserved ÷ quantity), in the present hour. */
static Fraction covered_share(const PayerUsage *payer, int reservation, Workings *workings)
{
    Decimal reserved = payer->contract->reservations.items[reservation].quantity;
    Decimal wanted = payer->demands[reservation].quantity;
    if (decimal_compare(wanted, reserved) <= 0)
        return fraction_of_integer(workings, 1);
    return fraction_divide(workings, fraction_of(workings, reserved), fraction_of(workings, wanted));
}

void month_usage_end_hour(MonthUsage *usage)
{
    void (*move)(mpq_ptr, Fraction, Fraction) = usage->direction == PUT_IN ? mpq_add : mpq_sub;
    ARRAY_FOREACH (entry, &usage->reserved) {
        Bucket *bucket = *entry;
        AUTO(workings_done) Workings workings = {0};
        Workings *w = &workings;
        Fraction share = covered_share(bucket->payer, bucket->reservation, w);
        move(bucket->covered_quantity, bucket->covered_quantity,
             fraction_multiply(w, share, fraction_of(w, bucket->in_hour.quantity)));
        move(bucket->covered_amount, bucket->covered_amount,
             fraction_multiply(w, share, fraction_of(w, bucket->in_hour.amount)));
    }
    usage->reserved.count = 0;
}

Destination month_usage_trace(MonthUsage *usage, const Charge *charge, Workings *workings)
{
    if (share_of(usage->deal, charge) != NO_CLAUSE)
        return (Destination){0};
    const PayerUsage *payer = find_payer(usage, payer_of(usage, charge->account));
    int reservation = reservation_of(usage, payer->contract, charge);
    if (reservation == NO_CLAUSE)
        return (Destination){.payer = payer->name};
    return (Destination){payer->name, &payer->contract->reservations.items[reservation],
                         covered_share(payer, reservation, workings)};
}

void month_usage_done(MonthUsage *usage)
{
    MAP_FOREACH (payer, &usage->payers) {
        Map *buckets = &((PayerUsage *)payer->value)->buckets;
        MAP_FOREACH (entry, buckets) {
            Bucket *bucket = entry->value;
            mpq_clears(bucket->covered_quantity, bucket->covered_amount, NULL);
        }
        map_done(buckets);
    }
    map_done(&usage->payers);
    map_done(&usage->parsed);
    buffer_done(&usage->key);
    array_done(&usage->reserved);
    arena_done(&usage->arena);
}
