#include "billing/price/terms.h"

#include "billing/meter/testing.h"

TEST(the_latest_entry_not_after_the_hour_holds)
{
    AUTO(cost_model_freep)
    CostModel *model =
        testing_model("m", "prices: [{item: i, method: M, price: 3, from: 2026-12-03}, "
                           "{item: i, method: M, price: 1}, {item: i, method: M, price: 2, from: 2026-12-02}, "
                           "{item: i, method: Late, price: 9, from: 2026-12-02}]");
    assert_decimal(price_at(model, "i", "M", AT(23))->tariff.price, "1");
    assert_decimal(price_at(model, "i", "M", AT(24))->tariff.price, "2");
    assert_decimal(price_at(model, "i", "M", AT(48))->tariff.price, "3");
    assert_null(price_at(model, "i", "Late", AT(23)));
    assert_null(price_at(model, "other", "M", AT(24)));
}

TEST(stored_terms_are_exact)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(cost_model_freep)
    CostModel *model = testing_model("m", "timeZone: Asia/Tokyo, prices: [{item: i, method: M, "
                                          "price: '1234567.123456789012', overrides: [{projects: [p], price: 0}]}]");
    const Method method = {.unit = {"GiB-hours", ""}, .divisor = INT64_C(1) << 40, .meter = {.minimum_duration = 300}};
    Terms terms = terms_of(model, model->prices.items, &method, "east"), read = {0};
    const char *text = terms_encode(&terms, &arena);
    Error error;
    assert_ok(terms_decode(text, &arena, &read, &error), &error);
    assert_string_equal(terms_encode(&read, &arena), text);
    assert_string_equal(read.currency, "USD");
    assert_string_equal(read.time_zone, "Asia/Tokyo");
    assert_string_equal(read.unit, "GiB-hours");
    assert_true(read.divisor == method.divisor && read.minimum_duration == 300 && read.tariff.overrides.count == 1);
    assert_decimal(read.tariff.price, "1234567.123456789012");
    assert_fails(terms_decode("{", &arena, &read, &error), &error, "malformed");
    assert_fails(terms_decode("{\"version\":99}", &arena, &read, &error), &error, "version 99, newer than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_entry_not_after_the_hour_holds),
        cmocka_unit_test(stored_terms_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
