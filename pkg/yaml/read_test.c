#include "base/testing.h"
#include "yaml/yaml.h"

/* The documents as JSON, separated by spaces. */
static void assert_reads(const char *text, size_t length, const char *expected)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    AUTO(buffer_done) Buffer json = {0};
    Error error;
    assert_ok(yaml_read("f", text, length, &documents, &error), &error);
    ARRAY_FOREACH (document, &documents) {
        buffer_separate(&json, " ");
        json_print(document->root, &json);
    }
    assert_string_equal(buffer_text(&json), expected);
}

static void assert_refused(const char *text, size_t length, const char *message)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_fails(yaml_read("f", text, length, &documents, &error), &error, message);
    assert_int_equal(documents.count, 0);
}

TEST(text_means_what_it_means_to_kubectl)
{
    static const char *const cases[][2] = {
        {"[y, Yes, ON, n, off, FALSE, yEs, ~, Null]", "[true,true,true,false,false,false,\"yEs\",null,null]"},
        {"[010, 089, 0o17, 0x1F, 0b11, -0x1, 1_000, 1e3, .5, 5., +1]", "[8,89,15,31,3,-1,1000,1000,0.5,5,1]"},
        {"[1:30, 2026-12-01, 1e999, _1, 0x, ., ._5]",
         "[\"1:30\",\"2026-12-01\",\"1e999\",\"_1\",\"0x\",\".\",\"._5\"]"},
        {"['1', !!str 1, ! 1, !foo 1, !!int '3', !!binary aGk=]", "[\"1\",\"1\",\"1\",\"1\",3,\"hi\"]"},
        {"{yes: 1, 010: 2, 1.5: 3, '': 4, A: 5, a: }", "{\"true\":1,\"8\":2,\"1.5\":3,\"\":4,\"A\":5,\"a\":null}"},
        {"a: &x {b: [1]}\nc: *x\nd: [*x]", "{\"a\":{\"b\":[1]},\"c\":{\"b\":[1]},\"d\":[{\"b\":[1]}]}"},
        {"[&x [&x 1], *x]", "[[1],1]"},
        {"{a: &x 1, <<: {a: 2, b: 2}, b: 3, c: *x}", "{\"a\":2,\"b\":3,\"c\":1}"},
        {"<<: [{a: 1}, {b: 2, a: 2}]", "{\"b\":2,\"a\":1}"},
        {"{<<: [], '<<': 1}", "{\"<<\":1}"},
        {"", ""},
        {"# c\n---\n---\na: 1\n---\n# c\n---\nb: 2\n...\n", "{\"a\":1} {\"b\":2}"},
        {"\xEF\xBB\xBFk: |\r\n  x\r\n  y\r\n", "{\"k\":\"x\\ny\\n\"}"},
        {"\t{\n\t\"a\": [\n\t\t1\n\t],\n\t\"b\":\t\"\\/\"\n}\n\t\n", "{\"a\":[1],\"b\":\"/\"}"},
        {"{\"a\":\"\\ud83d\\ude00 \\\\ud83d \x7F\"}", "{\"a\":\"😀 \\\\ud83d \\u007f\"}"},
        {"{\"a\\\"\"\n:1,\n\"b\"\r\n: [\"c\", \":\"]}", "{\"a\\\"\":1,\"b\":[\"c\",\":\"]}"},
        {"{\"a\":1}{\"b\":2}\r\n{}", "{\"a\":1} {\"b\":2} {}"},
        {"{\"a\":1}\n---\n{\"b\":2} # c", "{\"a\":1} {\"b\":2}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_reads(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_reads("\xFF\xFEk\0:\0 \0\x61\x53", 10, "{\"k\":\"卡\"}");
    assert_reads("\xFE\xFF\0k\0:\0 \x53\x61", 10, "{\"k\":\"卡\"}");
}

TEST(errors_give_the_line)
{
    static const char *const cases[][2] = {
        {"a: 1\nb: 2\na: 3\n", "f:3: duplicate key \"a\""},
        {"{\n\t\"a\": 1,\n\t\"a\": 2\n}", "f:3: duplicate key"},
        {"{}{}{\"a\": 1, \"a\": 2}", "f:1: duplicate key"},
        {"a: 1\n---\nb:\n\tc: 1\n", "f:4: "},
        {"a: 1\nb: \"x\\0y\"", "f:2: text must not hold a NUL"},
        {"a: 1\nb: \xFF", "f:2: invalid leading UTF-8"},
        {"a: &x [*x]", "f:1: alias *x is inside its own anchor"},
        {"a: &x 1\n---\nb: *x", "f:3: alias *x has no anchor"},
        {"%TAG !a! b\n---\na: 1", "f:1: %TAG directives are not supported"},
        {"<<: 1", "<< takes a mapping"},
        {"? [a]\n: 1", "a key must be text"},
        {"a: -.inf", "not a number that JSON has"},
        {"a: !!int x", "is not a !!int"},
        {"{\"a\": \"b", "f:1: found unexpected end of stream"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused("a: 1\nb: \0", 9, "f:2: control characters");
}

static void repeat(Buffer *text, const char *part, size_t count)
{
    while (count--)
        buffer_add(text, part);
}

TEST(a_name_in_json_may_be_long)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "{\"%02000d\":1}", 0);
    assert_reads(text.data, text.length, text.data);
}

TEST(depth_is_limited_also_through_aliases)
{
    AUTO(buffer_done) Buffer text = {0};
    repeat(&text, "[", YAML_DEPTH_LIMIT);
    repeat(&text, "]", YAML_DEPTH_LIMIT);
    assert_reads(text.data, text.length, text.data);

    buffer_truncate(&text, 0);
    repeat(&text, "[", 1000000);
    assert_refused(text.data, text.length, "nested deeper than 100");

    buffer_truncate(&text, 0);
    buffer_add(&text, "- &a0 []\n");
    for (int i = 1; i < YAML_DEPTH_LIMIT; i++)
        buffer_printf(&text, "- &a%d [*a%d]\n", i, i - 1);
    assert_refused(text.data, text.length, "f:100: nested deeper than 100");
}

TEST(size_and_aliases_are_limited)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_add(&text, "- &a0 []\n");
    for (int i = 1; i < 40; i++)
        buffer_printf(&text, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
    assert_refused(text.data, text.length, "more than 1000000 values");

    buffer_truncate(&text, 0);
    buffer_add(&text, "- &a ");
    repeat(&text, "x", 100000);
    repeat(&text, "\n- *a", 200);
    assert_refused(text.data, text.length, "aliases expand to more than 16 MiB");

    buffer_truncate(&text, 0);
    repeat(&text, "%TAG !a! b\n", 101);
    assert_refused(text.data, text.length, "more than 100 %TAG");

    AUTO(freep) char *large = xcalloc(YAML_SIZE_LIMIT + 1, 1);
    assert_refused(large, YAML_SIZE_LIMIT + 1, "larger than 16 MiB");
}

TEST(a_path_leads_to_its_line)
{
    static const char text[] = "---\n"
                               "spec:\n"
                               "  a: 0\n"
                               "  a.b: &x\n"
                               "    c: 1\n"
                               "  list:\n"
                               "    - name: one\n"
                               "    - name: two\n"
                               "      copy: *x\n";
    static const struct {
        const char *path;
        int line;
    } cases[] = {{"", 2},
                 {"spec.a", 3},
                 {"spec.a.b.c", 5},
                 {"spec.list[1].name", 8},
                 {"spec.list[1].copy.c", 9},
                 {"spec.list[0].absent", 7},
                 {"spec.list[2]", 6},
                 {"spec.list[", 6}};
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("f", text, strlen(text), &documents, &error), &error);
    const YamlDocument *document = documents.items;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(yaml_line(document, document->root, cases[i].path), cases[i].line);
    assert_int_equal(yaml_line(document, json_get(document->root, "spec"), "list[0]"), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_means_what_it_means_to_kubectl), cmocka_unit_test(errors_give_the_line),
        cmocka_unit_test(a_name_in_json_may_be_long),          cmocka_unit_test(depth_is_limited_also_through_aliases),
        cmocka_unit_test(size_and_aliases_are_limited),        cmocka_unit_test(a_path_leads_to_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
