#include "kube/credentials.h"

#include <stdio.h>
#include <unistd.h>

#include "base/testing.h"

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static KubeIdentity expect(KubeCredentials *credentials, int64_t now, const char *authorization)
{
    AUTO(arena_done) Arena arena = {0};
    KubeIdentity identity;
    Error error;
    assert_ok(kube_credentials_get(credentials, now, &arena, &identity, &error), &error);
    assert_contains(identity.authorization, authorization);
    return (KubeIdentity){.serial = identity.serial};
}

TEST(a_token_file_is_read_each_minute_and_after_a_refusal)
{
    char path[] = "/tmp/token-XXXXXX";
    close(mkstemp(path));
    KubeUser user = {.token = "unused", .token_file = path};
    KubeCredentials *credentials = kube_credentials_new(&user);
    write_file(path, "one\n");
    expect(credentials, 0, "Bearer one");
    write_file(path, "two");
    expect(credentials, 59, "Bearer one");
    KubeIdentity refused = expect(credentials, 60, "Bearer two");
    write_file(path, "three");
    kube_credentials_reject(credentials, &refused);
    expect(credentials, 61, "Bearer three");
    unlink(path);
    expect(credentials, 999, "Bearer three");
    kube_credentials_free(credentials);
}

TEST(a_password_is_sent_as_basic)
{
    KubeUser user = {.username = "u", .password = "p"};
    KubeCredentials *credentials = kube_credentials_new(&user);
    expect(credentials, 0, "Basic dTpw");
    kube_credentials_free(credentials);
}

TEST(a_plugin_runs_again_when_its_answer_expires)
{
    const char *reply = "{\"apiVersion\": \"v1\", \"kind\": \"ExecCredential\","
                        "\"status\": {\"token\": \"t\", \"expirationTimestamp\": \"1970-01-01T01:00:00Z\"}}";
    KubeUser user = {.exec = {.command = "echo", .api_version = "v1", .arguments = {&reply, 1, 0}, .info = "{}"}};
    KubeCredentials *credentials = kube_credentials_new(&user);
    assert_int_equal(expect(credentials, 0, "Bearer t").serial, 1);
    assert_int_equal(expect(credentials, 3599, "Bearer t").serial, 1);
    assert_int_equal(expect(credentials, 3600, "Bearer t").serial, 2);
    kube_credentials_free(credentials);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_file_is_read_each_minute_and_after_a_refusal),
        cmocka_unit_test(a_password_is_sent_as_basic),
        cmocka_unit_test(a_plugin_runs_again_when_its_answer_expires),
    };
    return cmocka_run_group_tests_name("kube/credentials", tests, NULL, NULL);
}
