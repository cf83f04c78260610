#include "kube/credentials.h"

#include <string.h>

#include "base/crypto.h"
#include "base/file.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/timestamp.h"
#include "kube/exec.h"

struct KubeCredentials {
    const KubeUser *user;
    pthread_mutex_t mutex;
    Arena arena; /* holds `identity` */
    KubeIdentity identity;
    int64_t expires;
};

KubeCredentials *kube_credentials_new(const KubeUser *user)
{
    KubeCredentials *credentials = xcalloc(1, sizeof *credentials);
    *credentials = (KubeCredentials){.user = user, .mutex = PTHREAD_MUTEX_INITIALIZER, .expires = INT64_MIN};
    return credentials;
}

void kube_credentials_free(KubeCredentials *credentials)
{
    if (credentials)
        arena_done(&credentials->arena);
    free(credentials);
}

/* Replaces `text` with the contents of the file, if there is a path. */
static int read_secret(const char *path, Arena *arena, const char **text, Error *error)
{
    if (text_empty(path))
        return 0;
    AUTO(freep) char *contents = file_read_secret(path, error);
    if (!contents)
        return -1;
    if (!*contents)
        return error_set(error, ERROR_INVALID, "%s is empty", path);
    *text = arena_strdup(arena, contents);
    return 0;
}

static int read_files(const KubeUser *user, int64_t now, Arena *arena, KubeExecCredential *secrets, Error *error)
{
    *secrets = (KubeExecCredential){user->token, user->certificate, user->key, now + MINUTE};
    if (read_secret(user->token_file, arena, &secrets->token, error) < 0 ||
        read_secret(user->certificate_file, arena, &secrets->certificate, error) < 0)
        return -1;
    return read_secret(user->key_file, arena, &secrets->key, error);
}

static const char *authorization(const KubeUser *user, const char *token, Arena *arena)
{
    if (!text_empty(token))
        return arena_printf(arena, "Authorization: Bearer %s", token);
    if (text_empty(user->username))
        return NULL;
    const char *pair = arena_printf(arena, "%s:%s", user->username, text_or(user->password, ""));
    AUTO(buffer_done) Buffer encoded = {0};
    base64_encode(pair, strlen(pair), &encoded);
    return arena_printf(arena, "Authorization: Basic %s", encoded.data);
}

static int renew(KubeCredentials *credentials, int64_t now, Error *error)
{
    const KubeUser *user = credentials->user;
    AUTO(arena_done) Arena arena = {0};
    KubeExecCredential secrets;
    if (!text_empty(user->exec.command)) {
        if (kube_exec_run(&user->exec, &arena, &secrets, error) < 0)
            return -1;
    } else if (read_files(user, now, &arena, &secrets, error) < 0) {
        return credentials->identity.serial > 0 ? 0 : -1;
    }
    credentials->identity = (KubeIdentity){authorization(user, secrets.token, &arena), secrets.certificate, secrets.key,
                                           credentials->identity.serial + 1};
    credentials->expires = secrets.expires;
    arena_done(&credentials->arena);
    credentials->arena = arena;
    arena = (Arena){0};
    return 0;
}

int kube_credentials_get(KubeCredentials *credentials, int64_t now, Arena *arena, KubeIdentity *identity, Error *error)
{
    LOCKED(&credentials->mutex);
    if (now >= credentials->expires && renew(credentials, now, error) < 0) {
        /* A missing file must not pass for a missing object. */
        error->kind = error->kind == ERROR_CANCELLED ? ERROR_CANCELLED : ERROR_DENIED;
        return error_wrap(error, "credentials");
    }
    const KubeIdentity *present = &credentials->identity;
    *identity = (KubeIdentity){arena_strdup(arena, present->authorization), arena_strdup(arena, present->certificate),
                               arena_strdup(arena, present->key), present->serial};
    return 0;
}

void kube_credentials_reject(KubeCredentials *credentials, const KubeIdentity *identity)
{
    LOCKED(&credentials->mutex);
    if (identity->serial == credentials->identity.serial)
        credentials->expires = INT64_MIN;
}
