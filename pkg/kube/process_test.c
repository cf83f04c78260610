#include "base/testing.h"
#include "kube/process.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collects_the_output),
        cmocka_unit_test(says_why_a_program_failed),
    };
    return cmocka_run_group_tests_name("kube/process", tests, NULL, NULL);
}
