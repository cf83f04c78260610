#include "finance/budget/cover.h"

#include "api/testing.h"

static Cover cover_of(const char *spec, const char *zone, const char *now, bool tenant)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(json_freep)
    cJSON *json = testing_yaml("{metadata: {name: b, namespace: a}, spec: {model: m, amount: 1, %s}}", spec);
    const CostModel model = {.name = "m", .currency = "USD", .time_zone = zone};
    int64_t moment;
    Error error;
    assert_ok(timestamp_parse(now, &moment, &error), &error);
    return cover_make(budget_decode(json, zone, &arena), &model, tenant ? &NOBODY : NULL, moment);
}

TEST(periods_turn_in_the_models_zone)
{
    static const char *const cases[][4] = {
        {"period: Month", "UTC", "2026-12-31T23:59:59Z", "2026-12-01T00:00:00Z 2027-01-01T00:00:00Z"},
        {"period: Month", "Asia/Shanghai", "2026-12-31T16:00:00Z", "2026-12-31T16:00:00Z 2027-01-31T16:00:00Z"},
        {"period: Month", "Asia/Kolkata", "2026-12-31T18:45:00Z", "2026-11-30T19:00:00Z 2026-12-31T19:00:00Z"},
        {"period: Quarter", "Europe/Berlin", "2026-12-01T00:00:00Z", "2026-09-30T22:00:00Z 2026-12-31T23:00:00Z"},
        {"period: Year", "America/Denver", "2027-01-01T06:00:00Z", "2026-01-01T07:00:00Z 2027-01-01T07:00:00Z"},
        {"from: 2026-01-02, to: 2026-01-03", "Asia/Shanghai", "2027-01-01T00:00:00Z",
         "2026-01-01T16:00:00Z 2026-01-02T16:00:00Z"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cover_done) Cover cover = cover_of(cases[i][0], cases[i][1], cases[i][2], false);
        assert_case(cases[i][1],
                    arena_printf(&arena, "%s %s", timestamp_format(cover.period.from).text,
                                 timestamp_format(cover.period.to).text),
                    cases[i][3]);
    }
}

TEST(it_blocks_only_namespaces_that_it_names_and_a_tenant_only_its_own)
{
    static const struct {
        const char *where;
        bool tenant;
        const char *named;
    } cases[] = {
        {"", false, ""},
        {"item: [gpu]", false, ""},
        {"project: [p]", false, "ab"},
        {"project: ['']", false, ""},
        {"namespace: [b, c]", false, "bc"},
        {"namespace: [b, c], project: [p]", false, "b"},
        {"namespace: [b], cluster: [far]", false, ""},
        {"", true, "a"},
        {"project: [p]", true, "a"},
        {"project: [q]", true, ""},
        {"namespace: [b, a, c]", true, "a"},
        {"namespace: [b]", true, ""},
    };
    static const struct {
        const char *name;
        Resident resident;
    } namespaces[] = {{"a", {"1", "p"}}, {"b", {"2", "p"}}, {"c", {"3", ""}}};
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cover_done)
        Cover cover = cover_of(arena_printf(&arena, "where: {%s}", cases[i].where), "UTC", "2026-12-01T00:00:00Z",
                               cases[i].tenant);
        AUTO(buffer_done) Buffer named = {0};
        for (size_t n = 0; n < COUNT_OF(namespaces); n++)
            buffer_add(&named, cover_names(&cover, "local", namespaces[n].name, &namespaces[n].resident)
                                   ? namespaces[n].name
                                   : "");
        assert_case(cases[i].where, buffer_text(&named), cases[i].named);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(periods_turn_in_the_models_zone),
        cmocka_unit_test(it_blocks_only_namespaces_that_it_names_and_a_tenant_only_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
