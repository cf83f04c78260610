#include "billing/price/matches.h"

#include "billing/meter/testing.h"

TEST(an_override_that_finds_nothing_says_what_was_there)
{
    AUTO(cost_model_freep)
    CostModel *model = testing_model("m", "prices: [{item: i, method: M, price: 1, overrides: ["
                                          "{namespaces: [lab, __idle__], price: 2}, {labels: {model: [T4]}, price: 3}, "
                                          "{labels: {model: [a100]}, price: 4}, {projects: [p], price: 5}, "
                                          "{labels: {model: [L4]}, price: 6}]}]");
    static const char *const expected[] = {
        "",
        "model in (T4) never applies, as an earlier override matches first",
        "model in (a100) matches nothing; model was \"A100\", \"L4\", \"T4\"",
        "project in (p) matches nothing; no resource had project",
        "model in (L4) matches only idle capacity, which an earlier override takes",
    };
    assert_problem(model->prices.items->problem, NULL);
    AUTO(matches_done) Matches matches = {.tariff = &model->prices.items->tariff};
    matches_add(&matches, "east", &(Account){"", IDLE, "{\"model\":\"T4\"}", ""});
    matches_add(&matches, "east", &(Account){"", IDLE, "{\"model\":\"L4\"}", ""});
    matches_add(&matches, "east", &(Account){"", "lab", "{\"model\":\"T4\"}", ""});
    matches_add(&matches, "east", &(Account){"", "web", "{\"model\":\"A100\"}", ""});
    matches_add(&matches, "east", &(Account){"", "db", "{\"model\":\"A100\"}", ""});
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        AUTO(buffer_done) Buffer message = {0};
        assert_int_equal(matches_explain_miss(&matches, i, &message), i > 0);
        assert_string_equal(buffer_text(&message), expected[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_override_that_finds_nothing_says_what_was_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
