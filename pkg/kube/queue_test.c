#include "kube/queue.h"

#include "base/testing.h"
#include "base/thread.h"

typedef struct {
    int runs;
    Waker done;
} Progress;

static int64_t fail_twice(void *context, const char *key, Error *error)
{
    Progress *progress = context;
    if (++progress->runs <= 2)
        return error_set(error, ERROR_FAILED, "%s is not ready", key);
    waker_wake(&progress->done);
    return 0;
}

TEST(retries_and_drops_what_waits_at_the_end)
{
    Progress progress = {.done = waker_new()};
    KubeQueue *queue = kube_queue_new(&(KubeQueueOptions){"test", fail_twice, NULL, &progress});
    kube_queue_add_after(queue, "later", 3600000);
    kube_queue_add(queue, "now");
    assert_true(waker_wait(&progress.done, 60000));
    kube_queue_free(queue);
    assert_int_equal(progress.runs, 3);
    waker_done(&progress.done);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retries_and_drops_what_waits_at_the_end),
    };
    return cmocka_run_group_tests_name("kube/queue", tests, NULL, NULL);
}
