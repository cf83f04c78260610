#include "finance/invoice/series.h"

#include "base/map.h"
#include "base/text.h"
#include "billing/meter/testing.h"

TEST(a_model_goes_on_where_its_series_left_off)
{
    static const struct {
        const char *name, *outcome, *invoicing;
        const char *closer, *currency; /* of October, in the series "old" */
        const char *inherited, *other_runner;
    } cases[] = {
        {"new", "m 2026-12", .invoicing = ""},
        {"from earlier", "m 2026-08", .invoicing = "from: 2026-08"},
        {"another model's months", "m 2026-12", "", .closer = "old"},
        {"renamed", "old 2026-11", "from: 2026-08", "old", .inherited = "old"},
        {"and has closed one since", "old 2026-11", "", .closer = "m"},
        {"skipping a month", "old 2026-12", "from: 2026-12", .closer = "m"},
        {"made again in another currency", "old 2026-11 Conflict", "", "m", .currency = "EUR"},
        {"two operators", "m 2026-12 NoIssuer", "", .other_runner = "west"},
        {"of which this issues", "m 2026-12", "cluster: east", .other_runner = "west"},
        {"or the other", "m 2026-12 elsewhere", "cluster: west", .other_runner = "west"},
        {"a typo", "m 2026-12 NoIssuer", .invoicing = "cluster: wets"},
        {"too far back", "m 2001-01 TooLarge", .invoicing = "from: 2001-01"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(cost_model_freep)
        CostModel *model = testing_model("m", arena_printf(&arena, "invoicing: {%s}", cases[i].invoicing));
        Period october = {
            "old",      month_parse("2026-10"), cases[i].closer, "east", text_or(cases[i].currency, "USD"), "UTC",
            .closed = 1};
        const char *runners[] = {"east", cases[i].other_runner};
        const SeriesEvidence evidence = {model,
                                         &(Periods){&october, cases[i].closer != NULL, 0},
                                         cases[i].inherited,
                                         &(CostModels){0},
                                         "east",
                                         &(Strings){runners, cases[i].other_runner ? 2 : 1, 0},
                                         AT(0),
                                         AT(1)};
        const Series series = series_decide(&evidence, &arena);
        const char *more = series.elsewhere ? "elsewhere" : text_or(series.obstacle.reason, "");
        assert_case(cases[i].name,
                    arena_printf(&arena, "%s %s%s%s", series.name, month_format(series.first_open).text,
                                 *more ? " " : "", more),
                    cases[i].outcome);
    }
}

TEST(of_two_heirs_the_second_begins_a_series_of_its_own)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(cost_model_freep) CostModel *first = testing_model("first", "invoicing: {from: 2026-08}");
    AUTO(cost_model_freep) CostModel *second = testing_model("second", "invoicing: {from: 2026-08}");
    const CostModel *models[] = {first, second};
    Period periods[] = {{"old", month_parse("2026-10"), "old", "east", "USD", "UTC", .closed = 1},
                        {"old", month_parse("2026-11"), .model = "first"}};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const SeriesEvidence evidence = {
            models[i], &(Periods){periods, 2, 0}, "old", &(CostModels){models, 2, 0}, "east", &(Strings){0}, AT(0),
            AT(1)};
        const Series series = series_decide(&evidence, &arena);
        assert_string_equal(series.name, i ? "second" : "old");
        assert_string_equal(month_format(series.first_open).text, "2026-11");
        assert_null(series.obstacle.reason);
    }
}

TEST(every_payer_has_a_valid_name_of_its_own)
{
    static const char *const cases[][2] = {
        {"vision", "m-2026-12-vision"},   {"team-a", "m-2026-12-team-a"},  {"Team A", "m-2026-12-team-a."},
        {"team--a", "m-2026-12-team-a."}, {"__idle__", "m-2026-12-idle."}, {"视觉", "m-2026-12-payer."},
        {"语音", "m-2026-12-payer."},     {"payer", "m-2026-12-payer"},
    };
    AUTO(arena_done) Arena arena = {0};
    AUTO(map_done) Map names = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = invoice_object_name("m", month_parse("2026-12"), cases[i][0], &arena),
                   *rest = text_after(name, cases[i][1]);
        assert_non_null(rest);
        assert_int_equal(strlen(text_or(rest, "")), text_ends_with(cases[i][1], ".") ? 16 : 0);
        map_entry(&names, name);
    }
    assert_int_equal(map_count(&names), COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_goes_on_where_its_series_left_off),
        cmocka_unit_test(of_two_heirs_the_second_begins_a_series_of_its_own),
        cmocka_unit_test(every_payer_has_a_valid_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
