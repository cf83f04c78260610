/* The input is a Contract. One that is accepted goes the whole way: into a stored deal, and through a month's usage
 * onto invoices that are stored too. */
#include "base/fuzzing.h"
#include "finance/rating/carry.h"
#include "finance/rating/rate.h"
#include "yaml/yaml.h"

static void use(MonthUsage *usage)
{
    static const Account accounts[] = {{"", "a", "{\"model\":\"T4\"}", ""}, {"", "b", "{}", ""}};
    for (int64_t hour = 0; hour < 3; hour++) {
        const Totals totals = {decimal_from_integer(1 + hour), decimal_from_integer(7 * (1 + hour))};
        month_usage_begin_hour(usage, usage->deal->start + hour * HOUR, PUT_IN);
        for (size_t i = 0; i < COUNT_OF(accounts); i++) {
            const Charge charge = {"gpu", "M", "h", &accounts[i], decimal_from_integer(7), totals};
            REQUIRE(month_usage_add(usage, &charge, &(Error){0}) == 0);
        }
        month_usage_end_hour(usage);
    }
}

static void check_invoice(const Invoice *invoice, Arena *arena)
{
    Error error;
    AUTO(json_freep) cJSON *encoded = invoice_encode(invoice, &error);
    if (!succeeded(encoded ? 0 : -1, &error))
        return;
    AUTO(invoice_done) Invoice read = {0};
    REQUIRE(invoice_decode(json_print_to(encoded, arena), arena, &read, &error) == 0);
    AUTO(json_freep) cJSON *again = invoice_encode(&read, &error);
    REQUIRE(json_equal(again, encoded));

    /* No clause changes what was used, and a credit pays nothing out. */
    Decimal used, before_credits, total;
    REQUIRE(invoice_sum(invoice, LINE_USAGE, &used, &error) == 0);
    REQUIRE(!used.units || decimal_compare(used, decimal_from_integer(42)) == 0);
    REQUIRE(invoice_sum(invoice, LINE_CORRECTION, &before_credits, &error) == 0);
    REQUIRE(invoice_sum(invoice, LINE_CREDIT, &total, &error) == 0);
    REQUIRE(total.units <= before_credits.units && (total.units >= 0 || total.units == before_credits.units));
}

static void check_contract(const Contract *contract, Arena *arena)
{
    if (contract->problem.message) {
        REQUIRE(contract->problem.field && text_is_utf8(contract->problem.message));
        return;
    }
    const YearMonth month = month_parse("2026-12");
    const Contracts contracts = {.items = &contract, .count = 1};
    const DealParts parts = {"USD", "UTC", &(Invoicing){.rules = "{\"by\":\"namespace\"}"}, &contracts, &(Pairs){0}};
    AUTO(deal_done) Deal deal = {0};
    Error error;
    /* A month whose deal did not read back could never be closed. */
    REQUIRE(deal_decode(deal_encode(&parts, month, arena), month, &deal, &error) == 0);

    AUTO(month_usage_done) MonthUsage usage = {.deal = &deal};
    AUTO(invoices_done) Invoices invoices = {0};
    const Carry carry = {&deal, &contracts, &(History){0}, &(Changes){0}};
    use(&usage);
    if (!succeeded(invoices_rate(&usage, &invoices, &error), &error) ||
        !succeeded(invoices_carry(&carry, &invoices, &error), &error))
        return;
    MAP_FOREACH (entry, &invoices.by_payer) {
        Invoice *invoice = entry->value;
        invoice->model = contract->model;
        check_invoice(invoice, arena);
    }
}

static void fuzz(char *text, size_t length)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    AUTO(arena_done) Arena arena = {0};
    (void)yaml_read("f", text, length, &documents, &(Error){0});
    ARRAY_FOREACH (document, &documents)
        check_contract(contract_decode(document->root, "UTC", &arena), &arena);
}
