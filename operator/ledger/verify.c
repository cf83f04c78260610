#include "ledger/verify.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/lines.h"
#include "ledger/private.h"

/* Each counts the rows that break one rule. */
static const Pair RULES[] = {
    {"hours whose result is not their latest revision",
     "SELECT COUNT(*) FROM hours h WHERE revision <> COALESCE((SELECT MAX(id) FROM revisions r"
     " WHERE (r.start, r.cluster, r.item_key) = (h.start, h.cluster, h.item_key)), 0)"},
    {"hours that are Billed or Partial without a result",
     "SELECT COUNT(*) FROM hours WHERE revision = 0 AND phase IN ('Billed', 'Partial')"},
    {"revisions of no hour", "SELECT COUNT(*) FROM revisions r WHERE NOT EXISTS (SELECT 1 FROM hours h"
                             " WHERE (r.start, r.cluster, r.item_key) = (h.start, h.cluster, h.item_key))"},
    {"results that were stored and are missing",
     "SELECT (SELECT COALESCE(SUM(sequence), 0) FROM meters) - (SELECT COUNT(*) FROM revisions)"},
    {"lines more or fewer than the revisions count",
     "SELECT ABS((SELECT COUNT(*) FROM lines) - (SELECT COALESCE(SUM(resources), 0) FROM revisions))"},
};

typedef struct {
    Ledger *ledger;
    Verification *verification;
    const Hour *hour;
    const char *fault; /* the first of this revision */
    Totals of_subtotals, of_lines;
    Decimal price;
    int64_t lines;
} Check;

static bool require(Check *check, bool holds, const char *fault)
{
    check->fault = check->fault || holds ? check->fault : fault;
    return !check->fault;
}

static bool check_line(void *context, const StoredLine *line)
{
    Check *check = context;
    Decimal amount;
    Error error;
    check->lines++;
    check->verification->lines++;
    return require(check,
                   decimal_multiply(line->totals.quantity, check->price, AMOUNT_PLACES, &amount, &error) == 0 &&
                       decimal_compare(amount, line->totals.amount) == 0 &&
                       totals_add(&check->of_lines, &line->totals, &error) == 0,
                   "a line's amount is not its quantity times its price");
}

static bool check_subtotal(void *context, const StoredSubtotal *stored)
{
    Check *check = context;
    const Subtotal *subtotal = &stored->subtotal;
    Error error;
    check->of_lines = (Totals){0};
    check->lines = 0;
    check->price = subtotal->price;
    ledger_visit_lines(check->ledger, check->hour->result.id, stored->account_id, NULL, check_line, check);
    return require(check,
                   check->lines == subtotal->resources && totals_equal(&check->of_lines, &subtotal->totals) &&
                       totals_add(&check->of_subtotals, &subtotal->totals, &error) == 0,
                   "a subtotal is not the sum of its lines");
}

static void check_pricing(Check *check)
{
    const Revision *result = &check->hour->result;
    AUTO(arena_done) Arena arena = {0};
    AUTO(usage_done) Usage usage = {0};
    AUTO(charges_done) Charges charges = {0};
    Terms terms = ledger_terms(check->ledger, result->terms, &arena);
    ledger_usage(check->ledger, result, &usage);
    Error error;
    require(check,
            price_usage(&terms, &usage, &charges, &error) == 0 && totals_equal(&charges.totals, &result->totals) &&
                text_equal(charges.digest.text, result->digest),
            "its usage and terms do not give the result that was stored");
}

static void check_revision(void *context, const Hour *hour)
{
    Check check = *(const Check *)context;
    check.hour = hour;
    check.verification->hours += hour->result.number <= 1;
    if (!hour->result.id)
        return;
    check.verification->revisions++;
    ledger_visit_subtotals(check.ledger, hour->result.id, NULL, check_subtotal, &check);
    if (require(&check, totals_equal(&check.of_subtotals, &hour->result.totals), "its total is not that of its lines"))
        check_pricing(&check);
    if (!check.fault || ledger_failed(check.ledger))
        return;
    AUTO(buffer_done) Buffer message = {0};
    buffer_printf(&message, "%s %s/%s on %s, revision %" PRId64 ": %s", timestamp_format(hour->id.start).text,
                  hour->item, hour->method, hour->id.cluster, hour->result.number, check.fault);
    check.verification->faults++;
    check.verification->on_fault(message.data);
}

int ledger_verify(Ledger *ledger, Verification *verification, Error *error)
{
    if (ledger_check_storage(ledger, true, error) < 0)
        return -1;
    ledger_begin(ledger, LEDGER_READ);
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        int64_t count = database_integer(&ledger->database, RULES[i].value, NULL);
        if (!count)
            continue;
        AUTO(buffer_done) Buffer message = {0};
        buffer_printf(&message, "%s: %" PRId64, RULES[i].name, count);
        verification->faults++;
        verification->on_fault(message.data);
    }
    ledger_visit_hours(ledger, (HourFilter){.history = true}, check_revision,
                       &(Check){.ledger = ledger, .verification = verification});
    return ledger_end(ledger, error);
}
