#include "http/http.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "http/url.h"

enum { CONNECT_TIMEOUT = 10, KEEPALIVE_IDLE = 30, KEEPALIVE_INTERVAL = 5, LONGEST_POLL_MS = 60000 };
/* Each watch holds its buffer for as long as it lasts. */
enum { PLAIN_READ = 4 * 1024, BULK_READ = 256 * 1024 };
/* One TLS record. libcurl would hold four for as long as each watch lasts. */
enum { LARGEST_WRITE = 16 * 1024 };

struct HttpClient {
    CURLM *multi; /* holds the connections */
};

/* One request under way. */
typedef struct {
    CURL *easy;
    struct curl_slist *headers, *connect_to;
    const HttpRequest *request;
    HttpResponse response;
    Error *error;
    bool refused; /* we ended it, and `error` says why */
    char cause[CURL_ERROR_SIZE];
} Transfer;

static void initialise_curl(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        alloc_failed();
}

HttpClient *http_client_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_curl);
    HttpClient *client = xcalloc(1, sizeof *client);
    client->multi = curl_multi_init();
    if (!client->multi)
        alloc_failed();
    return client;
}

void http_client_free(HttpClient *client)
{
    if (client)
        curl_multi_cleanup(client->multi);
    free(client);
}

void http_client_freep(HttpClient **client)
{
    http_client_free(TAKE(*client));
}

void http_response_done(HttpResponse *response)
{
    buffer_done(&response->body);
}

static void transfer_done(Transfer *transfer)
{
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->connect_to);
    http_response_done(&transfer->response);
}

static int reply_status(const Transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static int keep_body(Transfer *transfer, const char *bytes, size_t length)
{
    if (transfer->response.body.length + length > HTTP_BODY_LIMIT)
        return error_set(transfer->error, ERROR_TOO_LARGE, "the reply is larger than %d MiB (HTTP %d)",
                         HTTP_BODY_LIMIT >> 20, reply_status(transfer));
    buffer_append(&transfer->response.body, bytes, length);
    return 0;
}

static size_t on_bytes(char *bytes, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    const HttpRequest *request = transfer->request;
    size_t length = size * count;
    bool streamed = request->on_data && reply_status(transfer) / 100 == 2;
    transfer->refused = (streamed ? request->on_data(request->context, bytes, length, transfer->error)
                                  : keep_body(transfer, bytes, length)) < 0;
    return transfer->refused ? 0 : length;
}

static void set_pem(CURL *easy, CURLoption option, const char *pem)
{
    if (!text_empty(pem))
        curl_easy_setopt(easy, option, (&(struct curl_blob){(void *)pem, strlen(pem), CURL_BLOB_COPY}));
}

static int set_tls(Transfer *transfer, const HttpTls *tls, Error *error)
{
    CURL *easy = transfer->easy;
    set_pem(easy, CURLOPT_CAINFO_BLOB, tls->ca);
    set_pem(easy, CURLOPT_SSLCERT_BLOB, tls->certificate);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, tls->key);
    if (!text_empty(tls->ca)) {
        /* Otherwise the system's authorities stay trusted beside ours. */
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    }
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, tls->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, tls->insecure ? 0L : 2L);
    if (text_empty(tls->server_name))
        return 0;

    AUTO(buffer_done) Buffer url = {0};
    AUTO(buffer_done) Buffer route = {0};
    if (url_reroute(transfer->request->url, tls->server_name, &url, &route, error) < 0)
        return -1;
    transfer->connect_to = curl_slist_append(NULL, route.data);
    curl_easy_setopt(easy, CURLOPT_URL, url.data);
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, transfer->connect_to);
    return 0;
}

static int set_headers(Transfer *transfer, Error *error)
{
    transfer->headers = curl_slist_append(NULL, "Expect:");
    ARRAY_FOREACH (header, &transfer->request->headers) {
        if (strpbrk(*header, "\r\n"))
            return error_set(error, ERROR_INVALID, "header %.*s holds a line break", (int)strcspn(*header, ":\r\n"),
                             *header);
        transfer->headers = curl_slist_append(transfer->headers, *header);
    }
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
    return 0;
}

