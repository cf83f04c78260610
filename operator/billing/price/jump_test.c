#include "billing/price/jump.h"

#include "billing/meter/testing.h"

#define AT_PRICE(rest) "{item: i, method: M, price: " rest "}"
#define LAB(price) "2, overrides: [{namespaces: [lab], price: " price "}]"

TEST(a_factor_of_ten_in_a_price_in_force_is_a_jump)
{
    static const struct {
        const char *before, *after, *message;
    } cases[] = {
        {AT_PRICE("2.113"), AT_PRICE("21.129999999999"), NULL},
        {AT_PRICE("2.113"), AT_PRICE("21.13"), "i/M goes from 2.113 to 21.13 USD at 2026-12-01T12:00:00Z"},
        {AT_PRICE("2.113"), AT_PRICE("0.2113"), "to 0.2113"},
        {AT_PRICE("2"), AT_PRICE("0"), "from 2 to 0"},
        {AT_PRICE("0"), AT_PRICE("0"), NULL},
        {AT_PRICE("2"), AT_PRICE("2") ", " AT_PRICE("200, from: 2026-12-01"), "to 200"},
        {AT_PRICE("2"), AT_PRICE("2") ", " AT_PRICE("200, from: 2026-12-02"), NULL},
        {AT_PRICE("2") ", " AT_PRICE("3, from: 2026-12-01"), AT_PRICE("200") ", " AT_PRICE("3, from: 2026-12-01"),
         NULL},
        {AT_PRICE(LAB("1.5")), AT_PRICE(LAB("15")), "i/M for namespace in (lab) goes from 1.5 to 15"},
        {AT_PRICE("2"), AT_PRICE(LAB("1")), NULL},
        {AT_PRICE("2"), AT_PRICE(LAB("200")), "(lab) goes from 2 to 200"},
        {AT_PRICE(LAB("0.1")), AT_PRICE("2"), "(lab) goes from 0.1 to 2"},
        {"", AT_PRICE("200"), NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(cost_model_freep)
        CostModel *before = testing_model("m", arena_printf(&arena, "prices: [%s]", cases[i].before));
        AUTO(cost_model_freep)
        CostModel *after = testing_model("m", arena_printf(&arena, "prices: [%s]", cases[i].after));
        AUTO(array_done) Strings messages = price_jumps(before, after, AT(12), &arena);
        assert_int_equal(messages.count, cases[i].message != NULL);
        if (cases[i].message)
            assert_contains(messages.items[0], cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_factor_of_ten_in_a_price_in_force_is_a_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
