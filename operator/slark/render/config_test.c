#include "slark/render/config.h"

#include "base/testing.h"
#include "base/text.h"
#include "slark/render/rivals.h"

#define ENTRY "- {kind: K, category: C, item: i, period: Hourly, usage: {query: q, step: 5m}}\n"

TEST(problems_name_the_line_and_the_field)
{
    static const struct {
        ObjectKind kind;
        const char *text, *problem;
    } cases[] = {
        {OBJECT_COLLECTION, ENTRY, NULL},
        {OBJECT_COLLECTION, "[]", NULL},
        {OBJECT_COLLECTION, NULL, "missing or empty"},
        {OBJECT_COLLECTION, "- kind: [unclosed", "data.config, line "},
        {OBJECT_COLLECTION, "kind: K", "must be a list"},
        {OBJECT_COLLECTION, ENTRY "- text", "data.config, line 2: an entry must be a map"},
        {OBJECT_COLLECTION, ENTRY "- {item: j, kind: K, category: C, period: Hourly}",
         "line 2: usage.query is required"},
        {OBJECT_COLLECTION, "- {item: [j]}", "item must be text"},
        {OBJECT_DISPLAY, "- {name: C, methods: [{name: M, item: i}]}", NULL},
        {OBJECT_DISPLAY, "- {name: C}", "methods must be a list"},
        {OBJECT_DISPLAY, "- name: C\n  methods:\n  - name: M", "line 3: item is required"},
        {OBJECT_DISPLAY, "- {name: C, methods: [{name: M, item: i, divisor: 1Gi}]}", "divisor must be a number"},
        {OBJECT_DISPLAY, "- {name: C, displayname: C, methods: []}", "displayname must be a map"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(slark_config_freep) SlarkConfig *config = slark_config_parse(cases[i].kind, cases[i].text);
        if (cases[i].problem)
            assert_contains(config->problem, cases[i].problem);
        else if (config->problem)
            fail_msg("%s: %s", cases[i].text, config->problem);
    }
}

static Digest digest(const char *text)
{
    AUTO(slark_config_freep) SlarkConfig *config = slark_config_parse(OBJECT_COLLECTION, text);
    return config->digest;
}

TEST(only_meaning_counts_in_the_digest)
{
    Digest plain = digest(ENTRY);
    Digest respelt = digest("# note\r\n- usage:\r\n    step: '5m'\r\n    query: q\r\n  item: i\r\n  kind: K\r\n"
                            "  category: C\r\n  period: Hourly\r\n");
    Digest changed = digest("- {kind: K, category: C, item: i, period: Hourly, usage: {query: q, step: 1m}}");
    assert_string_equal(plain.text, respelt.text);
    assert_string_not_equal(plain.text, changed.text);
}

TEST(the_digest_is_the_same_in_every_release)
{
    static const char canonical[] = "((\"category\"\"C\",\"item\"\"i\",\"kind\"\"K\",\"period\"\"Hourly\",\"usage\"("
                                    "\"query\"\"q\",\"step\"\"5m\",),),)";
    Digest actual = digest(ENTRY), expected = digest_of(canonical, strlen(canonical));
    assert_string_equal(actual.text, expected.text);
}

static const char *statements(ObjectKind kind, const char *text, Arena *arena)
{
    AUTO(slark_config_freep) SlarkConfig *config = slark_config_parse(kind, text);
    ARRAY_SORT(&config->statements, strings_compare);
    const char *all = "";
    ARRAY_FOREACH (statement, &config->statements)
        all = arena_printf(arena, "%s%s", all, *statement);
    return all;
}

#define COLLECTED(item, usage) \
    "- {kind: K, category: C, item: " item ", period: Hourly, usage: {step: 5m, " usage "}}\n"
#define SHOWN(category, methods) "- {name: " category ", methods: [" methods "]}\n"
#define FIRST "{name: A, item: a},"
#define SECOND "{name: B, item: b},"

TEST(statements_differ_only_where_slark_is_told_something_else)
{
    static const struct {
        ObjectKind kind;
        bool same;
        const char *one, *other;
    } cases[] = {
        {OBJECT_COLLECTION, true, ENTRY COLLECTED("j", "query: q"), COLLECTED("j", "query: q") "---\n" ENTRY},
        {OBJECT_COLLECTION, true, ENTRY, COLLECTED("i", "query: \" q\\n\", mappers: {cluster: '', project: null}")},
        {OBJECT_COLLECTION, true, COLLECTED("910", "query: 1"), COLLECTED("'910'", "query: '1'")},
        {OBJECT_COLLECTION, false, ENTRY, ENTRY ENTRY},
        {OBJECT_COLLECTION, false, ENTRY, COLLECTED("'i '", "query: q")},
        {OBJECT_COLLECTION, false, ENTRY, COLLECTED("i", "query: q, mappers: {cluster: c}")},
        {OBJECT_COLLECTION, false, ENTRY, COLLECTED("i", "query: q, unknown: [0]")},
        {OBJECT_COLLECTION, false, ENTRY "- broken", ENTRY "- other"},
        {OBJECT_DISPLAY, true, SHOWN("C", FIRST SECOND), SHOWN("C", SECOND) SHOWN("C", FIRST)},
        {OBJECT_DISPLAY, true, SHOWN("C", FIRST), SHOWN("C, displayname: {en: C, zh: C}", FIRST)},
        {OBJECT_DISPLAY, true, SHOWN("C", "{name: A, item: a, unit: {zh: h}}"),
         SHOWN("C", "{name: A, displayname: {en: A}, item: a, unit: {en: h, zh: h}}")},
        {OBJECT_DISPLAY, false, SHOWN("C", FIRST) SHOWN("D", SECOND), SHOWN("C", SECOND) SHOWN("D", FIRST)},
        {OBJECT_DISPLAY, false, SHOWN("C", FIRST), SHOWN("C, displayname: {zh: D}", FIRST)},
        {OBJECT_DISPLAY, false, SHOWN("C", FIRST), SHOWN("C", "{name: A, item: a, divisor: 1}")},
        {OBJECT_DISPLAY, false, SHOWN("C", ""), "[]"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (text_equal(statements(cases[i].kind, cases[i].one, &arena),
                       statements(cases[i].kind, cases[i].other, &arena)) != cases[i].same)
            fail_msg("%s%s", cases[i].one, cases[i].other);
}

TEST(a_statement_is_the_same_in_every_release)
{
    static const char canonical[] =
        "(\"displayname\"(\"en\"\"C\",\"zh\"\"C\",),\"methods\"(\"displayname\"(\"en\"\"A\",\"zh\"\"A\",),"
        "\"item\"\"a\",\"name\"\"A\",\"unit\"(\"en\"\"\",\"zh\"\"\",),),\"name\"\"C\",)";
    AUTO(arena_done) Arena arena = {0};
    Digest expected = digest_of(canonical, strlen(canonical));
    assert_string_equal(statements(OBJECT_DISPLAY, SHOWN("C", FIRST), &arena), expected.text);
}

TEST(even_a_malformed_config_holds_its_names)
{
    AUTO(slark_config_freep)
    SlarkConfig *config = slark_config_parse(OBJECT_DISPLAY, "- {name: C, methods: [item: i]}");
    assert_non_null(config->problem);
    AUTO(rivals_done) Rivals rivals = {0};
    AUTO(arena_done) Arena arena = {0};
    rivals_add(&rivals, "public", "theirs", config);
    Strings taken = {(const char *[]){"j", "i"}, 2, 0}, vacant = {(const char *[]){"j"}, 1, 0};
    assert_contains(rivals_find(&rivals, &taken, "D", &arena), "public/theirs holds item \"i\"");
    assert_contains(rivals_find(&rivals, &vacant, "C", &arena), "public/theirs holds the name \"C\"");
    assert_null(rivals_find(&rivals, &vacant, "D", &arena));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(problems_name_the_line_and_the_field),
        cmocka_unit_test(only_meaning_counts_in_the_digest),
        cmocka_unit_test(the_digest_is_the_same_in_every_release),
        cmocka_unit_test(statements_differ_only_where_slark_is_told_something_else),
        cmocka_unit_test(a_statement_is_the_same_in_every_release),
        cmocka_unit_test(even_a_malformed_config_holds_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
