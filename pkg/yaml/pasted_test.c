#include "yaml/pasted.h"

#include "base/testing.h"
#include "yaml/yaml.h"

#define NBSP "\u00A0"
#define ZERO_WIDTH "\u200B"

TEST(a_failure_names_what_was_pasted_and_its_place)
{
    static const char *const cases[][2] = {
        {"a:\n\tb: 1\n", "f:2: a tab indents this line"},
        {"a:\n  b: c\n  \td: 1\n", "f:3: a tab indents this line"},
        {"a:\n-\tb: 1\n", "f:2: a tab indents this line"},
        {"```yaml\na: 1\n```\n", "f:1: this is a Markdown code fence"},
        {"  ```\n  a: 1\n", "f:1: this is a Markdown code fence"},
        {"~~~yaml\r\na: 1\r\n~~~\r\n", "f:1: this is a Markdown code fence"},
        {"a: 1\n```\n", "f:2: this is a Markdown code fence"},
        {"Try this:\n\n```\n{\"a\": 1}\n```\n", "f:3: this is a Markdown code fence"},
        {"a: 1\nb:" NBSP "2\nc: 3\n", "f:2: column 3 has a no-break space (U+00A0): type a plain space (at line 3, "},
        {"a:\n  b: 1\n" NBSP " c:\n    d: 1\n  e: 1\n", "f:3: column 1 has a no-break space"},
        {"a:\n" NBSP "x: 1\nb:\n" NBSP "x: 1\n", "f:2: column 1 has a no-break space"},
        {"a: 1\n" NBSP "\nb: 2\n", "f:2: column 1 has a no-break space"},
        {"a: \"1\"" ZERO_WIDTH "\nb: 2\n", "f:1: column 7 has a zero-width character (U+200B): delete it"},
        {"a: 1\nb: “c: d”\n", "f:2: column 4 has a curly quote"},
        {"a: 1\nb：2\nc: 3\n", "f:2: column 2 has a full-width colon"},
        {"a: {b：[1]}\n", "f:1: column 6 has a full-width colon"},
        {"a: \"1”\nb: \"2\"\n", "f:1: column 6 has a curly quote"},
        {"a: {b: 1，c: 2}\n", "f:1: column 9 has a full-width comma"},
        {"a:\n  – b: 1\n    c: 2\n", "f:2: column 3 has a typographic dash"},
        {"\xEF\xBB\xBF"
         "a: 1\n\u3000b\nc: 1",
         "f:2: column 1 has a full-width space"},
        /* What is harmless takes no blame. */
        {"a: |\n  ```\n  \tx\nb: c" NBSP "d #" NBSP "\nb: 2\n", "f:5: duplicate key"},
        {"a: 1\na: 2\n" NBSP "b: 1\n", "f:2: duplicate key"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(yaml_documents_done) YamlDocuments documents = {0};
        Error error;
        assert_fails(yaml_read("f", cases[i][0], strlen(cases[i][0]), &documents, &error), &error, cases[i][1]);
    }
}

TEST(what_would_match_nothing_is_found_and_prose_is_not)
{
    static const char *const cases[][2] = {
        {"a: [NVIDIA" NBSP "A100]", "column 11 has a no-break space"},
        {"a: 卡" ZERO_WIDTH, "column 5 has a zero-width character"},
        {"a: [b, ‘c’]", "column 8 has a curly quote"},
        {"a: up{job=“b”}", "column 11 has a curly quote"},
        {"a: team\u2011b", "column 8 has a typographic dash"},
        {"a: [b，c]", "column 6 has a full-width comma"},
        {"\t\"a" NBSP "\": 1", "column 4 has a no-break space"},
        {"a: It’s “down” — again, “really”", NULL},
        {"a: 显卡\u3000内存：小时，按“卡”计", NULL},
        {"a: {zh: \"GPU：按“卡” \"}", NULL},
        {"a: 👩\u200D💻", NULL},
        {"a: \"\\u00A0\" # “b”" NBSP, NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(array_done) PastedList list = pasted_find(cases[i][0], strlen(cases[i][0]));
        assert_int_equal(list.count > 0, cases[i][1] != NULL);
        if (list.count)
            assert_memory_equal(list.items[list.count - 1].message, cases[i][1], strlen(cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_names_what_was_pasted_and_its_place),
        cmocka_unit_test(what_would_match_nothing_is_found_and_prose_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
