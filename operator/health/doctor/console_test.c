#include "health/doctor/console.h"

#include "api/testing.h"

TEST(what_the_console_cannot_take_is_named)
{
    static const struct {
        const char *tariff, *currency, *warning, *printed;
    } cases[] = {
        {"{price: '0.05'}", "USD", NULL, "default: 0.05\n"},
        {"{price: '3'}", "CNY", NULL, "default: 3.00\n"},
        {"{price: '0.00002'}", "USD", "(now 1) by 1000", "0.00002 (too many decimals)"},
        {"{price: '1', overrides: [{labels: {model: [A]}, price: '0.125'}]}", "USD", "0.125 has more", "model in (A)"},
        {"{price: '1', overrides: [{namespaces: [lab], price: '0'}]}", "USD", "namespace in (lab) holds", "1.00\n"},
        {"{price: '1', overrides: [{labels: {a: [x], b: [z]}, price: '2'}]}", "USD", "one label only", "1.00\n"},
        {"{price: '1'}", "NOK", "cannot show NOK", "in NOK"},
    };
    const Method method = {.display_name.en = "Use", .unit.en = "card-hours", .divisor = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(json_freep) cJSON *json = testing_yaml("%s", cases[i].tariff);
        Tariff tariff;
        Error error;
        assert_ok(tariff_decode(json, &arena, &tariff, &error), &error);
        Finding finding = console_judge(&method, &tariff, cases[i].currency, &arena);
        assert_int_equal(finding.severity, cases[i].warning ? SEVERITY_WARNING : SEVERITY_OK);
        if (cases[i].warning)
            assert_contains(finding.message, cases[i].warning);
        AUTO(buffer_done) Buffer printed = {0};
        console_print("Cards", &method, &tariff, cases[i].currency, &printed);
        assert_contains(printed.data, cases[i].printed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_the_console_cannot_take_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
