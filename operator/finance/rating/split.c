#include "finance/rating/split.h"

#include <string.h>

#include "base/alloc.h"
#include "base/fraction.h"

typedef struct {
    Part *part;
    Fraction remainder;
} Claim;

static int compare_claims(const void *left_pointer, const void *right_pointer)
{
    const Claim *left = left_pointer, *right = right_pointer;
    int order = mpq_cmp(right->remainder, left->remainder);
    return order ? order : strcmp(left->part->name, right->part->name);
}

int split_amount(Decimal whole, int places, Parts *parts, Decimal *sum, Error *error)
{
    *sum = (Decimal){0};
    ARRAY_FOREACH (part, parts)
        if (decimal_add(sum, part->weight, error) < 0)
            return -1;

    AUTO(workings_done) Workings workings = {0};
    AUTO(array_done) ARRAY(Claim) claims = {0};
    Workings *w = &workings;
    Decimal left = whole, minor_unit = decimal_from_integer(1);
    ARRAY_FOREACH (part, parts) {
        Fraction exact = fraction_divide(w, fraction_multiply(w, fraction_of(w, whole), fraction_of(w, part->weight)),
                                         fraction_of(w, *sum));
        if (fraction_round(exact, places, ROUND_DOWN, &part->amount, error) < 0)
            return -1;
        left.units -= part->amount.units;
        *ARRAY_PUSH(&claims) = (Claim){part, fraction_subtract(w, exact, fraction_of(w, part->amount))};
    }

    ARRAY_SORT(&claims, compare_claims);
    for (int i = 0; i < places; i++)
        minor_unit.units /= 10;
    for (size_t i = 0; i < claims.count && left.units > 0; i++, left.units -= minor_unit.units)
        claims.items[i].part->amount.units += minor_unit.units;
    return 0;
}
