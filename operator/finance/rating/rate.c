#include "finance/rating/rate.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "finance/rating/split.h"

typedef ARRAY(const Bucket *) Buckets;

/* The work on one invoice. After a failure it goes on with zeros, and `error` keeps the first. */
typedef struct {
    const Deal *deal;
    Arena *arena;
    Invoice *invoice;
    const Contract *contract;
    Buckets buckets;
    Workings workings;
    Error *error;
} Rating;

static void rating_done(Rating *rating)
{
    array_done(&rating->buckets);
    workings_done(&rating->workings);
}

/* The formulas below would drown in `&rating->workings`. */
#define EXACT(decimal) fraction_of(&rating->workings, decimal)
#define WHOLE(integer) fraction_of_integer(&rating->workings, integer)
#define PLUS(left, right) fraction_add(&rating->workings, left, right)
#define LESS(left, right) fraction_subtract(&rating->workings, left, right)
#define TIMES(left, right) fraction_multiply(&rating->workings, left, right)
#define OVER(left, right) fraction_divide(&rating->workings, left, right)
#define MINUS(value) fraction_negate(&rating->workings, value)
#define PERCENT(percent, of) TIMES(OVER(EXACT(percent), WHOLE(100)), of)

static Decimal rounded(Rating *rating, Fraction value, int places)
{
    Decimal result = {0};
    if (!rating->error->kind)
        fraction_round(value, places, ROUND_HALF_EVEN, &result, rating->error);
    return result;
}

static const char *figure(Rating *rating, Fraction value)
{
    return arena_strdup(rating->arena, decimal_format(rounded(rating, value, QUANTITY_PLACES)).text);
}

static const char *given(Rating *rating, Decimal value)
{
    return arena_strdup(rating->arena, decimal_format(value).text);
}

static const char *money(Rating *rating, Fraction value)
{
    return arena_strdup(rating->arena,
                        invoice_format(rating->invoice, rounded(rating, value, rating->deal->places)).text);
}

static void add_line(Rating *rating, InvoiceLine line, Fraction amount)
{
    line.amount = rounded(rating, amount, rating->deal->places);
    if (line.type != LINE_USAGE && line.type != LINE_SHARE)
        line.contract = rating->contract->name;
    if (line.amount.units || line.type == LINE_USAGE)
        *ARRAY_PUSH(&rating->invoice->lines) = line;
}

/* Of the printed amounts. */
static Fraction lines_through(Rating *rating, LineType last)
{
    Decimal sum = {0};
    if (!rating->error->kind)
        invoice_sum(rating->invoice, last, &sum, rating->error);
    return EXACT(sum);
}

static int compare_buckets(const void *left_pointer, const void *right_pointer)
{
    const Bucket *left = *(const Bucket *const *)left_pointer, *right = *(const Bucket *const *)right_pointer;
    int order = strcmp(left->item, right->item);
    order = order ? order : strcmp(left->method, right->method);
    order = order ? order : decimal_compare(left->price, right->price);
    return order ? order : strcmp(left->unit, right->unit);
}

static Buckets buckets_of(const PayerUsage *payer)
{
    Buckets buckets = {0};
    MAP_FOREACH (entry, &payer->buckets)
        if (((const Bucket *)entry->value)->count)
            *ARRAY_PUSH(&buckets) = entry->value;
    ARRAY_SORT(&buckets, compare_buckets);
    return buckets;
}

static void add_usage(Rating *rating)
{
    const Bucket **all = rating->buckets.items;
    for (size_t first = 0, next = 0; first < rating->buckets.count; first = next) {
        Fraction quantity = WHOLE(0), amount = WHOLE(0);
        for (; next < rating->buckets.count && compare_buckets(&all[first], &all[next]) == 0; next++) {
            quantity = PLUS(quantity, EXACT(all[next]->totals.quantity));
            amount = PLUS(amount, EXACT(all[next]->totals.amount));
        }
        const Bucket *bucket = all[first];
        add_line(rating,
                 (InvoiceLine){LINE_USAGE, .item = bucket->item, bucket->method, bucket->unit, figure(rating, quantity),
                               given(rating, bucket->price)},
                 amount);
    }
}

static InvoiceLine clause_line(const Rating *rating, LineType type, const char *name, const UsageMatch *match)
{
    InvoiceLine line = {type, name, .item = match->item, .method = match->method};
    ARRAY_FOREACH (bucket, &rating->buckets)
        if (text_equal((*bucket)->item, match->item) && text_equal((*bucket)->method, match->method))
            line.unit = (*bucket)->unit;
    return line;
}

static void add_reservation(Rating *rating, const Reservation *reservation)
{
    int64_t hours = deal_reserved_hours(rating->deal, reservation);
    Fraction quantity = TIMES(EXACT(reservation->quantity), WHOLE(hours));
    InvoiceLine line = clause_line(rating, LINE_RESERVATION, reservation->name, &reservation->match);
    line.quantity = figure(rating, quantity);
    line.price = given(rating, reservation->price);
    line.formula =
        arena_printf(rating->arena, "%s × %" PRId64 " h × %s", given(rating, reservation->quantity), hours, line.price);
    add_line(rating, line, TIMES(quantity, EXACT(reservation->price)));
}

