#include "billing/hours/omission.h"

#include "billing/plan/testing.h"

#define WEST(prometheus) "clusters: [{name: east}, {name: west" prometheus "}], "

/* The model bills from 10:00, and it is 15:00. */
TEST(what_cannot_be_billed_is_missed_from_its_first_unopened_hour)
{
    static const struct {
        const char *name, *spec;
        int64_t opened;
        const char *omitted;
    } cases[] = {
        {"all is well", "prices: [" PRICE(A) ", " PRICE('Off') "]", 0, ""},
        {"a price that never resolved", "prices: [" PRICE(A) ", " PRICE(Typo) "]", 0, "Typo on east from 10;"},
        {"one that did until 12:00", "prices: [" PRICE(Gone) "]", AT(12), "Gone on east from 12;"},
        {"one whose hours are all open", "prices: [" PRICE(Gone) "]", AT(16), ""},
        {"one that is yet to hold", "prices: [{item: gpu, method: Typo, price: 1, from: 2026-12-02}]", 0, ""},
        {"another operator's cluster", WEST("") "prices: [" PRICE(Typo) "]", 0, "Typo on east from 10;"},
        {"a bad selector", WEST(", prometheus: {url: 'http://w', selector: w}") "prices: [" PRICE(A) "]", 0,
         "A on west from 10;"},
        {"the same source", WEST(", prometheus: {url: 'http://own'}") "prices: [" PRICE(A) "]", 0,
         "A on east from 10;A on west from 10;"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(world_done) World world = world_of(testing_model("m", cases[i].spec), NULL);
        const ModelPlan *planned = world.plan.models.items;
        AUTO(array_done) Aliases renamed = {0};
        AUTO(model_state_done) ModelState known = starts_update(&(ModelState){0}, planned, AT(15), &renamed, &arena);
        AUTO(array_done) Omissions omissions = {0};
        omissions_find(&world.plan, planned, &omissions, &arena);

        AUTO(buffer_done) Buffer omitted = {0};
        ARRAY_FOREACH (omission, &omissions) {
            int64_t since = omission_since(omission, planned, &known, cases[i].opened, AT(15));
            if (since)
                buffer_printf(&omitted, "%s on %s from %d;", omission->method, omission->cluster,
                              (int)((since - AT(0)) / HOUR));
        }
        assert_case(cases[i].name, buffer_text(&omitted), cases[i].omitted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_billed_is_missed_from_its_first_unopened_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
