#include "slark/restart/rollout.h"

#include <ctype.h>

#include "base/testing.h"
#include "base/text.h"
#include "slark/restart/store.h"

enum { BUSY = 1, MALFORMED = 2, OVERDUE = 4, WAS_DOWN = 8, GENERATED = 16, RESTARTED = 32, RELEASED = 64 };

/* One pass. A pod is a letter, in upper case if it is ready; z has no controller. */
typedef struct {
    const char *content, *pods;
    int flags;
    StepKind step;
    const char *pod;
} Moment;

static Pods pods_of(const Moment *moment, Arena *arena)
{
    Pods pods = {0};
    for (const char *letter = moment->pods; *letter; letter++) {
        const char *name = arena_printf(arena, "%c", tolower(*letter));
        *ARRAY_PUSH(&pods) = (Pod){.name = name,
                                   .uid = name,
                                   .created = *name,
                                   .restarts = moment->flags & RESTARTED && *name == 'a',
                                   .ready = isupper(*letter),
                                   .controlled = *name != 'z'};
    }
    return pods;
}

/* Only the stored form passes from one moment to the next, as if the operator crashed after each. */
static void play(const Moment *moments)
{
    AUTO(freep) char *stored = NULL;
    for (const Moment *moment = moments; moment->content; moment++) {
        AUTO(rollout_done) Rollout rollout = {0};
        assert_int_equal(rollout_decode(stored, &rollout), stored != NULL);
        AUTO(array_done) Pods pods = pods_of(moment, &rollout.arena);
        int flags = moment->flags;
        const char *former = arena_printf(&rollout.arena, "former %s", moment->content);
        Content content = {flags & RELEASED ? former : moment->content, .newest_generated = flags & GENERATED ? 'a' : 0,
                           .former_digest = former};
        rollout_modernise(&rollout, &content);
        rollout_observe(&rollout, &content, &pods, !(flags & WAS_DOWN));
        Step step = rollout_advance(&rollout, &content, &pods,
                                    (Circumstances){flags & MALFORMED, !(flags & BUSY), flags & OVERDUE});
        const char *pod = step.pod ? step.pod->name : "";
        if (step.kind != moment->step || !text_equal(pod, moment->pod))
            fail_msg("moment %td: step %d, pod \"%s\"", moment - moments, step.kind, pod);
        free(stored);
        stored = rollout_encode(&rollout);
    }
}

#define STORY(name, ...)                          \
    TEST(name)                                    \
    {                                             \
        play((const Moment[]){__VA_ARGS__, {0}}); \
    }

// clang-format off
STORY(one_at_a_time,
      {"1", "AB", 0, STEP_DONE, NULL},
      {"2", "AB", BUSY, STEP_AWAIT_QUIET, NULL},
      {"2", "AB", 0, STEP_EVICT, "a"},
      {"2", "AB", 0, STEP_EVICT, "a"},
      {"2", "B", 0, STEP_AWAIT_REPLACEMENT, NULL},
      {"2", "Bc", 0, STEP_AWAIT_READY, "c"},
      {"2", "BC", 0, STEP_EVICT, "b"},
      {"2", "C", 0, STEP_AWAIT_REPLACEMENT, NULL},
      {"2", "Cd", 0, STEP_AWAIT_READY, "d"},
      {"2", "CD", 0, STEP_DONE, NULL},
      {"2", "Cde", WAS_DOWN, STEP_DONE, NULL})
STORY(a_first_start_restarts_only_pods_older_than_a_generated_config,
      {"1", "AB", GENERATED, STEP_EVICT, "a"},
      {"1", "BC", GENERATED, STEP_DONE, NULL})
STORY(a_reverted_change_restarts_nothing,
      {"1", "AB", 0, STEP_DONE, NULL},
      {"2", "AB", BUSY, STEP_AWAIT_QUIET, NULL},
      {"1", "AB", BUSY, STEP_DONE, NULL})
STORY(but_a_pod_that_started_in_between,
      {"1", "A", 0, STEP_DONE, NULL},
      {"2", "A", BUSY, STEP_AWAIT_QUIET, NULL},
      {"1", "AB", 0, STEP_EVICT, "b"},
      {"1", "AC", 0, STEP_DONE, NULL})
STORY(or_whose_container_did,
      {"1", "AB", 0, STEP_DONE, NULL},
      {"2", "AB", BUSY, STEP_AWAIT_QUIET, NULL},
      {"1", "AB", RESTARTED, STEP_EVICT, "a"})
STORY(or_that_nobody_watched,
      {"1", "A", 0, STEP_DONE, NULL},
      {"2", "A", BUSY | WAS_DOWN, STEP_AWAIT_QUIET, NULL},
      {"1", "A", 0, STEP_EVICT, "a"})
