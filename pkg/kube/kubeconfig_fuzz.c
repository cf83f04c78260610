/* Resolving runs no plugin and reads one file, whose name is removed first: an input must not reach the disk. */
#include "base/fuzzing.h"
#include "http/url.h"
#include "kube/kubeconfig.h"

static void remove_authority_files(cJSON *value)
{
    while (json_member(value, "certificate-authority"))
        cJSON_DeleteItemFromObjectCaseSensitive(value, "certificate-authority");
    JSON_FOREACH (child, value)
        remove_authority_files(child);
}

static void check_user(const KubeUser *user)
{
    bool token = text_or(user->token, text_or(user->token_file, NULL));
    bool certificate = text_or(user->certificate, text_or(user->certificate_file, NULL));
    bool key = text_or(user->key, text_or(user->key_file, NULL));
    REQUIRE(certificate == key && !(token && !text_empty(user->username)));
    REQUIRE(text_empty(user->token_file) || *user->token_file == '/');
    if (!user->exec.command)
        return;
    REQUIRE(!token && !certificate && text_empty(user->username));
    REQUIRE(*user->exec.command == '/' || (*user->exec.command && !strchr(user->exec.command, '/')));
    AUTO(json_freep) cJSON *info = json_parse(user->exec.info, strlen(user->exec.info), &(Error){0});
    REQUIRE(text_equal(json_string(info, "apiVersion"), user->exec.api_version));
}

static void fuzz(char *text, size_t length)
{
    AUTO(kubeconfigs_done) Kubeconfigs files = {0};
    AUTO(kube_config_done) KubeConfig config = {0};
    Error error;
    if (!succeeded(kubeconfigs_add(&files, "/first/config", text, length, &error), &error))
        return;
    remove_authority_files(files.items[0].root);
    if (!succeeded(kubeconfigs_resolve(&files, &config, &error), &error)) {
        REQUIRE(error.kind == ERROR_INVALID);
        return;
    }
    REQUIRE(url_check(config.cluster.server, &error) == 0 && !(config.cluster.insecure && *config.cluster.ca));
    check_user(&config.user);

    static const char later[] = "{current-context: c, contexts: [{name: c, context: {cluster: k, user: u}}],"
                                " clusters: [{name: k, cluster: {server: 'https://later.example'}}],"
                                " users: [{name: u, user: {token: later}}]}";
    AUTO(kube_config_done) KubeConfig merged = {0};
    REQUIRE(kubeconfigs_add(&files, "/later/config", later, strlen(later), &error) == 0);
    REQUIRE(kubeconfigs_resolve(&files, &merged, &error) == 0);
    REQUIRE(text_equal(merged.cluster.server, config.cluster.server) &&
            text_equal(merged.user.token, config.user.token));
}
