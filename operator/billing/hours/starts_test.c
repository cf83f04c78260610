#include "billing/hours/starts.h"

#include "billing/plan/testing.h"

#define SINCE_MIDNIGHT "billFrom: 2026-12-01, "

/* The first hour of the day in which the method is billed on "east", or -1. */
static int first_billed(const ModelState *stored, const char *spec, const char *method)
{
    AUTO(world_done) World world = world_of(testing_model("m", spec), NULL);
    const ModelPlan *planned = world.plan.models.items;
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Aliases renamed = {0};
    AUTO(model_state_done) ModelState state = starts_update(stored, planned, AT(20), &renamed, &arena);
    for (int hour = 0; hour < 24; hour++)
        if (starts_price(&state, planned->model, "east", model_plan_priced(planned, "gpu", method), AT(hour)))
            return hour;
    return -1;
}

TEST(a_new_model_bills_from_its_beginning)
{
    const ModelState none = {0};
    assert_int_equal(first_billed(&none, "prices: [" PRICE(A) "]", "A"), 10);
    assert_int_equal(first_billed(&none, SINCE_MIDNIGHT "prices: [" PRICE(A) "]", "A"), 0);
    assert_int_equal(first_billed(&none, "prices: [" PRICE('Off') "]", "Off"), -1);
}

/* The model has opened hours up to 21:00, but its one price stopped at 15:00. The spec then prices B. */
TEST(an_edit_bills_from_the_documented_hour)
{
    static const struct {
        const char *cluster, *method, *key, *prices;
        int first;
    } cases[] = {
        {"east", "B", "b", PRICE(B), 0},
        {"west", "B", "b", PRICE(B), 21},
        {"east", "A", "a", PRICE(A) ", " PRICE(B), 21},
        {"east", "A", "a", PRICE(B), 21},
        {"east", "A", "a", "{item: gpu, method: B, price: 1, from: '2026-12-01T05:00:00Z'}", 5},
        {"east", "Renamed", "b", PRICE(B), 15},
        {"east", "Typo", "", PRICE(B), 15},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Start starts[] = {{cases[i].cluster, "", "", "", .since = UNDATED},
                          {"", "gpu", cases[i].method, cases[i].key, .through = AT(15)}};
        const ModelState stored = {
            .uid = "u", .first_seen = AT(10), .opened_through = AT(21), .starts = {starts, 2, 0}};
        AUTO(buffer_done) Buffer spec = {0};
        buffer_printf(&spec, SINCE_MIDNIGHT "prices: [%s]", cases[i].prices);
        assert_int_equal(first_billed(&stored, spec.data, "B"), cases[i].first);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_model_bills_from_its_beginning),
        cmocka_unit_test(an_edit_bills_from_the_documented_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
