#include "report/query.h"

#include "billing/meter/testing.h"

#define WHERE(...) .where = {(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0}

TEST(a_month_or_date_is_local_and_a_moment_is_not)
{
    static const struct {
        ReportWords words;
        Bound from, to;
    } cases[] = {
        {{.month = ""}, {0}, {0}},
        {{.month = "1969-12"}, {1, true}, {1, true}},
        {{.month = "2026-12"}, {AT(0), true}, {AT(31 * 24), true}},
        {{.from = "2026-12-02", .to = "2026-12-03T09:00:00+09:00"}, {AT(24), true}, {AT(48), false}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(report_query_done) ReportQuery query = {0};
        Error error;
        assert_ok(report_query_parse(&cases[i].words, &query, &error), &error);
        assert_int_equal(query.from.moment, cases[i].from.moment);
        assert_int_equal(query.to.moment, cases[i].to.moment);
        assert_true(query.from.local == cases[i].from.local && query.to.local == cases[i].to.local);
        assert_int_equal(query.by.count, 5);
    }
}

TEST(values_of_one_column_are_alternatives)
{
    const ReportWords words = {.by = "day, label:modelName",
                               WHERE("name=a=b", "price=0.50", "name=", "hour=2026-12-01T09:30:00+09:00")};
    AUTO(report_query_done) ReportQuery query = {0};
    Error error;
    assert_ok(report_query_parse(&words, &query, &error), &error);
    assert_true(report_query_groups_by(&query, COLUMN_DAY) && !report_query_groups_by(&query, COLUMN_MONTH));
    assert_string_equal(column_key(&query.by.items[1]), "modelName");
    const Strings *names = &report_query_condition(&query, COLUMN_NAME)->values;
    assert_true(strings_contain(names, "a=b") && strings_contain(names, ""));
    assert_string_equal(*report_query_condition(&query, COLUMN_PRICE)->values.items, "0.5");
    assert_string_equal(*report_query_condition(&query, COLUMN_HOUR)->values.items, "2026-12-01T00:00:00Z");
}

TEST(a_wrong_word_is_named)
{
    const struct {
        ReportWords words;
        const char *message;
    } cases[] = {
        {{.month = "2026-13"}, "\"2026-13\" is not a month"},
        {{.month = "2026-12", .to = "2026-12-05"}, "not both"},
        {{.from = "2026-12-05", .to = "2026-12-04"}, "is before"},
        {{.from = "yesterday"}, "from: "},
        {{.by = "team"}, "no column \"team\""},
        {{.by = "label:"}, "no column \"label:\""},
        {{.by = "day,"}, "no column \"\""},
        {{.by = "day,day"}, "named twice"},
        {{.format = "xml"}, "no format \"xml\""},
        {{.format = "focus", .revisions = true}, "cannot have revisions"},
        {{.from = "2026-12-05", .to = "2026-12-04", .flags = true}, "--to (2026-12-04) is before --from"},
        {{.by = "team", .flags = true}, "--by: "},
        {{WHERE("lab")}, "not COLUMN=VALUE"},
        {{WHERE("label:job!=a")}, "not COLUMN=VALUE"},
        {{WHERE("day=2026-02-30")}, "is not a day"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(report_query_done) ReportQuery query = {0};
        Error error;
        assert_fails(report_query_parse(&cases[i].words, &query, &error), &error, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_month_or_date_is_local_and_a_moment_is_not),
        cmocka_unit_test(values_of_one_column_are_alternatives),
        cmocka_unit_test(a_wrong_word_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
