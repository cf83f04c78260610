#include "billing/meter/source.h"

#include "base/crypto.h"
#include "base/file.h"
#include "base/text.h"
#include "http/url.h"

typedef struct {
    const char *token, *username, *password;
    HttpTls tls;
} Credentials;

static int read_file(const char *path, Arena *arena, const char **contents, Error *error)
{
    if (!*path)
        return 0;
    AUTO(freep) char *text = file_read_secret(path, error);
    if (!text)
        return error_wrap(error, "reading the credentials for Prometheus");
    *contents = arena_strdup(arena, text);
    return 0;
}

static int read_own_credentials(const PrometheusSettings *own, Arena *arena, Credentials *credentials, Error *error)
{
    credentials->username = own->username;
    credentials->tls.insecure = own->insecure;
    if (read_file(own->token_file, arena, &credentials->token, error) < 0 ||
        read_file(own->password_file, arena, &credentials->password, error) < 0 ||
        read_file(own->ca_file, arena, &credentials->tls.ca, error) < 0 ||
        read_file(own->certificate_file, arena, &credentials->tls.certificate, error) < 0)
        return -1;
    return read_file(own->key_file, arena, &credentials->tls.key, error);
}

static int read_secret(const cJSON *secret, const char *url, Arena *arena, Credentials *credentials, Error *error)
{
    if (!text_equal(json_entry(secret, "metadata.annotations", SECRET_URL_ANNOTATION), url))
        return error_set(error, ERROR_DENIED, "its annotation %s must equal the cluster's url", SECRET_URL_ANNOTATION);
    const struct {
        const char *key, **value;
    } keys[] = {{"token", &credentials->token},
                {"username", &credentials->username},
                {"password", &credentials->password},
                {"ca.crt", &credentials->tls.ca},
                {"tls.crt", &credentials->tls.certificate},
                {"tls.key", &credentials->tls.key}};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        AUTO(buffer_done) Buffer value = {0};
        if (base64_decode(text_or(json_entry(secret, "data", keys[i].key), ""), &value, error) < 0)
            return error_wrap(error, "key %s", keys[i].key);
        buffer_trim(&value);
        *keys[i].value = arena_strdup(arena, value.data);
        any |= value.length > 0;
    }
    return any ? 0 : error_set(error, ERROR_INVALID, "it has no token, username, password, ca.crt, tls.crt or tls.key");
}

static int fetch_credentials(KubeClient *client, KubeRef name, const char *url, Arena *arena, Credentials *credentials,
                             Error *error)
{
    AUTO(json_freep) cJSON *secret = kube_get(client, name, error);
    if (!secret || read_secret(secret, url, arena, credentials, error) < 0)
        return error_wrap(error, "Secret %s/%s", name.namespace, name.name);
    return 0;
}

static void add_headers(Source *source, const Pairs *headers, const Credentials *credentials)
{
    Strings *lines = &source->prom.headers;
    /* To libcurl, "Name;" is a header with no value, and "Name:" is none at all. */
    ARRAY_FOREACH (header, headers)
        *ARRAY_PUSH(lines) =
            arena_printf(&source->arena, "%s%s%s", header->name, *header->value ? ": " : ";", header->value);
    if (!text_empty(credentials->token)) {
        *ARRAY_PUSH(lines) = arena_printf(&source->arena, "Authorization: Bearer %s", credentials->token);
    } else if (!text_empty(credentials->username)) {
        AUTO(buffer_done) Buffer plain = {0};
        AUTO(buffer_done) Buffer encoded = {0};
        buffer_printf(&plain, "%s:%s", credentials->username, text_or(credentials->password, ""));
        base64_encode(plain.data, plain.length, &encoded);
        *ARRAY_PUSH(lines) = arena_printf(&source->arena, "Authorization: Basic %s", encoded.data);
    }
}

const char *source_selector(const Settings *settings, const Endpoint *endpoint)
{
    return text_or(text_empty(endpoint->url) ? settings->prometheus.selector : endpoint->selector, "");
}

int source_open(Source *source, const Settings *settings, KubeClient *client, const Endpoint *endpoint, Error *error)
{
    const PrometheusSettings *own = &settings->prometheus;
    bool is_own = text_empty(endpoint->url);
    *source = (Source){.prom = {.url = is_own ? own->url : endpoint->url,
                                .selector = source_selector(settings, endpoint),
                                .query_params = is_own ? own->query_params : endpoint->query_params,
                                .timeout = own->timeout}};
    if (!*source->prom.url)
        return error_set(error, ERROR_INVALID, "--prometheus-url was not given");

    Credentials credentials = {0};
    KubeRef secret = {&KUBE_SECRETS, settings->namespace, endpoint->secret};
    if (is_own && read_own_credentials(own, &source->arena, &credentials, error) < 0)
        return -1;
    if (!is_own && !text_empty(secret.name) &&
        fetch_credentials(client, secret, endpoint->url, &source->arena, &credentials, error) < 0)
        return -1;

    AUTO(buffer_done) Buffer name = {0};
    url_describe(source->prom.url, &name);
    source->name = arena_strdup(&source->arena, name.data);
    add_headers(source, is_own ? &own->headers : &endpoint->headers, &credentials);
    source->prom.tls = credentials.tls;
    source->prom.http = http_client_new();
    return 0;
}

void source_done(Source *source)
{
    http_client_freep(&source->prom.http);
    array_done(&source->prom.headers);
    arena_done(&source->arena);
}
