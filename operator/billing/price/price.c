#include "billing/price/price.h"

#include <inttypes.h>
#include <string.h>

#include "base/timestamp.h"

enum { DIGEST_CHUNK = 32 * 1024 };

static bool override_matches(const Override *override, const Account *account, const cJSON *labels)
{
    if (override->projects.count && !strings_contain(&override->projects, account->project))
        return false;
    if (override->namespaces.count && !strings_contain(&override->namespaces, account->namespace))
        return false;
    /* As in Prometheus, an absent label is an empty one. */
    ARRAY_FOREACH (label, &override->labels) {
        const char *value = cJSON_GetStringValue(json_member(labels, label->name));
        if (!strings_contain(&label->values, value ? value : ""))
            return false;
    }
    return true;
}

int tariff_match(const Tariff *tariff, const Account *account)
{
    Error ignored;
    AUTO(json_freep)
    cJSON *labels = tariff_needs_labels(tariff) ? json_parse(account->labels, strlen(account->labels), &ignored) : NULL;
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override_matches(override, account, labels))
            return (int)(override - tariff->overrides.items);
    return NO_OVERRIDE;
}

bool tariff_needs_labels(const Tariff *tariff)
{
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override->labels.count)
            return true;
    return false;
}

static void describe_part(const char *name, const Strings *values, size_t start, Buffer *out)
{
    if (!values->count)
        return;
    buffer_printf(out, "%s%s in (", out->length > start ? ", " : "", name);
    ARRAY_FOREACH (value, values)
        buffer_printf(out, "%s%s", value == values->items ? "" : ", ", *value);
    buffer_add_char(out, ')');
}

void override_describe(const Override *override, Buffer *out)
{
    size_t start = out->length;
    ARRAY_FOREACH (label, &override->labels)
        describe_part(label->name, &label->values, start, out);
    describe_part("project", &override->projects, start, out);
    describe_part("namespace", &override->namespaces, start, out);
}

int totals_add(Totals *sum, const Totals *more, Error *error)
{
    return decimal_add(&sum->quantity, more->quantity, error) < 0 ? -1 : decimal_add(&sum->amount, more->amount, error);
}

bool totals_equal(const Totals *left, const Totals *right)
{
    return decimal_compare(left->quantity, right->quantity) == 0 && decimal_compare(left->amount, right->amount) == 0;
}

/* Gauge: mean × max(time seen, minimum) ÷ 1 h ÷ divisor. Increase: sum ÷ divisor. One division, so one rounding. */
static int quantity_of(const Terms *terms, const Usage *usage, const Resource *resource, Decimal *quantity,
                       Error *error)
{
    if (usage->type == METER_INCREASE)
        return decimal_scale(resource->sum, 1, terms->divisor, QUANTITY_PLACES, quantity, error);
    int64_t seen = resource->points * usage->step;
    return decimal_scale(resource->sum, seen > terms->minimum_duration ? seen : terms->minimum_duration,
                         (DecimalUnits)resource->points * HOUR * terms->divisor, QUANTITY_PLACES, quantity, error);
}

static Subtotal *subtotal_for(Charges *charges, const Tariff *tariff, const Account *account)
{
    Subtotal *last = charges->subtotals.count ? &charges->subtotals.items[charges->subtotals.count - 1] : NULL;
    if (last && account_compare(&last->account, account) == 0)
        return last;
    int override = tariff_match(tariff, account);
    last = ARRAY_PUSH(&charges->subtotals);
    *last = (Subtotal){.price = override == NO_OVERRIDE ? tariff->price : tariff->overrides.items[override].price,
                       .account = *account,
                       .override = override};
    return last;
}

static void add_field(Buffer *text, const char *field)
{
    buffer_append(text, field, strlen(field) + 1);
}

/* Stored digests are checked against this by `ledger verify`, so it is part of the ledger's format. */
static Digest digest_result(const Terms *terms, const Usage *usage, const Charges *charges)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %s %s %d\n", terms->currency, terms->unit, usage->coverage.steps,
                  coverage_phase(&usage->coverage, tariff_needs_labels(&terms->tariff)) == PHASE_BILLED);
    size_t line = 0;
    ARRAY_FOREACH (subtotal, &charges->subtotals) {
        add_field(&text, subtotal->account.project);
        add_field(&text, subtotal->account.namespace);
        add_field(&text, subtotal->account.labels);
        add_field(&text, decimal_format(subtotal->price).text);
        for (int64_t i = 0; i < subtotal->resources; i++, line++) {
            add_field(&text, usage->resources.items[line].name);
            add_field(&text, decimal_format(charges->lines.items[line].quantity).text);
            buffer_printf(&text, "%" PRId64 "\n", usage->resources.items[line].points);
            if (text.length < DIGEST_CHUNK)
                continue;
            Digest so_far = digest_of(text.data, text.length);
            buffer_truncate(&text, 0);
            add_field(&text, so_far.text);
        }
    }
    return digest_of(text.data, text.length);
}

int price_usage(const Terms *terms, const Usage *usage, Charges *charges, Error *error)
{
    AUTO(charges_done) Charges result = {0};
    ARRAY_FOREACH (resource, &usage->resources) {
        Subtotal *subtotal = subtotal_for(&result, &terms->tariff, &resource->account);
        Totals *line = ARRAY_PUSH(&result.lines);
        subtotal->resources++;
        if (quantity_of(terms, usage, resource, &line->quantity, error) < 0 ||
            decimal_multiply(line->quantity, subtotal->price, AMOUNT_PLACES, &line->amount, error) < 0 ||
            totals_add(&subtotal->totals, line, error) < 0 || totals_add(&result.totals, line, error) < 0)
            return error_wrap(error, "pricing resource %.200s", resource->name);
    }
    result.digest = digest_result(terms, usage, &result);
    *charges = result;
    result = (Charges){0};
    return 0;
}

void charges_done(Charges *charges)
{
    array_done(&charges->subtotals);
    array_done(&charges->lines);
}
