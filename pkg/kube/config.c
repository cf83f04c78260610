#include "kube/config.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "kube/kubeconfig.h"

static int add_file(Kubeconfigs *files, const char *path, Error *error)
{
    AUTO(buffer_done) Buffer text = {0};
    if (file_read(path, KUBE_CONFIG_FILE_LIMIT, &text, error) < 0)
        return -1;
    return kubeconfigs_add(files, path, buffer_text(&text), text.length, error);
}

static int load_file(const char *path, KubeConfig *config, Error *error)
{
    AUTO(kubeconfigs_done) Kubeconfigs files = {0};
    if (add_file(&files, path, error) < 0 || kubeconfigs_resolve(&files, config, error) < 0)
        return error_wrap(error, "kubeconfig");
    return 0;
}

static int load_list(const char *list, KubeConfig *config, Error *error)
{
    AUTO(kubeconfigs_done) Kubeconfigs files = {0};
    char *rest = arena_strdup(&config->arena, list);
    for (const char *path; (path = strsep(&rest, ":"));)
        if (*path && add_file(&files, path, error) < 0 && error->kind != ERROR_NOT_FOUND)
            return error_wrap(error, "KUBECONFIG");
    if (files.count == 0)
        return error_set(error, ERROR_NOT_FOUND, "KUBECONFIG names no file that exists: %s", list);
    return kubeconfigs_resolve(&files, config, error) < 0 ? error_wrap(error, "KUBECONFIG") : 0;
}

static int load_in_cluster(const char *host, const char *port, const char *folder, KubeConfig *config, Error *error)
{
    Arena *arena = &config->arena;
    AUTO(buffer_done) Buffer ca = {0};
    if (file_read(arena_printf(arena, "%s/ca.crt", folder), KUBE_CONFIG_FILE_LIMIT, &ca, error) < 0)
        return error_wrap(error, "the pod's service account");
    config->cluster.ca = arena_strdup(arena, ca.data);
    config->cluster.server =
        arena_printf(arena, strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, text_or(port, "443"));
    config->user.token_file = arena_printf(arena, "%s/token", folder);
    return 0;
}

int kube_config_load(const KubeClientOptions *options, KubeConfig *config, Error *error)
{
    if (!text_empty(options->kubeconfig))
        return load_file(options->kubeconfig, config, error);

    const char *list = getenv("KUBECONFIG");
    if (!text_empty(list))
        return load_list(list, config, error);

    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    const char *folder = text_or(options->service_account_dir, "/var/run/secrets/kubernetes.io/serviceaccount");
    if (!text_empty(host))
        return load_in_cluster(host, getenv("KUBERNETES_SERVICE_PORT"), folder, config, error);

    const char *path = arena_printf(&config->arena, "%s/.kube/config", text_or(getenv("HOME"), ""));
    if (access(path, F_OK) < 0)
        return error_set(error, ERROR_NOT_FOUND,
                         "no cluster to connect to: this is not a pod, no kubeconfig was given and there is no %s",
                         path);
    return load_file(path, config, error);
}

void kube_config_done(KubeConfig *config)
{
    arena_done(&config->arena);
    *config = (KubeConfig){0};
}