static int prepare(Transfer *transfer, Error *error)
{
    const HttpRequest *request = transfer->request;
    CURL *easy = transfer->easy = curl_easy_init();
    if (!easy)
        alloc_failed();
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    /* Before 8.0, libcurl can report an aborted HTTP/2 body as complete. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, program_invocation_short_name);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)request->timeout);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_IDLE);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL);
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, (long)LARGEST_WRITE);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)(request->bulky ? BULK_READ : PLAIN_READ));
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->cause);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    if (request->body)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, text_or(request->method, "GET"));
    if (!text_empty(request->proxy))
        curl_easy_setopt(easy, CURLOPT_PROXY, request->proxy);
    return set_headers(transfer, error) < 0 ? -1 : set_tls(transfer, &request->tls, error);
}

/* The multi interface, only so that the wait can include the stop flag. */
static int perform(CURLM *multi, Transfer *transfer, Error *error)
{
    bool stoppable = !transfer->request->despite_stop;
    for (int running = 1; running;) {
        if (stoppable && stop_requested())
            return error_set(error, ERROR_CANCELLED, "stopping");
        struct curl_waitfd stop = {.fd = stop_descriptor(), .events = CURL_WAIT_POLLIN};
        CURLMcode code = curl_multi_perform(multi, &running);
        if (code == CURLM_OK && running)
            code = curl_multi_poll(multi, &stop, stoppable, LONGEST_POLL_MS, NULL);
        if (code != CURLM_OK)
            return error_set(error, ERROR_FAILED, "%s", curl_multi_strerror(code));
    }
    int queued;
    const CURLMsg *message = curl_multi_info_read(multi, &queued);
    CURLcode code = message ? message->data.result : CURLE_RECV_ERROR;
    if (transfer->refused)
        return -1;
    if (code != CURLE_OK)
        return error_set(error, ERROR_UNAVAILABLE, "%s", text_or(transfer->cause, curl_easy_strerror(code)));
    return 0;
}

int http_send(HttpClient *client, const HttpRequest *request, HttpResponse *response, Error *error)
{
    AUTO(transfer_done) Transfer transfer = {.request = request, .error = error};
    if (prepare(&transfer, error) < 0)
        return -1;
    curl_multi_add_handle(client->multi, transfer.easy);
    int result = perform(client->multi, &transfer, error);
    curl_multi_remove_handle(client->multi, transfer.easy);
    if (result < 0)
        return -1;

    curl_off_t retry_after = 0;
    curl_easy_getinfo(transfer.easy, CURLINFO_RETRY_AFTER, &retry_after);
    http_response_done(response);
    *response = transfer.response;
    response->status = reply_status(&transfer);
    response->retry_after = retry_after < 0 ? 0 : retry_after > 3600 ? 3600 : (int)retry_after;
    transfer.response = (HttpResponse){0};
    return 0;
}

static ErrorKind kind_of_status(int status)
{
    switch (status) {
    case 400:
    case 422:
        return ERROR_INVALID;
    case 401:
    case 403:
        return ERROR_DENIED;
    case 404:
        return ERROR_NOT_FOUND;
    case 409:
        return ERROR_CONFLICT;
    case 413:
        return ERROR_TOO_LARGE;
    default:
        return status == 429 || status >= 500 ? ERROR_UNAVAILABLE : ERROR_FAILED;
    }
}

int http_status_error(const HttpResponse *response, const char *message, Error *error)
{
    error_fill(error, kind_of_status(response->status), "%s", message);
    error->http_status = response->status;
    error->retry_after = response->retry_after;
    return -1;
}

int http_check_header(const char *name, const char *value, Error *error)
{
    static const char token[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~";
    if (!*name || name[strspn(name, token)])
        return error_set(error, ERROR_INVALID, "\"%s\" is not a header name", name);
    for (; *value; value++)
        if (((unsigned char)*value < ' ' && *value != '\t') || *value == 0x7F)
            return error_set(error, ERROR_INVALID, "header %s holds a control character", name);
    return 0;
}
