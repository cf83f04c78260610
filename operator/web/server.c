#include "web/server.h"

#include <netinet/tcp.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/text.h"
#include "web/certificate.h"
#include "web/exchange.h"
#include "web/proxy_socket.h"

/* Reports give way to billing and probes when processors are short. */
enum { WORKER_NICENESS = 10 };
enum { UNSENT_LIMIT = 64 * 1024 };

struct WebServer {
    WebOptions options;
    struct lws_context *context;
    pthread_t thread;
    bool started, has_proxy_socket;
    ARRAY(struct lws *) connections; /* oldest first */
    ARRAY(Exchange *) exchanges;
    Certificate certificate;
};

static void wake(void *server)
{
    lws_cancel_service(((WebServer *)server)->context);
}

static void *make_reply(void *argument)
{
    WebReply *reply = argument;
    const WebOptions *options = &((WebServer *)reply->context)->options;
    options->handler(options->context, &reply->request, reply);
    web_reply_finish(reply);
    return NULL;
}

static void *make_slow_reply(void *reply)
{
    (void)setpriority(PRIO_PROCESS, (id_t)gettid(), WORKER_NICENESS);
    return make_reply(reply);
}

static Exchange *exchange_on(const WebServer *server, const struct lws *connection)
{
    ARRAY_FOREACH (exchange, &server->exchanges)
        if ((*exchange)->connection == connection)
            return *exchange;
    return NULL;
}

static void exchange_free(Exchange *exchange)
{
    if (exchange->threaded)
        pthread_join(exchange->worker, NULL);
    web_reply_free(exchange->reply);
    free(exchange);
}

static bool is_made(const Exchange *exchange)
{
    LOCKED(&exchange->reply->mutex);
    return exchange->reply->finished;
}

/* An exchange outlives its connection until its maker has noticed. */
static void reap_exchanges(WebServer *server)
{
    size_t kept = 0;
    ARRAY_FOREACH (exchange, &server->exchanges) {
        if ((*exchange)->connection || !is_made(*exchange))
            server->exchanges.items[kept++] = *exchange;
        else
            exchange_free(*exchange);
    }
    server->exchanges.count = kept;
}

static void end_exchange(WebServer *server, const struct lws *connection)
{
    Exchange *exchange = exchange_on(server, connection);
    if (!exchange)
        return;
    exchange->connection = NULL;
    web_reply_abandon(exchange->reply);
    reap_exchanges(server);
}

static void refuse(WebReply *reply, int status, const char *message, Pair header)
{
    web_reply_fail(reply, status, message);
    web_reply_header(reply, header.name, "%s", header.value);
    web_reply_finish(reply);
}

static void begin_exchange(WebServer *server, struct lws *connection, const char *path)
{
    end_exchange(server, connection);
    size_t workers = 0;
    ARRAY_FOREACH (other, &server->exchanges)
        workers += (*other)->threaded;
    Exchange *exchange = *ARRAY_PUSH(&server->exchanges) = xcalloc(1, sizeof *exchange);
    *exchange = (Exchange){.connection = connection, .reply = web_reply_new(wake, server)};

    Error error;
    if (exchange_read_request(exchange, path, &error) < 0) {
        exchange->unreadable = true;
        refuse(exchange->reply, error.http_status, error.message, (Pair){"allow", "GET, HEAD"});
    } else if (!text_after(path, server->options.slow_prefix)) {
        make_reply(exchange->reply);
    } else if (workers >= WEB_WORKER_LIMIT) {
        refuse(exchange->reply, 429, "too many reports are being made", (Pair){"retry-after", "5"});
    } else {
        exchange->worker = thread_start("report", make_slow_reply, exchange->reply);
        exchange->threaded = true;
    }
    exchange_poll(exchange);
}

static int continue_exchange(WebServer *server, struct lws *connection)
{
    Exchange *exchange = exchange_on(server, connection);
    int outcome = exchange ? exchange_send(exchange) : 0;
    if (outcome == 0) {
        if (exchange)
            exchange_poll(exchange);
        return 0;
    }
    bool last = outcome < 0 || exchange->unreadable;
    end_exchange(server, connection);
    return last || lws_http_transaction_completed(connection) ? -1 : 0;
}

static void forget_connection(WebServer *server, const struct lws *connection)
{
    size_t kept = 0;
    ARRAY_FOREACH (other, &server->connections)
        if (*other != connection)
            server->connections.items[kept++] = *other;
    server->connections.count = kept;
    end_exchange(server, connection);
}

/* So that clients who connect and say nothing, or read nothing, cannot keep a probe out. */
static void make_room(WebServer *server)
{
    if (server->connections.count < WEB_CONNECTION_LIMIT)
        return;
    ARRAY_FOREACH (connection, &server->connections) {
        const Exchange *exchange = exchange_on(server, *connection);
        if (!exchange || !exchange->threaded) {
            lws_set_timeout(*connection, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
            return;
        }
    }
}

/* libwebsockets drops the key it has when it is given a certificate that does not fit, so a pair is tried first. */
static void renew_certificate(WebServer *server)
{
    const WebOptions *options = &server->options;
    Error error;
    if (!*options->certificate_file || !certificate_changed(&server->certificate))
        return;
    if (certificate_check(&server->certificate, &error) < 0)
        log_warning("keeping the former certificate: %s", error.message);
    else
        lws_tls_cert_updated(server->context, options->certificate_file, options->key_file, NULL, 0, NULL, 0);
}

static void tune_socket(int descriptor)
{
    /* Headers and body are two writes, of which the second would wait for a delayed acknowledgement. */
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* Behind megabytes of the kernel's buffer, a slow reader would look like one that has stopped. */
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_LIMIT}, sizeof(int));
}

