#include "kube/exec.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "kube/process.h"

enum { TIMEOUT_MS = 30000 };

static int read_reply(const KubeExec *exec, const Buffer *text, Arena *arena, KubeExecCredential *credential,
                      Error *error)
{
    AUTO(json_freep) cJSON *reply = json_parse(buffer_text(text), text->length, error);
    if (!reply)
        return error_wrap(error, "its output");
    if (!text_equal(json_string(reply, "kind"), "ExecCredential") ||
        !text_equal(json_string(reply, "apiVersion"), exec->api_version))
        return error_set(error, ERROR_INVALID, "its output is not an ExecCredential of %s", exec->api_version);

    KubeExecCredential read = {
        .token = arena_strdup(arena, json_string(reply, "status.token")),
        .certificate = arena_strdup(arena, json_string(reply, "status.clientCertificateData")),
        .key = arena_strdup(arena, json_string(reply, "status.clientKeyData")),
        .expires = INT64_MAX,
    };
    if (!*read.certificate != !*read.key || (!*read.token && !*read.key))
        return error_set(error, ERROR_INVALID, "it must give a token, or a certificate with its key");
    const char *expiry = json_string(reply, "status.expirationTimestamp");
    if (*expiry && timestamp_parse(expiry, &read.expires, error) < 0)
        return error_wrap(error, "status.expirationTimestamp");
    *credential = read;
    return 0;
}

int kube_exec_run(const KubeExec *exec, Arena *arena, KubeExecCredential *credential, Error *error)
{
    AUTO(array_done) Pairs environment = {0};
    ARRAY_FOREACH (variable, &exec->environment)
        *ARRAY_PUSH(&environment) = *variable;
    *ARRAY_PUSH(&environment) = (Pair){"KUBERNETES_EXEC_INFO", exec->info};

    KubeProcess process = {exec->command, exec->arguments, environment, TIMEOUT_MS};
    AUTO(buffer_done) Buffer output = {0};
    if (kube_process_run(&process, &output, error) == 0 && read_reply(exec, &output, arena, credential, error) == 0)
        return 0;
    if (error->kind == ERROR_NOT_FOUND && !text_empty(exec->install_hint))
        error_fill(error, ERROR_NOT_FOUND, "%s. %s", error->message, exec->install_hint);
    return error_wrap(error, "exec plugin %s", exec->command);
}
