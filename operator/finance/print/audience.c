#include "finance/print/audience.h"

#include "base/text.h"
#include "finance/invoice/stored.h"
#include "report/rights.h"

static const char *column_of(Audience *audience, const Period *period)
{
    if (!audience->columns)
        audience->columns = arena_alloc(&audience->arena, audience->periods->count, sizeof *audience->columns);
    const char **column = &audience->columns[period - audience->periods->items];
    if (!*column)
        *column = period_payer_column(audience->ledger, period, &audience->arena);
    return *column;
}

static bool leads_to(const Period *earlier, const Period *period)
{
    return earlier->month <= period->month && text_equal(earlier->series, period->series);
}

void audience_add_names(Audience *audience, const Period *period, const char *payer, Map *names)
{
    AUTO(arena_done) Arena arena = {0};
    ARRAY_FOREACH (earlier, audience->periods)
        if (*payer && payer_is_somebody(payer) && leads_to(earlier, period))
            map_entry(names, right_name(column_of(audience, earlier), payer, &arena));
}

static bool corrects(const Invoice *invoice, YearMonth month)
{
    ARRAY_FOREACH (line, &invoice->lines)
        if (line->type == LINE_CORRECTION && line->month == month)
            return true;
    return false;
}

bool audience_admits(Audience *audience, const Period *period, const Invoice *invoice, const Map *wholes)
{
    AUTO(arena_done) Arena arena = {0};
    ARRAY_FOREACH (earlier, audience->periods)
        if (earlier == period || (leads_to(earlier, period) && corrects(invoice, earlier->month)))
            if (!map_has(wholes, text_or(right_name(column_of(audience, earlier), invoice->payer, &arena), "")))
                return false;
    return payer_is_somebody(invoice->payer);
}

void audience_done(Audience *audience)
{
    arena_done(&audience->arena);
}

void invoice_redact(Invoice *invoice)
{
    if (!text_empty(invoice->message))
        invoice->message = "terms that are not valid are left out";
    ARRAY_FOREACH (line, &invoice->lines) {
        /* It has the pool, and the usage of all payers. */
        if (line->type == LINE_SHARE)
            line->formula = "";
        if (line->type == LINE_CORRECTION)
            line->reason = "correction or late data";
    }
}
