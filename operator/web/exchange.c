#include "web/exchange.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "web/proxy_socket.h"

enum { PIECE = 16 * 1024, CHUNK_FRAMING = 32, HEADER_ROOM = 32 * 1024 };
/* Seconds that a client may take nothing, and that a maker may give nothing. */
enum { CLIENT_PATIENCE = 30, MAKER_PATIENCE = 600 };

/* `name` is in lower case, with its colon. Of several, libwebsockets gives the first. */
static const char *custom_header(struct lws *connection, const char *name, Arena *arena)
{
    int length = lws_hdr_custom_length(connection, name, (int)strlen(name));
    if (length <= 0)
        return "";
    char *value = arena_alloc(arena, (size_t)length + 1, 1);
    return lws_hdr_custom_copy(connection, value, length + 1, name, (int)strlen(name)) < 0 ? "" : value;
}

int exchange_read_request(Exchange *exchange, const char *path, Error *error)
{
    struct lws *connection = exchange->connection;
    Arena *arena = &exchange->reply->arena;
    WebRequest *request = &exchange->reply->request;
    int length = lws_hdr_total_length(connection, WSI_TOKEN_HTTP_AUTHORIZATION);
    char *authorization = arena_alloc(arena, (size_t)length + 2, 1);
    lws_hdr_copy(connection, authorization, length + 2, WSI_TOKEN_HTTP_AUTHORIZATION);
    *request = (WebRequest){.path = arena_strdup(arena, path), .authorization = authorization};
    bool proxied = proxy_socket_owns(lws_get_socket_fd(connection));
    request->forwarded_user = proxied ? custom_header(connection, "x-forwarded-user:", arena) : "";
    request->forwarded_groups = proxied ? custom_header(connection, "x-forwarded-groups:", arena) : "";

    length = lws_hdr_total_length(connection, WSI_TOKEN_HTTP_URI_ARGS);
    AUTO(freep) char *field = xcalloc((size_t)length + 2, 1);
    for (int i = 0; lws_hdr_copy_fragment(connection, field, length + 2, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++) {
        size_t name = strcspn(field, "=");
        /* libwebsockets gives "/" for the nothing that follows a last ? or &. */
        if (name && !text_equal(field, "/"))
            *ARRAY_PUSH(&request->query) =
                (Pair){arena_strndup(arena, field, name), arena_strdup(arena, field + name + (field[name] == '='))};
    }
    exchange->head = lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI) > 0;
    if (!exchange->head && !lws_hdr_total_length(connection, WSI_TOKEN_GET_URI))
        return web_refuse(405, "only GET and HEAD are served", error);
    /* libwebsockets ends the request line at %0A or %0D, and silently drops the rest: filters, and the version. */
    if (!lws_hdr_total_length(connection, WSI_TOKEN_HTTP))
        return web_refuse(400, "a URL cannot hold a line break, even an encoded one", error);
    return 0;
}

void exchange_poll(Exchange *exchange)
{
    size_t left;
    ReplyState state = web_reply_state(exchange->reply, &left);
    bool sendable = state > REPLY_FLOWING || (state == REPLY_FLOWING && left);
    if (!exchange->awaiting_client)
        lws_set_timeout(exchange->connection, PENDING_TIMEOUT_HTTP_CONTENT,
                        sendable ? CLIENT_PATIENCE : MAKER_PATIENCE);
    exchange->awaiting_client = sendable;
    if (sendable)
        lws_callback_on_writable(exchange->connection);
}

static int add_header(struct lws *connection, const char *name, const char *value, unsigned char **at,
                      unsigned char *end)
{
    AUTO(buffer_done) Buffer label = {0};
    buffer_printf(&label, "%s:", name);
    return lws_add_http_header_by_name(connection, (const unsigned char *)label.data, (const unsigned char *)value,
                                       (int)strlen(value), at, end);
}

static int send_headers(Exchange *exchange, bool whole, size_t length)
{
    struct lws *connection = exchange->connection;
    const WebReply *reply = exchange->reply;
    AUTO(freep) unsigned char *space = xcalloc(LWS_PRE + HEADER_ROOM, 1);
    unsigned char *start = space + LWS_PRE, *at = start, *end = start + HEADER_ROOM - 1;
    /* Chunks let the client tell a cut-off stream from a whole one. */
    exchange->chunked = !whole;
    exchange->headers_sent = true;
    int failed = lws_add_http_header_status(connection, (unsigned)reply->status, &at, end);
    ARRAY_FOREACH (header, &reply->headers)
        failed |= add_header(connection, header->name, header->value, &at, end);
    if (whole)
        failed |= lws_add_http_header_content_length(connection, length, &at, end);
    else
        failed |= add_header(connection, "transfer-encoding", "chunked", &at, end);
    return failed || lws_finalize_write_http_header(connection, start, &at, end) ? -1 : 0;
}

static int send_piece(Exchange *exchange, size_t length, bool last)
{
    char space[LWS_PRE + PIECE + CHUNK_FRAMING], *start = space + LWS_PRE, *at = start;
    if (exchange->chunked && length)
        at += sprintf(at, "%zx\r\n", length);
    web_reply_take(exchange->reply, at, length);
    at += length;
    if (exchange->chunked)
        at += sprintf(at, "%s%s", length ? "\r\n" : "", last ? "0\r\n\r\n" : "");
    return lws_write(exchange->connection, (unsigned char *)start, (size_t)(at - start),
                     last ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP) < 0
               ? -1
               : last;
}

int exchange_send(Exchange *exchange)
{
    size_t left;
    ReplyState state = web_reply_state(exchange->reply, &left);
    if (state == REPLY_WAITING || state == REPLY_CUT_OFF)
        return state == REPLY_WAITING ? 0 : -1;

    exchange->awaiting_client = false;
    if (!exchange->headers_sent)
        return send_headers(exchange, state == REPLY_FINISHED, left) < 0 ? -1 : exchange->head;
    size_t length = left < PIECE ? left : PIECE;
    bool last = state == REPLY_FINISHED && length == left;
    return length || last ? send_piece(exchange, length, last) : 0;
}
