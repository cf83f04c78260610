#include "kube/kubeconfig.h"

#include <string.h>

#include "base/crypto.h"
#include "base/file.h"
#include "base/text.h"
#include "http/url.h"
#include "yaml/yaml.h"

/* A context, cluster or user, and the file that defines it. */
typedef struct {
    const char *path, *name;
    const cJSON *body;
} Section;

int kubeconfigs_add(Kubeconfigs *files, const char *path, const char *text, size_t length, Error *error)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    if (yaml_read(path, text, length, &documents, error) < 0)
        return -1;
    const cJSON *root = documents.count ? documents.items[0].root : NULL;
    if (root && !cJSON_IsObject(root))
        return error_set(error, ERROR_INVALID, "%s: not a mapping of clusters, contexts and users", path);
    *ARRAY_PUSH(files) = (Kubeconfig){xstrdup(path), cJSON_Duplicate(root, true)};
    return 0;
}

void kubeconfigs_done(Kubeconfigs *files)
{
    ARRAY_FOREACH (file, files) {
        free(file->path);
        cJSON_Delete(file->root);
    }
    array_done(files);
}

static int find_section(const Kubeconfigs *files, const char *kind, const char *name, Section *section, Error *error)
{
    AUTO(buffer_done) Buffer list = {0};
    buffer_printf(&list, "%ss", kind);
    ARRAY_FOREACH (file, files) {
        const cJSON *entry = json_find(json_member(file->root, list.data), "name", name);
        if (entry) {
            *section = (Section){file->path, name, json_member(entry, kind)};
            return 0;
        }
    }
    return error_set(error, ERROR_INVALID, "there is no %s \"%s\"", kind, name);
}

static const char *read_text(const Section *section, const char *field, Arena *arena)
{
    return arena_strdup(arena, json_string(section->body, field));
}

static const char *read_path(const Section *section, const char *field, Arena *arena)
{
    const char *path = json_string(section->body, field);
    const char *slash = strrchr(section->path, '/');
    int folder_length = slash && *path && *path != '/' ? (int)(slash + 1 - section->path) : 0;
    return arena_printf(arena, "%.*s%s", folder_length, section->path, path);
}

static int read_base64(const Section *section, const char *field, Arena *arena, const char **text, Error *error)
{
    AUTO(buffer_done) Buffer bytes = {0};
    const char *encoded = json_string(section->body, field);
    if (*encoded && base64_decode(encoded, &bytes, error) < 0)
        return error_wrap(error, "%s", field);
    *text = arena_strdup(arena, buffer_text(&bytes));
    return 0;
}

static int read_authority(const Section *section, Arena *arena, const char **ca, Error *error)
{
    if (read_base64(section, "certificate-authority-data", arena, ca, error) < 0)
        return -1;
    const char *path = read_path(section, "certificate-authority", arena);
    if (**ca || !*path)
        return 0;
    AUTO(buffer_done) Buffer pem = {0};
    if (file_read(path, KUBE_CONFIG_FILE_LIMIT, &pem, error) < 0)
        return error_wrap(error, "certificate-authority");
    if (pem.length == 0)
        return error_set(error, ERROR_INVALID, "certificate-authority: %s is empty", path);
    *ca = arena_strdup(arena, pem.data);
    return 0;
}

static int read_proxy(const Section *section, Arena *arena, const char **proxy, Error *error)
{
    *proxy = read_text(section, "proxy-url", arena);
    /* Go lets a SOCKS proxy resolve the name, which libcurl spells socks5h. */
    const char *socks = text_after(*proxy, "socks5://");
    if (socks)
        *proxy = arena_printf(arena, "socks5h://%s", socks);
    else if (**proxy && url_check(*proxy, error) < 0)
        return error_set(error, ERROR_INVALID, "proxy-url: not an http://, https:// or socks5:// URL");
    return 0;
}

static int read_cluster(const Section *section, Arena *arena, KubeCluster *cluster, Error *error)
{
    cluster->server = read_text(section, "server", arena);
    cluster->server_name = read_text(section, "tls-server-name", arena);
    cluster->insecure = json_true(section->body, "insecure-skip-tls-verify");
    if (url_check(cluster->server, error) < 0)
        return error_wrap(error, "server");
    if (read_authority(section, arena, &cluster->ca, error) < 0)
        return -1;
    if (cluster->insecure && *cluster->ca)
        return error_set(error, ERROR_INVALID, "give a certificate authority or insecure-skip-tls-verify, not both");
    return read_proxy(section, arena, &cluster->proxy, error);
}

