#include "kube/backoff.h"

#include "base/testing.h"

static const KubeBackoff BACKOFF = {.first = 100, .longest = 1000, .jitter = 0.5};

TEST(doubles_up_to_the_cap)
{
    assert_int_equal(kube_backoff_delay(BACKOFF, 1, &(Error){0}, 0), 100);
    assert_int_equal(kube_backoff_delay(BACKOFF, 4, &(Error){0}, 0), 800);
    assert_int_equal(kube_backoff_delay(BACKOFF, 1000000, &(Error){0}, 0), 1000);
}

TEST(jitter_only_shortens)
{
    assert_int_equal(kube_backoff_delay(BACKOFF, 9, &(Error){0}, 0.5), 750);
}

TEST(retry_after_beats_the_cap)
{
    assert_int_equal(kube_backoff_delay(BACKOFF, 9, &(Error){.retry_after = 7}, 0.5), 7000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doubles_up_to_the_cap),
        cmocka_unit_test(jitter_only_shortens),
        cmocka_unit_test(retry_after_beats_the_cap),
    };
    return cmocka_run_group_tests_name("kube/backoff", tests, NULL, NULL);
}