STORY(a_change_in_mid_restart_takes_the_replacement_too,
      {"1", "AB", 0, STEP_DONE, NULL},
      {"2", "AB", 0, STEP_EVICT, "a"},
      {"3", "BC", 0, STEP_EVICT, "b"},
      {"3", "CD", 0, STEP_EVICT, "c"},
      {"3", "DE", 0, STEP_DONE, NULL})
STORY(a_replacement_that_never_gets_ready_holds_the_rest_until_a_mend,
      {"1", "ABC", 0, STEP_DONE, NULL},
      {"2", "ABC", 0, STEP_EVICT, "a"},
      {"2", "BCd", OVERDUE, STEP_AWAIT_READY, "d"},
      {"3", "BCd", 0, STEP_EVICT, "d"},
      {"3", "BCe", OVERDUE, STEP_AWAIT_READY, "e"},
      {"3", "BCE", 0, STEP_EVICT, "b"})
STORY(a_broken_node_is_passed_over_in_the_end,
      {"1", "ABc", 0, STEP_DONE, NULL},
      {"2", "ABc", 0, STEP_EVICT, "c"},
      {"2", "ABd", 0, STEP_AWAIT_READY, "d"},
      {"2", "ABd", OVERDUE, STEP_EVICT, "a"})
STORY(but_not_at_the_price_of_the_last_ready_pod,
      {"1", "Ab", 0, STEP_DONE, NULL},
      {"2", "Ab", 0, STEP_EVICT, "b"},
      {"2", "Ac", OVERDUE, STEP_AWAIT_READY, "c"})
STORY(a_malformed_config_holds_everything,
      {"1", "A", MALFORMED, STEP_DONE, NULL},
      {"2", "A", MALFORMED, STEP_AWAIT_REPAIR, NULL},
      {"3", "A", 0, STEP_EVICT, "a"})
STORY(a_pod_without_a_controller_stays,
      {"1", "AZ", 0, STEP_DONE, NULL},
      {"2", "AZ", 0, STEP_EVICT, "a"},
      {"2", "BZ", 0, STEP_AWAIT_PERSON, "z"},
      {"2", "B", 0, STEP_DONE, NULL})
STORY(an_upgrade_restarts_nothing,
      {"1", "A", RELEASED, STEP_DONE, NULL},
      {"1", "A", WAS_DOWN, STEP_DONE, NULL})
STORY(but_finishes_a_restart,
      {"1", "AB", RELEASED, STEP_DONE, NULL},
      {"2", "AB", RELEASED, STEP_EVICT, "a"},
      {"2", "BC", WAS_DOWN, STEP_EVICT, "b"},
      {"2", "CD", 0, STEP_DONE, NULL})
STORY(and_loses_no_change_that_comes_with_it,
      {"1", "A", RELEASED, STEP_DONE, NULL},
      {"2", "A", WAS_DOWN, STEP_EVICT, "a"})
// clang-format on

TEST(a_config_that_did_not_change_stays_loaded)
{
    AUTO(rollout_done) Rollout rollout = {0};
    Pods pods = {(Pod[]){{.name = "a", .uid = "a", .ready = true, .controlled = true}}, 1, 0};
    Content contents[] = {{"1", .parts = {(const char *[]){"kept", "old"}, 2, 0}},
                          {"2", .parts = {(const char *[]){"kept", "new"}, 2, 0}}};
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        rollout_observe(&rollout, &contents[i], &pods, true);
        rollout_advance(&rollout, &contents[i], &pods, (Circumstances){0});
    }
    assert_int_equal(rollout.loaded.count, 1);
    assert_true(strings_contain(&rollout.loaded, "kept"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_at_a_time),
        cmocka_unit_test(a_first_start_restarts_only_pods_older_than_a_generated_config),
        cmocka_unit_test(a_reverted_change_restarts_nothing),
        cmocka_unit_test(but_a_pod_that_started_in_between),
        cmocka_unit_test(or_whose_container_did),
        cmocka_unit_test(or_that_nobody_watched),
        cmocka_unit_test(a_change_in_mid_restart_takes_the_replacement_too),
        cmocka_unit_test(a_replacement_that_never_gets_ready_holds_the_rest_until_a_mend),
        cmocka_unit_test(a_broken_node_is_passed_over_in_the_end),
        cmocka_unit_test(but_not_at_the_price_of_the_last_ready_pod),
        cmocka_unit_test(a_malformed_config_holds_everything),
        cmocka_unit_test(a_pod_without_a_controller_stays),
        cmocka_unit_test(an_upgrade_restarts_nothing),
        cmocka_unit_test(but_finishes_a_restart),
        cmocka_unit_test(and_loses_no_change_that_comes_with_it),
        cmocka_unit_test(a_config_that_did_not_change_stays_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
