#include "billing/hours/correction.h"

#include "base/text.h"
#include "billing/plan/testing.h"

#define CORRECTION(fields) "corrections: [{name: c, from: 2026-12-01, to: 2026-12-02, reason: r" fields "}]"
#define AGAIN ", remeasure: true"

enum { ID = 7 };

static const char *describe(const Hour *hour, int64_t now, Arena *arena)
{
    return arena_printf(arena, "%s%s%s%s", hour->id.key, hour->correction == ID ? " corrected" : "",
                        hour->remeasure ? " remeasured" : "", hour->next_try == now ? " now" : "");
}

/* It is 12:30, the model bills from 05:00, and only method A has a price. */
TEST(a_correction_gives_each_hour_in_its_range_the_present_terms)
{
#define STORED(cluster, key, name) .id = {0, cluster, key}, .item = "gpu", .method = name
    static const struct {
        const char *name, *fields;
        int start;
        Hour stored;
        const char *outcome;
    } cases[] = {
        {"a result is priced again", "", 8, {STORED("east", "a", "A"), .result.id = 1}, "changes a corrected now"},
        {"or measured again",
         AGAIN,
         8,
         {STORED("east", "a", "A"), .result.id = 1},
         "changes a corrected remeasured now"},
        {"an hour without one only gets the terms", "", 8, {STORED("east", "a", "A"), .next_try = 1}, "changes a"},
        {"unless it is to be measured again",
         AGAIN,
         8,
         {STORED("east", "a", "A")},
         "changes a corrected remeasured now"},
        {"the open hour cannot be", AGAIN, 12, {STORED("east", "a", "A"), .next_try = AT(13)}, "changes a"},
        {"an unfinished correction is taken over",
         "",
         8,
         {STORED("east", "a", "A"), .result.id = 1, .correction = 3, .remeasure = true, .next_try = 1},
         "changes a corrected remeasured now, supersedes 3"},
        {"a finished one leaves no trace",
         "",
         8,
         {STORED("east", "a", "A"), .result.id = 1, .remeasure = true},
         "changes a corrected now"},
        {"a method that had another key",
         "",
         8,
         {STORED("east", "old", "A"), .result.id = 1},
         "changes old corrected now"},
        {"a cluster that had another name",
         "",
         8,
         {STORED("orient", "a", "A"), .result.id = 1},
         "changes a corrected now"},
        {"a method with no price stays", "", 4, {STORED("east", "b", "B"), .result.id = 1}, "leaves 1"},
        {"so does one that it does not name", ", methods: [B]", 8, {STORED("east", "a", "A"), .result.id = 1}, ""},
        {"another cluster's hour stays", "", 4, {STORED("west", "a", "A"), .result.id = 1}, ""},
        {"a missing hour is opened", "", 8, {STORED("west", "a", "A")}, "opens a corrected"},
        {"also the present one", "", 12, {STORED("west", "a", "A")}, "opens a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        const char *spec = arena_printf(&arena, "prices: [" PRICE(A) "], " CORRECTION("%s"), cases[i].fields);
        AUTO(world_done) World world = world_of(testing_model("m", spec), NULL);
        const ModelPlan *planned = world.plan.models.items;
        const Correction *correction = planned->model->corrections.items;
        const Aliases aliases = {&(Alias){ALIAS_CLUSTER, "east", "orient", AT(9)}, 1, 0};
        AUTO(array_done) Streams streams = correction_streams(planned, correction, planned->metered.items);
        const CorrectionRun run = {correction, ID, planned->metered.items, &aliases, AT(5), AT(12) + HOUR / 2, streams};
        Hour stored = cases[i].stored;
        stored.id.start = AT(cases[i].start);

        AUTO(correction_step_done)
        CorrectionStep step = correction_step(&run, stored.id.start, &(Hours){&stored, 1, 0});

        AUTO(buffer_done) Buffer outcome = {0};
        ARRAY_FOREACH (opened, &step.opened)
            buffer_printf(&outcome, "opens %s", describe(&opened->hour, run.now, &arena));
        ARRAY_FOREACH (changed, &step.changed)
            buffer_printf(&outcome, "changes %s", describe(&changed->hour, run.now, &arena));
        ARRAY_FOREACH (earlier, &step.superseded)
            buffer_printf(&outcome, ", supersedes %d", (int)*earlier);
        if (step.unpriced)
            buffer_printf(&outcome, "leaves %d", (int)step.unpriced);
        assert_case(cases[i].name, buffer_text(&outcome), cases[i].outcome);
    }
}

TEST(a_correction_waits_until_it_can_do_all_that_it_asks)
{
    static const struct {
        const char *spec;
        int now;
        const char *obstacle;
    } cases[] = {
        {"prices: [" PRICE(A) "], " CORRECTION(""), 0, "none"},
        {"prices: [" PRICE(A) "], " CORRECTION(""), -1, "waits for its first hour"},
        {"prices: [" PRICE(A) "], " CORRECTION(", items: [npu]"), 0, "npu, which this model has no price for"},
        {"prices: [" PRICE(A) ", " PRICE(Typo) "], " CORRECTION(""), 0, "waits for the price of gpu/Typo"},
        {"prices: [" PRICE(A) ", " PRICE(Typo) "], " CORRECTION(", methods: [A], clusters: [east]"), 0, "none"},
        {"prices: [" PRICE(A) "], " CORRECTION(", methods: [B]"), 0, "methods name B"},
        {"prices: [" PRICE(A) "], " CORRECTION(", clusters: [west]"), 0, "clusters name west"},
        {"prices: [" PRICE(A) ", " PRICE('Off') "], " CORRECTION(""), 0, "none"},
        {"prices: [" PRICE(A) ", {item: npu, method: A, price: 1}], " CORRECTION(", items: [gpu]"), 0, "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(world_done) World world = world_of(testing_model("m", cases[i].spec), NULL);
        const ModelPlan *planned = world.plan.models.items;
        const char *obstacle =
            correction_obstacle(planned, planned->model->corrections.items, AT(cases[i].now), &arena);
        assert_contains(text_or(obstacle, "none"), cases[i].obstacle);
    }
}

TEST(a_correction_runs_once_although_it_is_edited_or_its_model_renamed)
{
    static const struct {
        const char *cluster, *model, *name;
        int to;
        bool started;
    } cases[] = {
        {"east", "m", "c", 9, true},        {"east", "m", "c", 5, true},      {"east", "renamed", "c", 9, true},
        {"east", "renamed", "c", 5, false}, {"east", "m", "other", 9, false}, {"west", "m", "c", 9, false},
    };
    const StartedCorrections started = {&(StartedCorrection){ID, "east", "m", "c", AT(0), .to = AT(9)}, 1, 0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Correction correction = {.name = cases[i].name, .from = AT(0), .to = AT(cases[i].to)};
        assert_int_equal(correction_find(&started, cases[i].cluster, cases[i].model, &correction) != NULL,
                         cases[i].started);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_correction_gives_each_hour_in_its_range_the_present_terms),
        cmocka_unit_test(a_correction_waits_until_it_can_do_all_that_it_asks),
        cmocka_unit_test(a_correction_runs_once_although_it_is_edited_or_its_model_renamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
