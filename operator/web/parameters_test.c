#include "web/parameters.h"

#include "base/testing.h"

#define PAIRS(...) ((Pairs){(Pair[]){__VA_ARGS__}, COUNT_OF(((Pair[]){__VA_ARGS__})), 0})

TEST(the_default_is_all_of_it_as_json)
{
    AUTO(report_query_done) ReportQuery query = {0};
    Error error;
    assert_ok(parameters_parse(&PAIRS({"lines", ""}, {"revisions", "false"}, {"where", ""}), &query, &error), &error);
    assert_true(query.lines && !query.revisions && query.format == SHEET_JSON);
    assert_int_equal(query.where.count + query.page.limit + query.page.offset, 0);
    assert_int_equal(query.group_limit, GROUP_LIMIT);
}

TEST(a_wrong_parameter_is_named)
{
    const struct {
        Pairs parameters;
        const char *message;
    } cases[] = {
        {PAIRS({"namespace", "vision"}), "no parameter \"namespace\""},
        {PAIRS({"by", "day"}, {"by", "hour"}), "by is given twice"},
        {PAIRS({"where", "name=\xFF"}), "where is not UTF-8"},
        {PAIRS({"lines", "yes"}), "lines must be true or false"},
        {PAIRS({"limit", "0"}), "limit must be a number from 1 to 10000"},
        {PAIRS({"limit", "10001"}), "limit must be"},
        {PAIRS({"limit", "1e3"}), "limit must be"},
        {PAIRS({"offset", "-1"}), "offset must be"},
        {PAIRS({"offset", "99999999999999999999"}), "offset must be"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(report_query_done) ReportQuery query = {0};
        Error error;
        assert_fails(parameters_parse(&cases[i].parameters, &query, &error), &error, cases[i].message);
    }
}

TEST(the_next_page_keeps_all_but_the_offset)
{
    const Pairs parameters = PAIRS({"where", "name=a&b\r\n"}, {"offset", "20"}, {"where", "name=c"}, {"limit", "10"});
    AUTO(report_query_done) ReportQuery query = {0};
    AUTO(buffer_done) Buffer next = {0};
    Error error;
    assert_ok(parameters_parse(&parameters, &query, &error), &error);
    parameters_next_page(&parameters, &query, &next);
    assert_string_equal(next.data, "?offset=30&where=name%3Da%26b%0D%0A&where=name%3Dc&limit=10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_all_of_it_as_json),
        cmocka_unit_test(a_wrong_parameter_is_named),
        cmocka_unit_test(the_next_page_keeps_all_but_the_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
