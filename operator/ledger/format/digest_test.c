#include "ledger/format/digest.h"

#include "billing/meter/testing.h"
#include "billing/price/price.h"

/* As release 0.1.0 stored them. */
static const char TERMS[] =
    "{\"currency\":\"USD\",\"timeZone\":\"Asia/Shanghai\",\"unit\":\"card-hours\",\"divisor\":1,"
    "\"minimumDuration\":0,\"tariff\":{\"price\":\"10\",\"overrides\":[{\"labels\":"
    "{\"model\":[\"big\"]},\"price\":\"2.5\"}]}}";
static const char DIGEST[] = "22f98651abcc55b5b5f091a548a4a7b2";

TEST(a_released_result_keeps_its_digest)
{
    AUTO(arena_done) Arena arena = {0};
    Resource resources[] = {
        {testing_decimal("180"), {"", "other", "{\"model\":\"small\"}", ""}, "b", .points = 60},
        {testing_decimal("120"), {"research", "team", "{\"model\":\"big\"}", ""}, "a", .points = 60}};
    const Usage usage = {.step = MINUTE,
                         .resources = {resources, 2, 0},
                         .coverage.steps = memset(arena_alloc(&arena, 61, 1), STEP_BOTH, 60)};
    Terms terms = {0};
    AUTO(charges_done) Charges charges = {0};
    Error error;
    assert_ok(terms_decode(TERMS, &arena, &terms, &error), &error);
    assert_ok(price_usage(&terms, &usage, &charges, &error), &error);

    const Result result = {&terms, &usage, &charges, PHASE_BILLED};
    assert_true(result_has_digest(&result, 1, DIGEST));
    assert_true(result_has_digest(&result, DIGEST_VERSION, result_digest(&result).text));
    assert_false(result_has_digest(&result, DIGEST_VERSION + 1, DIGEST));
    resources[0].name = "c";
    assert_false(result_has_digest(&result, 1, DIGEST));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_result_keeps_its_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
