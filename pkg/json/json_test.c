#include "json/json.h"

#include <math.h>

#include "base/testing.h"

static cJSON *parse(const char *text)
{
    return json_parse(text, strlen(text), &(Error){0});
}

TEST(printing_is_exact)
{
    static const char *const cases[] = {
        "{\"a\":[true,false,null,{}],\"\":[]}",
        "[0,-1,0.05,5e-07,0.30000000000000004,1000000000000000,9007199254740992,1e+300]",
        "\"卡😀 \\\" \\\\ \\n \\u0009 \\u007f \\u0085 \\u2028 \\ufeff\"",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *value = parse(cases[i]);
        AUTO(buffer_done) Buffer text = {0};
        json_print(value, &text);
        assert_string_equal(text.data, cases[i]);
    }
    AUTO(buffer_done) Buffer text = {0};
    json_print_string("a\xFF", &text);
    json_print_number(INFINITY, &text);
    assert_string_equal(text.data, "\"a\\ufffd\"null");
}

TEST(any_number_reads_back)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        union {
            uint64_t bits;
            double number;
        } sample = {testing_random(&seed)};
        AUTO(buffer_done) Buffer text = {0};
        json_print_number(sample.number, &text);
        assert_true(!isfinite(sample.number) || strtod(text.data, NULL) == sample.number);
    }
}

TEST(only_one_whole_value_parses)
{
    static const char *const refused[] = {"", " ", "{", "{} x", "{}{}", "[1,]", "<html>"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_null(parse(refused[i]));
}

TEST(values_are_limited_and_text_is_not_taken_for_them)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_add(&text, "[\"\\\",[{\\\\\"");
    for (int i = 1; i < JSON_VALUE_LIMIT; i++)
        buffer_add(&text, ",0");
    buffer_add(&text, "]");
    AUTO(json_freep) cJSON *most = parse(text.data);
    assert_int_equal(cJSON_GetArraySize(most), JSON_VALUE_LIMIT);

    buffer_truncate(&text, text.length - 1);
    buffer_add(&text, ",0]");
    Error error;
    assert_null(json_parse(text.data, text.length, &error));
    assert_string_equal(error.message, "JSON of more than 1000000 values");
}

TEST(look_ups_mind_case_and_type)
{
    AUTO(json_freep) cJSON *value = parse("{\"a\":{\"App\":\"x\",\"b.c\":\"y\",\"n\":7,\"big\":1e30}} \n");
    assert_string_equal(json_string(value, "a.App"), "x");
    assert_string_equal(json_string(value, "a.app"), "");
    assert_string_equal(json_string(value, "a.n"), "");
    assert_string_equal(json_entry(value, "a", "b.c"), "y");
    assert_int_equal(json_integer(value, "a.n", -1), 7);
    assert_int_equal(json_integer(value, "a.big", -1), -1);
    json_set_integer(value, "a.n.deep", 3);
    assert_int_equal(json_integer(value, "a.n.deep", -1), 3);
}

TEST(equality_ignores_only_the_order_of_members)
{
    static const struct {
        const char *left, *right;
        bool equal;
    } cases[] = {
        {"{\"a\":1,\"b\":[2]}", "{\"b\":[2],\"a\":1}", true},
        {"{\"a\":1}", "{\"a\":1,\"b\":2}", false},
        {"{\"a\":1}", "{\"A\":1}", false},
        {"[1,2]", "[2,1]", false},
        {"0.3", "0.30000000000000004", false},
        {"\"a\"", "\"b\"", false},
        {"[]", "{}", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *one = parse(cases[i].left);
        AUTO(json_freep) cJSON *other = parse(cases[i].right);
        assert_int_equal(json_equal(one, other), cases[i].equal);
        assert_int_equal(json_equal(other, one), cases[i].equal);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_is_exact),
        cmocka_unit_test(any_number_reads_back),
        cmocka_unit_test(only_one_whole_value_parses),
        cmocka_unit_test(values_are_limited_and_text_is_not_taken_for_them),
        cmocka_unit_test(look_ups_mind_case_and_type),
        cmocka_unit_test(equality_ignores_only_the_order_of_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
