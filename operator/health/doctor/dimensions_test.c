#include "health/doctor/dimensions.h"

#include "base/testing.h"

/* A method whose one resource has this pod and node. Without `dimensions` it has none, and these are its mappers. */
static void add(Survey *survey, const char *name, const char *pod, const char *node, const char *dimensions)
{
    const Method method = {.name = name, .kind = "", .meter.mappers = {pod, "", node}};
    Resource resource = {.account = {"", "n", "", dimensions}, .attributes = &(Attributes){.pod = pod, .node = node}};
    survey_add(survey, "item", &method, &(Usage){.resources = {.items = &resource, .count = dimensions != NULL}});
}

TEST(a_dimension_needs_a_value_and_its_sources_an_object)
{
    static const char VISION[] = "{\"team\":\"vision\"}";
    static const struct {
        const char *pod, *node, *dimensions;
        SourceKind kind;
        bool beside_pods; /* another method has them */
        Severity severity;
        const char *message;
    } cases[] = {
        {"p", "", VISION, SOURCE_POD_LABEL, false, SEVERITY_OK, "team: it has \"vision\""},
        {"p", "", "", SOURCE_POD_LABEL, false, SEVERITY_WARNING, "empty for everything"},
        {"p", "", NULL, SOURCE_POD_LABEL, false, SEVERITY_NOTE, "nothing is in use"},
        {"", "n", VISION, SOURCE_POD_LABEL, false, SEVERITY_WARNING, "No podLabel applies to item/Use: "},
        {"", "n", NULL, SOURCE_POD_LABEL, false, SEVERITY_WARNING, "meter.mappers.pod"},
        {"", "", "", SOURCE_POD_LABEL, true, SEVERITY_NOTE, "No podLabel applies to item/Use: "},
        {"p", "", VISION, SOURCE_NODE_LABEL, false, SEVERITY_OK, "vision"},
        {"", "n", VISION, SOURCE_NODE_LABEL, false, SEVERITY_OK, "vision"},
        {"", "", VISION, SOURCE_NODE_LABEL, false, SEVERITY_WARNING, "meter.mappers.node"},
        {"", "", VISION, SOURCE_NAMESPACE_LABEL, false, SEVERITY_OK, "vision"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Dimension team = {"team", {.items = &(DimensionSource){.kind = cases[i].kind}, .count = 1}};
        const Dimensions dimensions = {.items = &team, .count = 1};
        AUTO(survey_done) Survey survey = {.dimensions = &dimensions};
        add(&survey, "Use", cases[i].pod, cases[i].node, cases[i].dimensions);
        if (cases[i].beside_pods)
            add(&survey, "Other", "p", "", VISION);
        Finding finding = survey_judge(&survey, 0, &survey.arena);
        assert_contains(finding.message, cases[i].message);
        assert_int_equal(finding.severity, cases[i].severity);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_dimension_needs_a_value_and_its_sources_an_object)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