static cJSON *describe_cluster(const Section *section, const KubeCluster *cluster)
{
    static const char *const copied[] = {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"};
    cJSON *info = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        if (json_member(section->body, copied[i]))
            json_set(info, copied[i], cJSON_Duplicate(json_member(section->body, copied[i]), true));
    if (!text_empty(cluster->ca)) {
        AUTO(buffer_done) Buffer ca = {0};
        base64_encode(cluster->ca, strlen(cluster->ca), &ca);
        json_set_string(info, "certificate-authority-data", ca.data);
    }
    const cJSON *extension =
        json_find(json_member(section->body, "extensions"), "name", "client.authentication.k8s.io/exec");
    if (json_member(extension, "extension"))
        json_set(info, "config", cJSON_Duplicate(json_member(extension, "extension"), true));
    return info;
}

static const char *exec_info(const Section *user, const Section *cluster, KubeConfig *config)
{
    AUTO(json_freep) cJSON *info = cJSON_CreateObject();
    json_set_string(info, "apiVersion", config->user.exec.api_version);
    json_set_string(info, "kind", "ExecCredential");
    json_set(info, "spec.interactive", cJSON_CreateFalse());
    if (json_true(user->body, "exec.provideClusterInfo"))
        json_set(info, "spec.cluster", describe_cluster(cluster, &config->cluster));
    return json_print_to(info, &config->arena);
}

static Pairs read_environment(const cJSON *list, Arena *arena)
{
    Pairs pairs = {.items = arena_alloc(arena, (size_t)cJSON_GetArraySize(list), sizeof *pairs.items)};
    JSON_FOREACH (variable, list)
        pairs.items[pairs.count++] = (Pair){arena_strdup(arena, json_string(variable, "name")),
                                            arena_strdup(arena, json_string(variable, "value"))};
    return pairs;
}

static int read_exec(const Section *user, const Section *cluster, KubeConfig *config, Error *error)
{
    Arena *arena = &config->arena;
    KubeExec *exec = &config->user.exec;
    const cJSON *arguments = json_get(user->body, "exec.args");
    const char *mode = json_string(user->body, "exec.interactiveMode");
    bool is_path = strchr(json_string(user->body, "exec.command"), '/');
    exec->command = (is_path ? read_path : read_text)(user, "exec.command", arena);
    exec->api_version = read_text(user, "exec.apiVersion", arena);
    exec->install_hint = read_text(user, "exec.installHint", arena);
    exec->arguments = json_to_strings(arguments, arena);
    exec->environment = read_environment(json_get(user->body, "exec.env"), arena);
    exec->info = exec_info(user, cluster, config);

    bool is_v1 = text_equal(exec->api_version, "client.authentication.k8s.io/v1");
    if (!*exec->command)
        return error_set(error, ERROR_INVALID, "exec.command is missing");
    if (!is_v1 && !text_equal(exec->api_version, "client.authentication.k8s.io/v1beta1"))
        return error_set(error, ERROR_INVALID, "exec.apiVersion must be client.authentication.k8s.io/v1 or v1beta1");
    if (exec->arguments.count != (size_t)cJSON_GetArraySize(arguments))
        return error_set(error, ERROR_INVALID, "exec.args must be strings; put numbers in quotes");
    if ((is_v1 || *mode) && !text_equal(mode, "Never") && !text_equal(mode, "IfAvailable"))
        return error_set(error, ERROR_INVALID, "exec.interactiveMode must be Never or IfAvailable");
    return 0;
}

static int check_supported(const Section *user, Error *error)
{
    static const char *const refused[] = {"auth-provider", "as", "as-uid", "as-groups", "as-user-extra"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (json_first(json_member(user->body, refused[i])) || *json_string(user->body, refused[i]))
            return error_set(error, ERROR_INVALID,
                             "%s is not supported; use a token, a client certificate or an exec plugin", refused[i]);
    JSON_FOREACH (field, cJSON_IsObject(user->body) ? user->body : NULL)
        if (cJSON_IsNumber(field) || cJSON_IsBool(field))
            return error_set(error, ERROR_INVALID, "%s must be a string; put it in quotes", field->string);
    return 0;
}

static int read_user(const Section *section, const Section *cluster, KubeConfig *config, Error *error)
{
    Arena *arena = &config->arena;
    KubeUser *user = &config->user;
    if (check_supported(section, error) < 0 ||
        read_base64(section, "client-certificate-data", arena, &user->certificate, error) < 0 ||
        read_base64(section, "client-key-data", arena, &user->key, error) < 0)
        return -1;
    user->certificate_file = *user->certificate ? "" : read_path(section, "client-certificate", arena);
    user->key_file = *user->key ? "" : read_path(section, "client-key", arena);
    user->token = read_text(section, "token", arena);
    user->token_file = read_path(section, "tokenFile", arena);
    user->username = read_text(section, "username", arena);
    user->password = read_text(section, "password", arena);

    bool has_token = *user->token || *user->token_file;
    bool has_certificate = *user->certificate || *user->certificate_file;
    if (has_certificate != (*user->key || *user->key_file))
        return error_set(error, ERROR_INVALID, "client-certificate and client-key are needed together");
    if (has_token && *user->username)
        return error_set(error, ERROR_INVALID, "give a token or a username, not both");
    if (has_token || has_certificate || *user->username || !cJSON_IsObject(json_member(section->body, "exec")))
        return 0;
    return read_exec(section, cluster, config, error);
}

int kubeconfigs_resolve(const Kubeconfigs *files, KubeConfig *config, Error *error)
{
    const char *current = "";
    ARRAY_FOREACH (file, files)
        current = text_or(current, json_string(file->root, "current-context"));
    if (!*current)
        return error_set(error, ERROR_INVALID, "current-context is not set; run kubectl config use-context");

    Section context, cluster, user;
    if (find_section(files, "context", current, &context, error) < 0)
        return error_wrap(error, "current-context");
    if (find_section(files, "cluster", json_string(context.body, "cluster"), &cluster, error) < 0)
        return error_wrap(error, "%s: context \"%s\"", context.path, current);
    if (read_cluster(&cluster, &config->arena, &config->cluster, error) < 0)
        return error_wrap(error, "%s: cluster \"%s\"", cluster.path, cluster.name);

    const char *user_name = json_string(context.body, "user");
    if (!*user_name)
        return 0;
    if (find_section(files, "user", user_name, &user, error) < 0)
        return error_wrap(error, "%s: context \"%s\"", context.path, current);
    if (read_user(&user, &cluster, config, error) < 0)
        return error_wrap(error, "%s: user \"%s\"", user.path, user.name);
    return 0;
}
