/* For unit tests: deals, usage and invoices in short. The month of AT(0) is 2026-12. */
#pragma once

#include "base/text.h"
#include "billing/meter/testing.h"
#include "finance/rating/rate.h"

#define DECEMBER month_parse("2026-12")

/* `spec` is the inside of a flow mapping. */
static inline const Contract *testing_contract(const char *name, const char *spec, Arena *arena)
{
    AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: %s}, spec: {model: m, %s}}", name, spec);
    const Contract *contract = contract_decode(json, "UTC", arena);
    assert_problem(contract->problem, NULL);
    return contract;
}

/* By namespace, with one Contract unless `spec` is NULL. */
static inline void testing_deal(const char *currency, const char *shares, const char *spec, YearMonth month, Deal *deal)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(cost_model_freep)
    CostModel *model =
        testing_model("m", arena_printf(&arena, "invoicing: {by: namespace, shares: [%s]}", text_or(shares, "")));
    assert_problem(model->invoicing.problem, NULL);
    const Contract *contract = spec ? testing_contract("c", spec, &arena) : NULL;
    const DealParts parts = {text_or(currency, "USD"), "UTC", &model->invoicing,
                             &(Contracts){&contract, contract != NULL, 0}, &(Pairs){0}};
    Error error;
    assert_ok(deal_decode(deal_encode(&parts, month, &arena), month, deal, &error), &error);
}

/* "a gpu 3 2, b cpu 1 0.5 T4; a gpu 1 2" is two hours of charges: namespace, item, quantity, price and perhaps model.
 */
static inline void testing_use(MonthUsage *usage, const char *hours, Direction direction)
{
    AUTO(arena_done) Arena arena = {0};
    int64_t start = usage->deal->start;
    for (char *rest = arena_strdup(&arena, hours), *hour; (hour = strsep(&rest, ";")); start += HOUR) {
        month_usage_begin_hour(usage, start, direction);
        for (char *words; (words = strsep(&hour, ",")) && *(words += strspn(words, " "));) {
            const char *namespace = strsep(&words, " "), *item = strsep(&words, " ");
            Totals totals = {.quantity = testing_decimal(strsep(&words, " "))};
            const Decimal price = testing_decimal(strsep(&words, " "));
            const Account account = {text_equal(namespace, IDLE) ? IDLE : "",
                                     text_equal(namespace, "-") ? "" : namespace,
                                     words ? arena_printf(&arena, "{\"model\":\"%s\"}", words) : "{}", ""};
            Error error;
            assert_ok(decimal_multiply(totals.quantity, price, AMOUNT_PLACES, &totals.amount, &error), &error);
            assert_ok(month_usage_add(usage, &(Charge){item, "M", "h", &account, price, totals}, &error), &error);
        }
        month_usage_end_hour(usage);
    }
}

/* "a: Usage 2.00, Fee 1.00; b: Usage 3.00" */
static inline const char *testing_describe(const Invoices *invoices, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    AUTO(array_done) InvoiceList sorted = invoices_sorted(invoices);
    ARRAY_FOREACH (invoice, &sorted) {
        buffer_separate(&text, "; ");
        buffer_printf(&text, "%s:", (*invoice)->payer);
        ARRAY_FOREACH (line, &(*invoice)->lines)
            buffer_printf(&text, "%s %s %s", line == (*invoice)->lines.items ? "" : ",", LINE_TYPE_NAMES[line->type],
                          invoice_format(*invoice, line->amount).text);
    }
    return arena_strdup(arena, buffer_text(&text));
}
