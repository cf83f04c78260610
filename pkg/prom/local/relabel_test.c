#include "prom/local/relabel.h"

#include "base/testing.h"

TEST(only_what_re2_would_give_is_given)
{
    static const char *const cases[][4] = {
        /* pattern, replacement, value, outcome */
        {"(.+)", "$1", "größe", "größe"},
        {"(.+)", "$1", "", "no match"},
        {"(.+)", "$1", "a\nb", "unsure"},
        {"", "x", "", "x"},
        {"", "x", "a", "no match"},
        {"([^[]+).*", "<$1-$1>", "GPU-a[1-0]", "<GPU-a-GPU-a>"},
        {"([^<].*)", "$1", "<none>", "no match"},
        {"(a?).*", "$1", "b", ""},
        {"(GPU|MIG)-.*", "x", "MIG-1", "x"},
        {"a|b", "x", "ab", "no match"},
        {"|b", "x", "", "x"},
        {"..", "x", "ö", "unsure"},
        {"[z-a]", "x", "a", "unsure"},
        {"(a|ab).*", "$1", "", "unknown"},
        {"(a?ab?).*", "$1", "", "unknown"},
        {".*(a+)", "$1", "", "unknown"},
        {"(a)?", "$1", "", "unknown"},
        {"(.+?)a*", "$1", "", "unknown"},
        {"(.+)", "$1x", "", "unknown"},
        {"(.+)", "${1}", "", "unknown"},
        {"(?i)a", "x", "", "unknown"},
        {"(a*)*", "x", "", "unknown"},
        {"a)|(b", "x", "", "unknown"},
        {"[[:alpha:]]", "x", "", "unknown"},
        {"a{2}", "x", "", "unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer text = {0};
        if (relabel_is_known(cases[i][0], cases[i][1])) {
            AUTO(relabel_done) Relabel relabel;
            relabel_init(&relabel, cases[i][0], cases[i][1]);
            RelabelOutcome outcome = relabel_apply(&relabel, cases[i][2], &text);
            buffer_add(&text, (const char *[]){"unsure", "no match", ""}[outcome]);
        } else {
            buffer_add(&text, "unknown");
        }
        assert_case(cases[i][0], text.data, cases[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_what_re2_would_give_is_given)};
    return cmocka_run_group_tests_name("prom/local/relabel", tests, NULL, NULL);
}
