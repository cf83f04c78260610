#include "slark/render/config.h"

#include "base/testing.h"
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
        cmocka_unit_test(even_a_malformed_config_holds_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
