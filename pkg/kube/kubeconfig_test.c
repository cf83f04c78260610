#include "kube/kubeconfig.h"

#include "base/testing.h"

static const char CONTEXT[] = "{current-context: c, contexts: [{name: c, context: {cluster: k, user: u}}]}";
static const char SERVER[] = "server: 'https://k.example'";

/* Three files, of which the last also defines everything again, in vain. */
static int resolve(const char *cluster, const char *user, KubeConfig *config, Error *error)
{
    AUTO(kubeconfigs_done) Kubeconfigs files = {0};
    const char *texts[][2] = {
        {"context", CONTEXT},
        {"/home/k/config",
         arena_printf(&config->arena, "{clusters: [{name: k, cluster: {%s}}], users: [{name: u, user: {%s}}]}", cluster,
                      user)},
        {"/etc/late", "{current-context: late, users: [{name: u, user: {password: late}}]}"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_ok(kubeconfigs_add(&files, texts[i][0], texts[i][1], strlen(texts[i][1]), error), error);
    return kubeconfigs_resolve(&files, config, error);
}

TEST(the_first_definition_wins_and_paths_follow_its_file)
{
    AUTO(kube_config_done) KubeConfig config = {0};
    Error error;
    assert_ok(
        resolve(
            "server: 'https://k.example/prefix', certificate-authority-data: UEVN, certificate-authority: x, "
            "tls-server-name: api, proxy-url: 'socks5://p.example'",
            "tokenFile: t, client-certificate: /c, client-key-data: S0VZ, client-key: unused, exec: {command: unused}",
            &config, &error),
        &error);
    assert_string_equal(config.cluster.server, "https://k.example/prefix");
    assert_string_equal(config.cluster.ca, "PEM");
    assert_string_equal(config.cluster.server_name, "api");
    assert_string_equal(config.cluster.proxy, "socks5h://p.example");
    assert_string_equal(config.user.token_file, "/home/k/t");
    assert_string_equal(config.user.certificate_file, "/c");
    assert_string_equal(config.user.key, "KEY");
    assert_string_equal(config.user.key_file, "");
    assert_string_equal(config.user.password, "");
    assert_null(config.user.exec.command);
}

TEST(a_plugin_is_a_path_only_with_a_slash)
{
    AUTO(kube_config_done) KubeConfig config = {0};
    Error error;
    assert_ok(
        resolve(SERVER, "exec: {command: aws, apiVersion: client.authentication.k8s.io/v1beta1}", &config, &error),
        &error);
    assert_string_equal(config.user.exec.command, "aws");
    assert_null(strstr(config.user.exec.info, "k.example"));
    assert_ok(resolve(SERVER,
                      "exec: {command: bin/login, apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, "
                      "provideClusterInfo: true}",
                      &config, &error),
              &error);
    assert_string_equal(config.user.exec.command, "/home/k/bin/login");
    assert_contains(config.user.exec.info, "https://k.example");
}

TEST(what_cannot_work_is_refused_with_its_place)
{
    static const char *const cases[][3] = {
        {"server: 'ftp://k.example'", "", "/home/k/config: cluster \"k\": server"},
        {"server: 'https://k.example', certificate-authority: absent.crt", "", "/home/k/absent.crt"},
        {"server: 'https://k.example', certificate-authority-data: UEVN, insecure-skip-tls-verify: true", "",
         "not both"},
        {SERVER, "auth-provider: {name: oidc}", "user \"u\": auth-provider is not supported"},
        {SERVER, "token: t, as-groups: [admins]", "as-groups is not supported"},
        {SERVER, "token: 1234", "token must be a string"},
        {SERVER, "client-certificate: c", "needed together"},
        {SERVER, "exec: {command: c, apiVersion: client.authentication.k8s.io/v1}", "interactiveMode"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(kube_config_done) KubeConfig config = {0};
        Error error;
        assert_fails(resolve(cases[i][0], cases[i][1], &config, &error), &error, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_definition_wins_and_paths_follow_its_file),
        cmocka_unit_test(a_plugin_is_a_path_only_with_a_slash),
        cmocka_unit_test(what_cannot_work_is_refused_with_its_place),
    };
    return cmocka_run_group_tests_name("kube/kubeconfig", tests, NULL, NULL);
}