static void accept_connection(WebServer *server, struct lws *listener)
{
    make_room(server);
    renew_certificate(server);
    int descriptor = accept4(lws_get_socket_fd(listener), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0)
        return;
    bool proxied = proxy_socket_owns(descriptor);
    if (!proxied)
        tune_socket(descriptor);
    const lws_adoption_type type = LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | (proxied ? 0 : LWS_ADOPT_ALLOW_SSL);
    /* It closes the socket if it fails. */
    struct lws *connection = lws_adopt_descriptor_vhost(lws_get_vhost(listener), type,
                                                        (lws_sock_file_fd_type){.sockfd = descriptor}, NULL, NULL);
    if (connection)
        *ARRAY_PUSH(&server->connections) = connection;
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *data, size_t length)
{
    WebServer *server = connection ? lws_context_user(lws_get_context(connection)) : NULL;
    switch (server ? reason : LWS_CALLBACK_USER) {
    case LWS_CALLBACK_RAW_RX_FILE:
        accept_connection(server, connection);
        return 0;
    case LWS_CALLBACK_HTTP:
        begin_exchange(server, connection, data);
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        /* libwebsockets would accept an offer of h2c and then not answer. It has no way to decline and go on in
         * HTTP/1.1, but does so when it no longer knows the protocol's name. */
        *(char *)data = '\0';
        return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return continue_exchange(server, connection);
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED:
        reap_exchanges(server);
        ARRAY_FOREACH (exchange, &server->exchanges)
            if ((*exchange)->connection)
                exchange_poll(*exchange);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        forget_connection(server, connection);
        return 0;
    default:
        return lws_callback_http_dummy(connection, reason, user, data, length);
    }
}

static struct lws_vhost *create_host(WebServer *server, Error *error)
{
    static const struct lws_protocols protocols[] = {{.name = "http", .callback = on_event}, {0}};
    const WebOptions *options = &server->options;
    bool tls = *options->certificate_file;
    const struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | (tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = tls ? options->certificate_file : NULL,
        .ssl_private_key_filepath = tls ? options->key_file : NULL,
        .alpn = "http/1.1",
        .gid = -1,
        .uid = -1,
        .user = server,
        /* Its tables would otherwise be sized by the process's limit, which can be huge. */
        .fd_limit_per_thread = WEB_CONNECTION_LIMIT + 16,
        .max_http_header_data = WEB_HEADER_LIMIT,
    };
    lws_set_log_level(0, NULL);
    server->context = lws_create_context(&settings);
    struct lws_vhost *host = server->context ? lws_create_vhost(server->context, &settings) : NULL;
    if (!host && tls)
        error_fill(error, ERROR_INVALID, "OpenSSL refuses the certificate %s with the key %s",
                   options->certificate_file, options->key_file);
    else if (!host)
        error_fill(error, ERROR_FAILED, "libwebsockets could not start");
    return host;
}

/* A descriptor of -1 has failed already. */
static int adopt_listener(struct lws_vhost *host, int descriptor, const char *name, Error *error)
{
    if (descriptor < 0)
        return -1;
    const lws_sock_file_fd_type listener = {.filefd = descriptor};
    return lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC, listener, "http", NULL)
               ? 0
               : error_set(error, ERROR_FAILED, "libwebsockets could not listen on %s", name);
}

/* The sockets are ours, because libwebsockets does not say why it could not bind one. */
WebServer *web_server_new(const WebOptions *options, Error *error)
{
    AUTO(web_server_freep) WebServer *server = xcalloc(1, sizeof *server);
    server->options = *options;
    server->certificate = (Certificate){.file = options->certificate_file, .key_file = options->key_file};
    if (*options->certificate_file && certificate_check(&server->certificate, error) < 0)
        return NULL;
    struct lws_vhost *host = create_host(server, error);
    if (!host || adopt_listener(host, address_listen(&options->address, error), options->address.text, error) < 0)
        return NULL;
    const char *path = options->proxy_socket;
    if (*path && adopt_listener(host, proxy_socket_listen(path, error), path, error) < 0)
        return NULL;
    server->has_proxy_socket = *path;
    return TAKE(server);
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
        wake(server);
        pthread_join(server->thread, NULL);
    }
    ARRAY_FOREACH (exchange, &server->exchanges) {
        web_reply_abandon((*exchange)->reply);
        exchange_free(*exchange);
    }
    array_done(&server->exchanges);
    if (server->has_proxy_socket)
        unlink(server->options.proxy_socket);
    if (server->context)
        lws_context_destroy(server->context);
    array_done(&server->connections);
    free(server);
}
