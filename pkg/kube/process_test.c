#include "kube/process.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/testing.h"
#include "base/thread.h"
#include "base/zone.h"

static int shell(const char *script, int64_t timeout, Buffer *output, Error *error)
{
    KubeProcess process = {
        .command = "sh",
        .arguments = {(const char *[]){"-c", script}, 2, 0},
        .environment = {&(Pair){"HOME", "/elsewhere"}, 1, 0},
        .timeout = timeout,
    };
    return kube_process_run(&process, output, error);
}

TEST(collects_the_output)
{
    AUTO(buffer_done) Buffer output = {0};
    Error error;
    assert_ok(shell("echo noise >&2; echo $HOME", 60000, &output, &error), &error);
    assert_string_equal(buffer_text(&output), "/elsewhere\n");
}

TEST(says_why_a_program_failed)
{
    AUTO(buffer_done) Buffer output = {0};
    Error error;
    assert_fails(shell("echo log in first >&2; exit 3", 60000, &output, &error), &error, "status 3: log in first");
    assert_fails(shell("sleep 600", 20, &output, &error), &error, "did not end");
    assert_fails(shell("yes", 60000, &output, &error), &error, "printed more than");
    assert_fails(kube_process_run(&(KubeProcess){.command = "/no/such/program"}, &output, &error), &error,
                 "cannot be started");
}

static void *change_zones(void *finished)
{
    while (!*(atomic_bool *)finished) {
        zone_date("Asia/Shanghai", 0);
        zone_date("America/New_York", 0);
    }
    return NULL;
}

/* What this program does when it has an argument, since a test must choose the environment that it starts with. */
static int print_zone_of_child(void)
{
    atomic_bool finished = false;
    pthread_t thread = thread_start("zones", change_zones, &finished);
    AUTO(buffer_done) Buffer output = {0};
    int result = shell("echo ${TZ-none}", 60000, &output, &(Error){0});
    finished = true;
    pthread_join(thread, NULL);
    return result < 0 || fputs(buffer_text(&output), stdout) < 0;
}

TEST(a_child_has_the_time_zone_that_we_were_given)
{
    AUTO(buffer_done) Buffer output = {0};
    Error error;
    const char *script = "self=/proc/$PPID/exe; TZ=Pacific/Fiji $self child && unset TZ && $self child";
    assert_ok(shell(script, 60000, &output, &error), &error);
    assert_string_equal(buffer_text(&output), "Pacific/Fiji\nnone\n");
}

int main(int count, char **arguments __attribute__((unused)))
{
    if (count > 1)
        return print_zone_of_child();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collects_the_output),
        cmocka_unit_test(says_why_a_program_failed),
        cmocka_unit_test(a_child_has_the_time_zone_that_we_were_given),
    };
    return cmocka_run_group_tests_name("kube/process", tests, NULL, NULL);
}