static void add_covered(Rating *rating, const Reservation *reservation)
{
    enum { LONGEST_FORMULA = 400 };
    AUTO(buffer_done) Buffer terms = {0};
    Fraction quantity = WHOLE(0), amount = WHOLE(0);
    ARRAY_FOREACH (bucket, &rating->buckets)
        if ((*bucket)->reservation == reservation - rating->contract->reservations.items) {
            quantity = PLUS(quantity, (*bucket)->covered_quantity);
            amount = PLUS(amount, (*bucket)->covered_amount);
            if (terms.length < LONGEST_FORMULA)
                buffer_printf(&terms, "%s%s × %s", terms.length ? " + " : "",
                              figure(rating, (*bucket)->covered_quantity), given(rating, (*bucket)->price));
            else if (!text_ends_with(terms.data, "…"))
                buffer_add(&terms, " + …");
        }
    InvoiceLine line = clause_line(rating, LINE_COVERED, reservation->name, &reservation->match);
    line.quantity = figure(rating, quantity);
    line.formula =
        arena_printf(rating->arena, "%s (≤ %s / h)", buffer_text(&terms), given(rating, reservation->quantity));
    add_line(rating, line, MINUS(amount));
}

static void add_tier(Rating *rating, const Tier *tier)
{
    Fraction quantity = WHOLE(0), amount = WHOLE(0);
    ARRAY_FOREACH (bucket, &rating->buckets)
        if ((*bucket)->tier == tier - rating->contract->tiers.items) {
            quantity = PLUS(quantity, LESS(EXACT((*bucket)->totals.quantity), (*bucket)->covered_quantity));
            amount = PLUS(amount, LESS(EXACT((*bucket)->totals.amount), (*bucket)->covered_amount));
        }
    if (mpq_sgn(quantity) <= 0)
        return;

    AUTO(buffer_done) Buffer terms = {0};
    Fraction waived = WHOLE(0), below = WHOLE(0);
    ARRAY_FOREACH (band, &tier->bands) {
        Fraction top = band->up_to.units ? fraction_least(EXACT(band->up_to), quantity) : quantity;
        Fraction part = LESS(top, below);
        waived = PLUS(waived, PERCENT(band->percent_off, part));
        below = top;
        if (!mpq_sgn(part) || !band->percent_off.units)
            continue;
        buffer_separate(&terms, " + ");
        buffer_printf(&terms, "%s × %s%%", figure(rating, part), given(rating, band->percent_off));
    }
    InvoiceLine line = clause_line(rating, LINE_TIER, tier->name, &tier->match);
    line.quantity = figure(rating, quantity);
    line.formula =
        arena_printf(rating->arena, "%s ÷ %s × (%s)", figure(rating, amount), line.quantity, buffer_text(&terms));
    add_line(rating, line, MINUS(TIMES(OVER(amount, quantity), waived)));
}

static const Discount *discount_of(const Contract *contract, const char *item)
{
    ARRAY_FOREACH (discount, &contract->discounts)
        if (!discount->items.count || strings_contain(&discount->items, item))
            return discount;
    return NULL;
}

static void add_percentage(Rating *rating, LineType type, const char *name, Decimal percent, Fraction base)
{
    const char *formula = arena_printf(rating->arena, "%s%% × %s", given(rating, percent), money(rating, base));
    Fraction amount = PERCENT(percent, base);
    add_line(rating, (InvoiceLine){type, name, .formula = formula}, type == LINE_DISCOUNT ? MINUS(amount) : amount);
}

static void add_discount(Rating *rating, const Discount *discount)
{
    Fraction base = WHOLE(0);
    ARRAY_FOREACH (line, &rating->invoice->lines)
        if ((line->type == LINE_USAGE || line->type == LINE_COVERED || line->type == LINE_TIER) &&
            discount_of(rating->contract, line->item) == discount)
            base = PLUS(base, EXACT(line->amount));
    add_percentage(rating, LINE_DISCOUNT, discount->name, discount->percent, base);
}

static void add_terms_of_usage(Rating *rating)
{
    const Contract *contract = rating->contract;
    ARRAY_FOREACH (reservation, &contract->reservations)
        add_reservation(rating, reservation);
    ARRAY_FOREACH (reservation, &contract->reservations)
        add_covered(rating, reservation);
    ARRAY_FOREACH (tier, &contract->tiers)
        add_tier(rating, tier);
    ARRAY_FOREACH (discount, &contract->discounts)
        add_discount(rating, discount);
}

static void add_fees_and_minimum(Rating *rating)
{
    const Contract *contract = rating->contract;
    ARRAY_FOREACH (fee, &contract->fees) {
        if (fee->is_percent)
            add_percentage(rating, LINE_FEE, fee->name, fee->figure, lines_through(rating, LINE_SHARE));
        else
            add_line(rating, (InvoiceLine){LINE_FEE, .name = fee->name}, EXACT(fee->figure));
    }
    Fraction so_far = lines_through(rating, LINE_FEE), lack = LESS(EXACT(contract->minimum), so_far);
    const char *formula =
        arena_printf(rating->arena, "%s − %s", given(rating, contract->minimum), money(rating, so_far));
    if (contract->has_minimum && mpq_sgn(lack) > 0)
        add_line(rating, (InvoiceLine){LINE_MINIMUM, .formula = formula}, lack);
}

