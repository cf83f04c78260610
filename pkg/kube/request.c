#include "kube/request.h"

#include <string.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"
#include "base/thread.h"
#include "http/url.h"
#include "kube/credentials.h"
#include "kube/pool.h"

enum { DEFAULT_TIMEOUT = 30 }; /* seconds for one try */
/* A Retry-After of more seconds is left to the caller, who may have better things to do than sleep. */
enum { LONGEST_PAUSE = 10, MOST_PAUSES = 4 };

static Metric REQUESTS = {"api_requests_total", METRIC_COUNTER, "Requests to the API server.",
                          .labels = {"method", "code"}};

struct KubeClient {
    KubeConfig config;
    KubeCredentials *credentials;
    KubePool pool;
};

KubeClient *kube_client_new(const KubeClientOptions *options, Error *error)
{
    AUTO(kube_client_freep) KubeClient *client = xcalloc(1, sizeof *client);
    client->pool = (KubePool){.mutex = PTHREAD_MUTEX_INITIALIZER};
    if (kube_config_load(options, &client->config, error) < 0)
        return NULL;
    client->credentials = kube_credentials_new(&client->config.user);

    /* A wrong path shows at the start. A plugin may need the network, so it waits for the first request. */
    AUTO(arena_done) Arena arena = {0};
    if (text_empty(client->config.user.exec.command) &&
        kube_credentials_get(client->credentials, clock_now(), &arena, &(KubeIdentity){0}, error) < 0)
        return NULL;
    return TAKE(client);
}

void kube_client_freep(KubeClient **pointer)
{
    KubeClient *client = TAKE(*pointer);
    if (!client)
        return;
    kube_pool_drain(&client->pool);
    kube_credentials_free(client->credentials);
    kube_config_done(&client->config);
    free(client);
}

static int add_segment(Buffer *path, const char *name, Error *error)
{
    if (text_empty(name))
        return 0;
    if (text_equal(name, ".") || text_equal(name, "..") || strpbrk(name, "/%"))
        return error_set(error, ERROR_INVALID, "\"%s\" cannot be the name of an object", name);
    buffer_add_char(path, '/');
    buffer_add_escaped(path, name);
    return 0;
}

static void add_query(Buffer *path, const KubeRequest *request)
{
    char separator = '?';
    for (const Pair *pair = request->query; pair < request->query + COUNT_OF(request->query); pair++) {
        if (text_empty(pair->value))
            continue;
        buffer_printf(path, "%c%s=", separator, pair->name);
        buffer_add_escaped(path, pair->value);
        separator = '&';
    }
}

int kube_request_path(const KubeRequest *request, Buffer *out, Error *error)
{
    const KubeRef *target = &request->target;
    const char *version = target->resource->api_version;
    /* A DELETE without a name would take the whole collection. */
    bool takes_collection = !request->subresource && (!request->method || text_equal(request->method, "POST"));
    if (text_empty(target->name) && !takes_collection)
        return error_set(error, ERROR_INVALID, "the %s has no name", target->resource->kind);

    buffer_printf(out, "/%s/%s%s", strchr(version, '/') ? "apis" : "api", version,
                  text_empty(target->namespace) ? "" : "/namespaces");
    if (add_segment(out, target->namespace, error) < 0 || add_segment(out, target->resource->plural, error) < 0 ||
        add_segment(out, target->name, error) < 0 || add_segment(out, request->subresource, error) < 0)
        return -1;
    add_query(out, request);
    return 0;
}

int kube_request_failure(int http_status, int retry_after, const cJSON *status, Error *error)
{
    AUTO(buffer_done) Buffer message = {0};
    buffer_add(&message, json_string(status, "message"));
    if (message.length == 0)
        buffer_printf(&message, "the API server answered HTTP %d", http_status);
    /* The message repeats every other kind of cause. */
    const cJSON *budget = json_find(json_get(status, "details.causes"), "reason", "DisruptionBudget");
    if (budget)
        buffer_printf(&message, " %s", json_string(budget, "message"));

    int64_t asked = json_integer(status, "details.retryAfterSeconds", 0);
    if (retry_after == 0 && asked > 0 && asked <= 3600)
        retry_after = (int)asked;
    return http_status_error(&(HttpResponse){.status = http_status, .retry_after = retry_after}, message.data, error);
}

