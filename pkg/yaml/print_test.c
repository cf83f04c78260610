#include "base/testing.h"
#include "yaml/yaml.h"

TEST(output_is_readable_and_keeps_types)
{
    static const char *const cases[][2] = {
        {"{\"z\":[{\"a\":1,\"b\":[]}],\"e\":{},\"t\":true,\"x\":null}",
         "z:\n- a: 1\n  b: []\ne: {}\nt: true\nx: null\n"},
        {"{\"config\":\"- a: 显存\\n  b: 2\\n\"}", "config: |\n  - a: 显存\n    b: 2\n"},
        {"{\"a\":\"x\\n\\n\"}", "a: |+\n  x\n\n"},
        {"[\"GiB·时\",\"5m\",\"a: b\"]", "- GiB·时\n- 5m\n- 'a: b'\n"},
        {"[1073741824,9007199254740992,1e18,0.05,5e-7]",
         "- 1073741824\n- 9007199254740992\n- 1000000000000000000\n- 0.05\n- 5.0e-07\n"},
        {"[0,-0.0]", "- 0\n- -0.0\n"},
        {"[\"\",\"true\",\"no\",\"010\",\"1:30\",\"2026-12-01\",\".inf\",\"<<\"]",
         "- \"\"\n- \"true\"\n- \"no\"\n- \"010\"\n- \"1:30\"\n- \"2026-12-01\"\n- \".inf\"\n- \"<<\"\n"},
        {"{\"on\":\"a\xFF\"}", "\"on\": a?\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *value = json_parse(cases[i][0], strlen(cases[i][0]), &(Error){0});
        AUTO(buffer_done) Buffer text = {0};
        yaml_print(value, &text);
        assert_string_equal(text.data, cases[i][1]);
    }
}

TEST(long_lines_are_not_folded)
{
    AUTO(buffer_done) Buffer line = {0};
    AUTO(buffer_done) Buffer text = {0};
    for (int i = 0; i < 5000; i++)
        buffer_add(&line, "a or b");
    AUTO(json_freep) cJSON *value = cJSON_CreateObject();
    json_set_string(value, "expr", line.data);
    yaml_print(value, &text);
    assert_contains(text.data, line.data);
}

TEST(any_text_reads_back_the_same)
{
    static const char *const parts[] = {" ", "\n", "\t", "\r", "#",  ":",   "-",    "'",   "\"",       "\\",
                                        "0", "1",  ".",  "e",  "_",  "x",   "y",    "~",   "<<",       "{",
                                        "*", "|",  "卡", "😀",  "\1", "---", "\x7F", "...", "\xC2\x85", "\xE2\x80\xA8"};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        AUTO(buffer_done) Buffer sample = {0};
        for (uint64_t count = testing_random(&seed) % 6; count; count--)
            buffer_add(&sample, parts[testing_random(&seed) % COUNT_OF(parts)]);
        AUTO(json_freep) cJSON *value = cJSON_CreateObject();
        cJSON_AddStringToObject(value, buffer_text(&sample), buffer_text(&sample));

        AUTO(buffer_done) Buffer text = {0};
        AUTO(yaml_documents_done) YamlDocuments documents = {0};
        Error error;
        yaml_print(value, &text);
        assert_ok(yaml_read("f", text.data, text.length, &documents, &error), &error);
        if (documents.count != 1 || !json_equal(documents.items->root, value))
            fail_msg("does not read back: %s", text.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_is_readable_and_keeps_types),
        cmocka_unit_test(long_lines_are_not_folded),
        cmocka_unit_test(any_text_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
