#include "web/server.h"

#include <libwebsockets.h>
#include <string.h>

#include "base/text.h"
#include "base/thread.h"

enum {
    DESCRIPTOR_LIMIT = 256,   /* libwebsockets would size its tables by the process's limit, which can be huge */
    HEADER_LIMIT = 32 * 1024, /* of a request; OIDC tokens are long */
    CHUNK = 16 * 1024,
};

struct WebServer {
    struct lws_context *context;
    WebHandler *handler;
    void *handler_context;
    pthread_t thread;
    bool started;
};

/* One request and its answer. libwebsockets zeroes it. */
typedef struct {
    Buffer body;
    size_t sent;
} Exchange;

static int send_headers(struct lws *connection, const WebResponse *response)
{
    unsigned char space[LWS_PRE + 1024], *start = space + LWS_PRE, *at = start, *end = space + sizeof space - 1;
    return lws_add_http_common_headers(connection, (unsigned)response->status,
                                       text_or(response->content_type, "text/plain; charset=utf-8"),
                                       response->body.length, &at, end) ||
           lws_finalize_write_http_header(connection, start, &at, end);
}

static int begin_exchange(WebServer *server, struct lws *connection, Exchange *exchange, const char *path)
{
    bool head = lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI) > 0;
    bool allowed = head || lws_hdr_total_length(connection, WSI_TOKEN_GET_URI) > 0;
    WebResponse response = {.status = allowed ? HTTP_STATUS_OK : HTTP_STATUS_METHOD_NOT_ALLOWED};
    if (allowed)
        server->handler(server->handler_context, &(WebRequest){.path = path}, &response);
    buffer_done(&exchange->body);
    *exchange = (Exchange){.body = response.body};
    if (send_headers(connection, &response) || !allowed)
        return -1;
    if (head || !response.body.length)
        return lws_http_transaction_completed(connection) ? -1 : 0;
    lws_callback_on_writable(connection);
    return 0;
}

static int send_body(struct lws *connection, Exchange *exchange)
{
    unsigned char space[LWS_PRE + CHUNK];
    size_t left = exchange->body.length - exchange->sent, length = left < CHUNK ? left : CHUNK;
    if (!length)
        return 0;
    memcpy(space + LWS_PRE, exchange->body.data + exchange->sent, length);
    exchange->sent += length;
    if (lws_write(connection, space + LWS_PRE, length, length == left ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP) < 0)
        return -1;
    if (length == left)
        return lws_http_transaction_completed(connection) ? -1 : 0;
    lws_callback_on_writable(connection);
    return 0;
}

static void accept_connection(struct lws *listener)
{
    int descriptor = accept4(lws_get_socket_fd(listener), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor >= 0)
        lws_adopt_socket_vhost(lws_get_vhost(listener), descriptor); /* closes it on failure */
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *exchange, void *data, size_t length)
{
    switch (reason) {
    case LWS_CALLBACK_RAW_RX_FILE:
        accept_connection(connection);
        return 0;
    case LWS_CALLBACK_HTTP:
        return begin_exchange(lws_context_user(lws_get_context(connection)), connection, exchange, data);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return send_body(connection, exchange);
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
        if (exchange)
            buffer_done(&((Exchange *)exchange)->body);
        return 0;
    default:
        return lws_callback_http_dummy(connection, reason, exchange, data, length);
    }
}

/* The socket is ours, because libwebsockets does not say why it could not bind one. */
WebServer *web_server_new(const Address *address, WebHandler *handler, void *context, Error *error)
{
    static const struct lws_protocols protocols[] = {
        {.name = "http", .callback = on_event, .per_session_data_size = sizeof(Exchange)}, {0}};
    AUTO(web_server_freep) WebServer *server = xcalloc(1, sizeof *server);
    *server = (WebServer){.handler = handler, .handler_context = context};
    struct lws_context_creation_info options = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                .protocols = protocols,
                                                .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
                                                .gid = -1,
                                                .uid = -1,
                                                .user = server,
                                                .fd_limit_per_thread = DESCRIPTOR_LIMIT,
                                                .max_http_header_data = HEADER_LIMIT};
    lws_set_log_level(0, NULL);
    server->context = lws_create_context(&options);
    struct lws_vhost *host = server->context ? lws_create_vhost(server->context, &options) : NULL;
    lws_sock_file_fd_type listener = {.filefd = host ? address_listen(address, error) : -1};
    if (host && listener.filefd < 0)
        return NULL;
    if (host && lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC, listener, "http", NULL))
        return TAKE(server);
    error_fill(error, ERROR_FAILED, "libwebsockets could not start a server on %s", address->text);
    return NULL;
}

static void *serve(void *argument)
{
    const WebServer *server = argument;
    while (!stop_requested() && lws_service(server->context, 0) >= 0)
        continue;
    return NULL;
}

void web_server_start(WebServer *server)
{
    server->thread = thread_start("web", serve, server);
    server->started = true;
}

void web_server_freep(WebServer **pointer)
{
    WebServer *server = TAKE(*pointer);
    if (!server)
        return;
    if (server->started) {
        lws_cancel_service(server->context);
        pthread_join(server->thread, NULL);
    }
    if (server->context)
        lws_context_destroy(server->context);
    free(server);
}
