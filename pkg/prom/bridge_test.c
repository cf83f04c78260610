#include "prom/bridge.h"

#include "base/testing.h"

#define HELD(series) \
    "(" series " or last_over_time(" series "[7m]) and on (job, instance) (last_over_time(up[7m]) unless up == 1))"

TEST(scraped_series_are_held_while_their_target_is_not_up)
{
    static const struct {
        const char *query, *bridged;
    } cases[] = {
        {"sum by (x) (x)", "sum by (x) (" HELD("x") ")"},
        {"x{a=\"}\"} / {__name__=~\"y|z\"} # w", HELD("x{a=\"}\"}") " / " HELD("{__name__=~\"y|z\"}") " # w"},
        {"own * on (a) group_left x", "own * on (a) group_left () " HELD("x")},
        {"own * on (a) group_left (b) x", "own * on (a) group_left (b) " HELD("x")},
        {"rate(x[5m]) or x offset 1m or own{a=\"b\"} or up == 0", NULL},
        {"vector(1)", NULL},
        {"x - timestamp(x) - timestamp ((y))", HELD("x") " - timestamp(x) - timestamp ((y))"},
        {"timestamp * (x)", HELD("timestamp") " * (" HELD("x") ")"},
    };
    const Pairs records = {.items = &(Pair){"own", ""}, .count = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        promql_bridge(cases[i].query, "7m", &records, &out);
        assert_string_equal(out.data, cases[i].bridged ? cases[i].bridged : cases[i].query);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scraped_series_are_held_while_their_target_is_not_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
