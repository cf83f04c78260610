#include "finance/rating/carry.h"

#include "base/text.h"
#include "finance/rating/rate.h"

static Posting *post(History *history, const Invoice *invoice, InvoiceLine line)
{
    Arena *arena = &history->arena;
    MapEntry *entry = map_entry(&history->by_payer, invoice->payer);
    entry->value = entry->value ? entry->value : arena_alloc(arena, 1, sizeof(Postings));
    Posting *posting = ARRAY_PUSH((Postings *)entry->value);
    *posting = (Posting){line.type,
                         invoice->month,
                         line.month ? line.month : invoice->month,
                         arena_strdup(arena, line.name),
                         arena_strdup(arena, line.contract),
                         arena_strdup(arena, line.quantity),
                         .amount = line.amount};
    return posting;
}

int history_add(History *history, const Invoice *invoice, const Deal *deal, Error *error)
{
    InvoiceLine charges = {LINE_USAGE, .contract = invoice->contract};
    if (invoice_sum(invoice, LINE_MINIMUM, &charges.amount, error) < 0)
        return -1;
    if (invoice_has_charges(invoice))
        post(history, invoice, charges)->named = map_has(&deal->named, invoice->payer);
    ARRAY_FOREACH (line, &invoice->lines) {
        if (line->type > LINE_MINIMUM || line->type == LINE_RESERVATION || line->type == LINE_COVERED)
            post(history, invoice, *line);
        if (line->type == LINE_CORRECTION)
            map_entry(&history->corrected, month_format(line->month).text);
    }
    return 0;
}

void history_add_foreign(History *history, const Invoice *invoice)
{
    ARRAY_FOREACH (line, &invoice->lines)
        if (line->type == LINE_ADJUSTMENT || line->type == LINE_CREDIT)
            post(history, invoice, *line)->foreign = true;
}

Postings history_of(const History *history, const char *payer)
{
    Postings postings = history->earlier ? history_of(history->earlier, payer) : (Postings){0};
    const Postings *own = map_get(&history->by_payer, payer);
    for (size_t i = 0; own && i < own->count; i++)
        *ARRAY_PUSH(&postings) = own->items[i];
    return postings;
}

void history_payers(const History *history, Map *payers)
{
    for (; history; history = history->earlier)
        MAP_FOREACH (entry, &history->by_payer)
            map_entry(payers, entry->key);
}

Decimal history_drawn(const History *history, const char *payer, const Contract *contract, const Credit *credit)
{
    Decimal drawn = {0};
    AUTO(array_done) Postings postings = history_of(history, payer);
    ARRAY_FOREACH (posting, &postings)
        if (posting->type == LINE_CREDIT && text_equal(posting->name, credit->name) &&
            (text_equal(posting->contract, contract->name) ||
             (!posting->foreign && month_within(posting->month, contract->months) &&
              month_within(posting->month, credit->months))))
            drawn.units -= posting->amount.units;
    return drawn;
}

void history_done(History *history)
{
    MAP_FOREACH (entry, &history->by_payer)
        array_done(entry->value);
    map_done(&history->by_payer);
    map_done(&history->corrected);
    arena_done(&history->arena);
}

static bool was_adjusted(const History *history, const char *payer, const InvoiceLine *line)
{
    AUTO(array_done) Postings postings = history_of(history, payer);
    ARRAY_FOREACH (posting, &postings)
        if (posting->type == LINE_ADJUSTMENT && posting->month == line->month &&
            text_equal(posting->name, line->name) &&
            (!posting->foreign || text_equal(posting->contract, line->contract)))
            return true;
    return false;
}

static bool was_charged_unnamed(const History *history, const char *payer, YearMonth month)
{
    AUTO(array_done) Postings postings = history_of(history, payer);
    ARRAY_FOREACH (posting, &postings)
        if (posting->type == LINE_USAGE && posting->month == month)
            return !posting->named;
    return false;
}

/* Whom a Contract without payers was for in the month: those with charges of their own, whom no other names. */
static void find_general_payers(const Carry *carry, const Invoices *invoices, YearMonth month, Map *payers)
{
    AUTO(map_done) Map known = {0};
    history_payers(carry->history, &known);
    MAP_FOREACH (entry, &known)
        if (was_charged_unnamed(carry->history, entry->key, month))
            map_entry(payers, entry->key);
    MAP_FOREACH (entry, &invoices->by_payer)
        if (month == carry->deal->month && invoice_has_charges(entry->value))
            map_entry(payers, entry->key);
    ARRAY_FOREACH (contract, carry->contracts)
        ARRAY_FOREACH (payer, &(*contract)->payers)
            if (month_within(month, (*contract)->months))
                map_remove(payers, *payer);
    map_remove(payers, UNATTRIBUTED);
    map_remove(payers, IDLE);
}

