#include "init/suggestions.h"

#include "base/testing.h"

/* Each bearer's keys have spaces between them, and two values. */
static const char *suggest(const char *const keys[BEARERS], Arena *arena)
{
    AUTO(sites_done) Sites sites = {0};
    Site *site = ARRAY_PUSH(&sites);
    const Map *labels[BEARERS];
    for (Bearer bearer = 0; bearer < BEARERS; bearer++) {
        labels[bearer] = &site->labels[bearer];
        for (char *rest = arena_strdup(arena, keys[bearer]), *key; (key = strsep(&rest, " ")) && *key;) {
            labels_add(&site->labels[bearer], key, "one");
            labels_add(&site->labels[bearer], key, "two");
        }
    }
    AUTO(suggestions_done) Suggestions suggestions = {0};
    suggestions_add(&suggestions, labels, arena);
    suggestions_add(&suggestions, labels, arena);
    const char *text = "";
    ARRAY_FOREACH (suggestion, &suggestions) {
        text = arena_printf(arena, "%s%s:", text, suggestion->name);
        ARRAY_FOREACH (source, &suggestion->sources)
            text = arena_printf(arena, "%s%.3s=%s ", text, source->name, source->value);
    }
    return text;
}

TEST(labels_that_could_name_a_payer_become_dimensions)
{
    static const char *const cases[][BEARERS + 1] = {
        {"example.com/team", "example_com_team", "team", "team:nam=example.com/team pod=example_com_team "},
        {"costCenter", "steam", "", "cost-center:nam=costCenter steam:pod=steam "},
        {"kubernetes.io/metadata.name cpaas.io/project", "pod_template_hash controller_uid job_name", "rack", ""},
        {"", "", "eks_amazonaws_com_nodegroup karpenter_sh_capacity_type",
         "pool:nod=eks_amazonaws_com_nodegroup capacity-type:nod=karpenter_sh_capacity_type "},
        {"lab.example/grant", "_odd 9th node", "", "grant:nam=lab.example/grant "},
        {"", "a b c d e f g h i", "", "a:pod=a b:pod=b c:pod=c d:pod=d e:pod=e f:pod=f g:pod=g h:pod=h "},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(suggest(cases[i], &arena), cases[i][BEARERS]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_that_could_name_a_payer_become_dimensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
