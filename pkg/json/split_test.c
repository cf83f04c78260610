#include "json/split.h"

#include "base/arena.h"
#include "base/testing.h"

static const char *const DOCUMENTS[][2] = {
    {"{\"a\":\"]\\\"\",\"data\":{\"x\":[1],\"result\":[{\"b\":\"},\\\\\"},[2,[3]],\"s\",4]},\"z\":[5]}",
     "{\"b\":\"},\\\\\"}|[2,[3]]|\"s\"|4|{\"a\":\"]\\\"\",\"data\":{\"x\":[1],\"result\":[]},\"z\":[5]}"},
    {" {\n\"data\" : { \"result\" :\t[ 1 ,\n2 ] } }", "1|2|{\"data\":{\"result\":[]}}"},
    {"{\"data\":{\"result\":[ ]}}", "{\"data\":{\"result\":[]}}"},
    {"{\"data\":{\"result\":null},\"result\":[1]}", "{\"data\":{\"result\":null},\"result\":[1]}"},
    {"{\"x\":{\"data\":{\"result\":[1]}},\"data\":{\"results\":[2],\"y\":{\"result\":[3]},\"result\":[4]}}",
     "4|{\"x\":{\"data\":{\"result\":[1]}},\"data\":{\"results\":[2],\"y\":{\"result\":[3]},\"result\":[]}}"},
};

static int collect(void *out, char *text, size_t length, Error *error)
{
    assert_int_equal(strlen(text), length);
    buffer_printf(out, "%s|", text);
    return strcmp(text, "false") == 0 ? error_set(error, ERROR_FAILED, "the callback gave up") : 0;
}

/* Feeds `cut` bytes, then the others. `out` gets the elements, each with a bar, and then the rest. */
static int split(const char *text, size_t length, size_t cut, Buffer *out, Error *error)
{
    AUTO(json_splitter_done) JsonSplitter splitter = {.path = "data.result", .on_element = collect, .context = out};
    if (json_splitter_feed(&splitter, text, cut, error) < 0 ||
        json_splitter_feed(&splitter, text + cut, length - cut, error) < 0)
        return -1;
    AUTO(json_freep) cJSON *rest = json_splitter_finish(&splitter, error);
    json_print(rest, out);
    return rest ? 0 : -1;
}

static void assert_refused(const char *text, size_t length, const char *message)
{
    AUTO(buffer_done) Buffer out = {0};
    Error error;
    assert_fails(split(text, length, length / 2, &out, &error), &error, message);
}

TEST(the_cut_makes_no_difference)
{
    for (size_t i = 0; i < COUNT_OF(DOCUMENTS); i++) {
        for (size_t length = strlen(DOCUMENTS[i][0]), cut = 0; cut <= length; cut++) {
            AUTO(buffer_done) Buffer out = {0};
            Error error;
            assert_ok(split(DOCUMENTS[i][0], length, cut, &out, &error), &error);
            assert_string_equal(out.data, DOCUMENTS[i][1]);
        }
    }
}

/* Long elements are passed over in blocks, so each troublesome string is tried at every place in a block. */
TEST(brackets_within_long_strings_end_no_element)
{
    static const char *const troubles[] = {"}", "{", "]", "\\\"", "\\\"}", "\\\\\",\"c\":\"}"};
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        for (int padding = 0; padding < 100; padding++) {
            AUTO(arena_done) Arena arena = {0};
            AUTO(buffer_done) Buffer out = {0};
            Error error;
            const char *element =
                arena_printf(&arena, "{\"a\":\"%*s%s%70s\",\"b\":[%70s]}", padding, "", troubles[i], "", "");
            const char *text = arena_printf(&arena, "{\"data\":{\"result\":[%s,%s]}}", element, element);
            assert_ok(split(text, strlen(text), (size_t)padding * 2, &out, &error), &error);
            assert_string_equal(out.data, arena_printf(&arena, "%s|%s|{\"data\":{\"result\":[]}}", element, element));
        }
    }
}

TEST(every_truncation_is_noticed)
{
    for (size_t i = 0; i < COUNT_OF(DOCUMENTS); i++)
        for (size_t length = 0; length < strlen(DOCUMENTS[i][0]); length++)
            assert_refused(DOCUMENTS[i][0], length, length < 2 ? "JSON" : "cut off");
}

TEST(malformed_documents_are_refused)
{
    static const char *const cases[][2] = {
        {"{\"data\":{\"result\":[1,]}}", "unexpected ']'"},
        {"{\"data\":{\"result\":[,1]}}", "unexpected ','"},
        {"{\"data\":{\"result\":[1}}}", "unexpected '}'"},
        {"{\"data\":{\"result\":[1]}}}", "not valid JSON"},
        {"{\"data\":{\"result\":[false]}}", "the callback gave up"},
        {"<html>:{</html>", "not valid JSON"},
        {":]]:[", "not valid JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

TEST(depth_and_size_are_limited)
{
    static const char start[] = "{\"data\":{\"result\":[";
    size_t length = JSON_SPLIT_LIMIT + 100;
    AUTO(freep) char *text = memset(xcalloc(length, 1), '[', length);
    assert_refused(text, length, "nested deeper");
    memcpy(text, start, sizeof start - 1);
    assert_refused(text, length, "nested deeper");
    text[sizeof start] = '"';
    assert_refused(text, length, "larger than 16 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cut_makes_no_difference), cmocka_unit_test(brackets_within_long_strings_end_no_element),
        cmocka_unit_test(every_truncation_is_noticed), cmocka_unit_test(malformed_documents_are_refused),
        cmocka_unit_test(depth_and_size_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