static int read_failure(const HttpResponse *response, Error *error)
{
    const char *text = buffer_text(&response->body);
    AUTO(json_freep) cJSON *status = json_parse(text, response->body.length, error);
    if (status || !*text)
        return kube_request_failure(response->status, response->retry_after, status, error);
    char excerpt[200];
    text_copy(excerpt, sizeof excerpt, text);
    excerpt[strcspn(excerpt, "\r\n")] = '\0';
    http_status_error(response, excerpt, error);
    return error_wrap(error, "the API server answered HTTP %d", response->status);
}

static int send_as(KubeClient *client, const KubeIdentity *identity, const KubeRequest *request, HttpResponse *response,
                   Error *error)
{
    const KubeCluster *cluster = &client->config.cluster;
    AUTO(buffer_done) Buffer url = {0};
    AUTO(buffer_done) Buffer body = {0};
    buffer_add(&url, cluster->server);
    while (text_ends_with(url.data, "/"))
        buffer_truncate(&url, url.length - 1);
    if (kube_request_path(request, &url, error) < 0)
        return -1;

    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings headers = {0};
    *ARRAY_PUSH(&headers) = arena_printf(&arena, "Accept: %s", text_or(request->accept, "application/json"));
    if (identity->authorization)
        *ARRAY_PUSH(&headers) = identity->authorization;
    if (request->body) {
        json_print(request->body, &body);
        *ARRAY_PUSH(&headers) =
            arena_printf(&arena, "Content-Type: %s", text_or(request->content_type, "application/json"));
    }
    HttpRequest http = {
        .method = request->method,
        .url = url.data,
        .headers = headers,
        .body = body.data,
        .tls = {cluster->ca, identity->certificate, identity->key, cluster->server_name, cluster->insecure},
        .proxy = cluster->proxy,
        .timeout = request->timeout ? request->timeout : DEFAULT_TIMEOUT,
        .despite_stop = request->despite_stop,
        .on_data = request->on_data,
        .context = request->context,
    };
    int result = kube_pool_send(&client->pool, &http, response, error);
    const char *code = result < 0 ? "none" : arena_printf(&arena, "%d", response->status);
    metric_add(&REQUESTS, LABELS(text_or(request->method, "GET"), code), 1);
    return result;
}

static int send_once(KubeClient *client, const KubeRequest *request, HttpResponse *response, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    KubeIdentity identity = {0};
    if (request->token)
        identity.authorization = arena_printf(&arena, "Authorization: Bearer %s", request->token);
    else if (kube_credentials_get(client->credentials, clock_now(), &arena, &identity, error) < 0)
        return -1;
    if (send_as(client, &identity, request, response, error) < 0) {
        if (error->kind != ERROR_UNAVAILABLE || error->http_status)
            return -1;
        AUTO(buffer_done) Buffer server = {0};
        url_describe(client->config.cluster.server, &server);
        return error_wrap(error, "API server %s", server.data);
    }
    if (response->status == 401 && !request->token)
        kube_credentials_reject(client->credentials, &identity);
    return response->status / 100 == 2 ? 0 : read_failure(response, error);
}

static bool asks_for_patience(const HttpResponse *response)
{
    return response->status == 429 || (response->status >= 500 && response->retry_after > 0);
}

/* Only a refusal is repeated: without a reply, a write may have happened, and a stream may be half delivered. */
static int send_patiently(KubeClient *client, const KubeRequest *request, HttpResponse *response, Error *error)
{
    bool renewed = false;
    for (int pauses = 0;;) {
        response->status = 0;
        if (send_once(client, request, response, error) == 0)
            return 0;
        if (response->status == 401 && !renewed) {
            renewed = true;
            continue;
        }
        if (request->impatient || !asks_for_patience(response) || error->retry_after > LONGEST_PAUSE ||
            ++pauses > MOST_PAUSES)
            return -1;
        if (stop_wait(1000 * (error->retry_after ? error->retry_after : 1)))
            return error_set(error, ERROR_CANCELLED, "stopping");
    }
}

int kube_request_send(KubeClient *client, const KubeRequest *request, cJSON **reply, Error *error)
{
    AUTO(http_response_done) HttpResponse response = {0};
    if (send_patiently(client, request, &response, error) < 0)
        return -1;
    if (reply && !(*reply = json_parse(buffer_text(&response.body), response.body.length, error)))
        return error_set(error, ERROR_FAILED, "the API server's reply is %s", error->message);
    return 0;
}
