#include "ledger/format/charges.h"

int totals_add(Totals *sum, const Totals *more, Error *error)
{
    return decimal_add(&sum->quantity, more->quantity, error) < 0 ? -1 : decimal_add(&sum->amount, more->amount, error);
}

int efficiency_add(Efficiency *sum, const Efficiency *more, Error *error)
{
    sum->read |= more->read;
    if (decimal_add(&sum->used, more->used, error) < 0 || decimal_add(&sum->held, more->held, error) < 0)
        return -1;
    return decimal_add(&sum->wasted, more->wasted, error);
}

bool totals_equal(const Totals *left, const Totals *right)
{
    return decimal_compare(left->quantity, right->quantity) == 0 && decimal_compare(left->amount, right->amount) == 0;
}

bool charges_add_up(const Charges *charges)
{
    Error overflow;
    Totals of_subtotals = {0};
    size_t line = 0;
    ARRAY_FOREACH (subtotal, &charges->subtotals) {
        Totals of_lines = {0};
        for (int64_t i = 0; i < subtotal->resources; i++)
            if (line == charges->lines.count || totals_add(&of_lines, &charges->lines.items[line++], &overflow) < 0)
                return false;
        if (!totals_equal(&of_lines, &subtotal->totals) || totals_add(&of_subtotals, &of_lines, &overflow) < 0)
            return false;
    }
    return line == charges->lines.count && totals_equal(&of_subtotals, &charges->totals);
}

void charges_done(Charges *charges)
{
    array_done(&charges->subtotals);
    array_done(&charges->lines);
}