/* Who takes a part of the share, and by what weight. */
static int find_takers(const MonthUsage *usage, const Share *share, Parts *parts, Error *error)
{
    ARRAY_FOREACH (weight, &share->weights)
        if (weight->weight.units > 0)
            *ARRAY_PUSH(parts) = (Part){weight->payer, .weight = weight->weight};
    if (share->split == SPLIT_WEIGHTS)
        return 0;
    MAP_FOREACH (payer, &usage->payers) {
        Decimal own = {0};
        MAP_FOREACH (entry, &((const PayerUsage *)payer->value)->buckets) {
            const Bucket *bucket = entry->value;
            if ((!share->items.count || strings_contain(&share->items, bucket->item)) &&
                decimal_add(&own, bucket->totals.amount, error) < 0)
                return -1;
        }
        if (own.units > 0 && !text_equal(payer->key, IDLE))
            *ARRAY_PUSH(parts) =
                (Part){payer->key, .weight = share->split == SPLIT_EVEN ? decimal_from_integer(1) : own};
    }
    if (!parts->count)
        *ARRAY_PUSH(parts) = (Part){UNATTRIBUTED, .weight = decimal_from_integer(1)};
    return 0;
}

/* Adds each payer's Share line to an invoice that has nothing else. */
static int split_share(const MonthUsage *usage, const Share *share, Invoices *shares, Arena *arena, Error *error)
{
    const Deal *deal = usage->deal;
    AUTO(array_done) Parts parts = {0};
    Decimal pool, weights;
    if (decimal_scale(usage->pools[share - deal->invoicing.shares.items], 1, 1, deal->places, &pool, error) < 0 ||
        find_takers(usage, share, &parts, error) < 0 || split_amount(pool, deal->places, &parts, &weights, error) < 0)
        return -1;
    ARRAY_FOREACH (part, &parts)
        if (part->amount.units)
            *ARRAY_PUSH(&invoices_find(shares, part->name)->lines) = (InvoiceLine){
                LINE_SHARE, share->name, .amount = part->amount,
                .formula = arena_printf(arena, "%s × %s ÷ %s", decimal_format_padded(pool, deal->places).text,
                                        decimal_format(part->weight).text, decimal_format(weights).text)};
    return 0;
}

Invoice *invoices_open(Invoices *invoices, const Deal *deal, const char *payer)
{
    Invoice *invoice = invoices_find(invoices, payer);
    const Contract *contract = deal_contract(deal, payer);
    invoice->currency = deal->currency;
    invoice->month = deal->month;
    invoice->contract = contract ? contract->name : "";
    return invoice;
}

static int rate_payer(const MonthUsage *usage, const Invoice *shares, Invoice *invoice, Arena *arena, Error *error)
{
    const PayerUsage *own = map_get(&usage->payers, invoice->payer);
    Error failure = {0};
    AUTO(rating_done)
    Rating rating = {usage->deal,
                     arena,
                     invoice,
                     deal_contract(usage->deal, invoice->payer),
                     own ? buckets_of(own) : (Buckets){0},
                     .error = &failure};
    add_usage(&rating);
    if (rating.contract)
        add_terms_of_usage(&rating);
    for (size_t i = 0; shares && i < shares->lines.count; i++)
        *ARRAY_PUSH(&invoice->lines) = shares->lines.items[i];
    if (rating.contract)
        add_fees_and_minimum(&rating);
    *error = failure;
    return failure.kind ? error_wrap(error, "the invoice of \"%.100s\"", invoice->payer) : 0;
}

static bool has_usage(const PayerUsage *payer)
{
    MAP_FOREACH (entry, &payer->buckets)
        if (((const Bucket *)entry->value)->count)
            return true;
    return false;
}

int invoices_rate(const MonthUsage *usage, Invoices *invoices, Error *error)
{
    const Deal *deal = usage->deal;
    AUTO(invoices_done) Invoices shares = {0};
    ARRAY_FOREACH (share, &deal->invoicing.shares)
        if (usage->pools && split_share(usage, share, &shares, &invoices->arena, error) < 0)
            return error_wrap(error, "the share %s", share->name);

    MAP_FOREACH (payer, &usage->payers)
        if (has_usage(payer->value))
            invoices_open(invoices, deal, payer->key);
    MAP_FOREACH (payer, &shares.by_payer)
        invoices_open(invoices, deal, payer->key);
    MAP_FOREACH (payer, &deal->named)
        invoices_open(invoices, deal, payer->key);
    MAP_FOREACH (payer, &invoices->by_payer)
        if (rate_payer(usage, map_get(&shares.by_payer, payer->key), payer->value, &invoices->arena, error) < 0)
            return -1;
    return 0;
}
