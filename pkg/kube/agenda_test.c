#include "kube/agenda.h"

#include "base/testing.h"

static void assert_idle(KubeAgenda *agenda, int64_t now, int64_t expected)
{
    int64_t wait = 0;
    assert_null(kube_agenda_take(agenda, now, &wait));
    assert_int_equal(wait, expected);
}

static void run(KubeAgenda *agenda, int64_t now, const char *expected, int64_t result)
{
    const char *key = kube_agenda_take(agenda, now, &(int64_t){0});
    assert_non_null(key);
    assert_string_equal(key, expected);
    kube_agenda_finish(agenda, key, result, &(Error){0}, now);
}

TEST(a_key_waits_once_at_its_earliest_time)
{
    AUTO(kube_agenda_done) KubeAgenda agenda = {0};
    kube_agenda_add(&agenda, "a", 30);
    kube_agenda_add(&agenda, "b", 40);
    kube_agenda_add(&agenda, "b", 20);
    kube_agenda_add(&agenda, "b", 50);
    assert_idle(&agenda, 5, 15);
    run(&agenda, 99, "b", 0);
    run(&agenda, 99, "a", 0);
    assert_idle(&agenda, 99, -1);
    assert_int_equal(map_count(&agenda.items), 0);
}

TEST(a_key_added_during_its_run_runs_again)
{
    AUTO(kube_agenda_done) KubeAgenda agenda = {0};
    kube_agenda_add(&agenda, "a", 0);
    const char *key = kube_agenda_take(&agenda, 0, &(int64_t){0});
    kube_agenda_add(&agenda, "a", 1);
    kube_agenda_finish(&agenda, key, 500, &(Error){0}, 2);
    run(&agenda, 2, "a", 0);
}

TEST(failures_back_off_until_a_success)
{
    AUTO(kube_agenda_done) KubeAgenda agenda = {0};
    kube_agenda_add(&agenda, "a", 0);
    run(&agenda, 0, "a", -1);
    assert_idle(&agenda, 0, 5);
    run(&agenda, 5, "a", -1);
    assert_idle(&agenda, 5, 10);
    run(&agenda, 15, "a", 100);
    assert_idle(&agenda, 15, 100);
    run(&agenda, 115, "a", -1);
    assert_idle(&agenda, 115, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_waits_once_at_its_earliest_time),
        cmocka_unit_test(a_key_added_during_its_run_runs_again),
        cmocka_unit_test(failures_back_off_until_a_success),
    };
    return cmocka_run_group_tests_name("kube/agenda", tests, NULL, NULL);
}