static int add_adjustment(const Carry *carry, const Contract *contract, const Adjustment *adjustment,
                          Invoices *invoices, Error *error)
{
    const Deal *deal = carry->deal;
    InvoiceLine line = {LINE_ADJUSTMENT, adjustment->name, .month = adjustment->month, .contract = contract->name,
                        .reason = adjustment->reason};
    if (decimal_scale(adjustment->amount, 1, 1, deal->places, &line.amount, error) < 0)
        return -1;
    if (!line.amount.units || line.month > deal->month || (line.month < deal->month && !carry->changes))
        return 0;

    AUTO(map_done) Map payers = {0};
    ARRAY_FOREACH (payer, &contract->payers)
        map_entry(&payers, *payer);
    if (!contract->payers.count)
        find_general_payers(carry, invoices, line.month, &payers);
    MAP_FOREACH (payer, &payers)
        if (!was_adjusted(carry->history, payer->key, &line))
            *ARRAY_PUSH(&invoices_open(invoices, deal, payer->key)->lines) = line;
    return 0;
}

static int add_correction(const Carry *carry, const Change *change, const char *payer, Invoices *invoices, Error *error)
{
    const Decimal *now = map_get(change->owed, payer), owed = now ? *now : (Decimal){0};
    Decimal invoiced = {0}, difference = owed;
    AUTO(array_done) Postings postings = history_of(carry->history, payer);
    ARRAY_FOREACH (posting, &postings)
        if (posting->month == change->month && (posting->type == LINE_USAGE || posting->type == LINE_CORRECTION) &&
            decimal_add(&invoiced, posting->amount, error) < 0)
            return -1;
    if (decimal_add(&difference, decimal_negate(invoiced), error) < 0)
        return -1;
    if (!difference.units)
        return 0;
    Invoice *invoice = invoices_open(invoices, carry->deal, payer);
    *ARRAY_PUSH(&invoice->lines) =
        (InvoiceLine){LINE_CORRECTION, .month = change->month, .reason = change->causes, .amount = difference,
                      .formula = arena_printf(&invoices->arena, "%s − %s", invoice_format(invoice, owed).text,
                                              invoice_format(invoice, invoiced).text)};
    return 0;
}

static int add_corrections(const Carry *carry, const Change *change, Invoices *invoices, Error *error)
{
    AUTO(map_done) Map payers = {0};
    history_payers(carry->history, &payers);
    MAP_FOREACH (entry, change->owed)
        map_entry(&payers, entry->key);
    MAP_FOREACH (payer, &payers)
        if (add_correction(carry, change, payer->key, invoices, error) < 0)
            return -1;
    return 0;
}

static int add_credit(const Carry *carry, const Contract *contract, const Credit *credit, Invoice *invoice,
                      Arena *arena, Error *error)
{
    AUTO(workings_done) Workings workings = {0};
    const Decimal drawn = history_drawn(carry->history, invoice->payer, contract, credit);
    Decimal total, balance;
    if (invoice_sum(invoice, LINE_CREDIT, &total, error) < 0 ||
        fraction_round(fraction_of(&workings, (Decimal){credit->amount.units - drawn.units}), carry->deal->places,
                       ROUND_DOWN, &balance, error) < 0)
        return -1;
    const Decimal taken = decimal_compare(total, balance) < 0 ? total : balance;
    if (taken.units > 0 && month_within(invoice->month, credit->months))
        *ARRAY_PUSH(&invoice->lines) =
            (InvoiceLine){LINE_CREDIT, credit->name, .contract = contract->name, .amount = decimal_negate(taken),
                          .formula = arena_printf(arena, "min(%s, %s)", invoice_format(invoice, total).text,
                                                  invoice_format(invoice, balance).text)};
    return 0;
}

int invoices_carry(const Carry *carry, Invoices *invoices, Error *error)
{
    ARRAY_FOREACH (contract, carry->contracts)
        ARRAY_FOREACH (adjustment, &(*contract)->adjustments)
            if (add_adjustment(carry, *contract, adjustment, invoices, error) < 0)
                return -1;
    for (size_t i = 0; carry->changes && i < carry->changes->count; i++)
        if (add_corrections(carry, &carry->changes->items[i], invoices, error) < 0)
            return -1;
    MAP_FOREACH (entry, &invoices->by_payer) {
        const Contract *contract = deal_contract(carry->deal, entry->key);
        for (size_t i = 0; contract && i < contract->credits.count; i++)
            if (add_credit(carry, contract, &contract->credits.items[i], entry->value, &invoices->arena, error) < 0)
                return -1;
    }
    return 0;
}
