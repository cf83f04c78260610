#include "web/reply.h"

#include <string.h>

#include "json/json.h"

int web_refuse(int status, const char *message, Error *error)
{
    error_fill(error, ERROR_DENIED, "%s", message);
    error->http_status = status;
    return -1;
}

WebReply *web_reply_new(void (*notify)(void *context), void *context)
{
    WebReply *reply = xcalloc(1, sizeof *reply);
    *reply = (WebReply){.notify = notify, .context = context, .room = waker_new(), .mutex = PTHREAD_MUTEX_INITIALIZER};
    return reply;
}

void web_reply_free(WebReply *reply)
{
    array_done(&reply->request.query);
    array_done(&reply->headers);
    buffer_done(&reply->pending);
    arena_done(&reply->arena);
    waker_done(&reply->room);
    free(reply);
}

void web_reply_begin(WebReply *reply, int status, const char *content_type)
{
    LOCKED(&reply->mutex);
    reply->cut_off = reply->committed;
    if (reply->committed)
        return;
    reply->status = status;
    reply->headers.count = 0;
    *ARRAY_PUSH(&reply->headers) = (Pair){"content-type", content_type};
    *ARRAY_PUSH(&reply->headers) = (Pair){"x-content-type-options", "nosniff"};
    *ARRAY_PUSH(&reply->headers) = (Pair){"cache-control", "no-store"};
    buffer_truncate(&reply->pending, 0);
}

void web_reply_header(WebReply *reply, const char *name, const char *format, ...)
{
    AUTO(buffer_done) Buffer value = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&value, format, arguments);
    va_end(arguments);
    LOCKED(&reply->mutex);
    if (!reply->committed)
        *ARRAY_PUSH(&reply->headers) = (Pair){name, arena_strdup(&reply->arena, value.data)};
}

void web_reply_add(WebReply *reply, const char *bytes, size_t length)
{
    LOCKED(&reply->mutex);
    buffer_append(&reply->pending, bytes, length);
}

bool web_reply_abandoned(WebReply *reply)
{
    LOCKED(&reply->mutex);
    return reply->abandoned;
}

static bool commit_if_full(WebReply *reply)
{
    LOCKED(&reply->mutex);
    reply->committed |= reply->pending.length >= REPLY_BUFFER;
    return reply->pending.length >= REPLY_BUFFER;
}

int web_reply_stream(void *pointer, const char *bytes, size_t length, Error *error)
{
    WebReply *reply = pointer;
    web_reply_add(reply, bytes, length);
    while (!web_reply_abandoned(reply)) {
        if (!commit_if_full(reply))
            return 0;
        reply->notify(reply->context);
        waker_wait(&reply->room, -1);
    }
    return error_set(error, ERROR_CANCELLED, "the client has gone");
}

void web_reply_fail(WebReply *reply, int status, const char *message)
{
    AUTO(buffer_done) Buffer body = {0};
    buffer_add(&body, "{\"error\": ");
    json_print_string(message, &body);
    buffer_add(&body, "}\n");
    web_reply_begin(reply, status, "application/json");
    web_reply_add(reply, body.data, body.length);
}

static void mark_finished(WebReply *reply)
{
    LOCKED(&reply->mutex);
    reply->committed = reply->finished = true;
}

void web_reply_finish(WebReply *reply)
{
    mark_finished(reply);
    reply->notify(reply->context);
}

ReplyState web_reply_state(WebReply *reply, size_t *left)
{
    LOCKED(&reply->mutex);
    *left = reply->pending.length;
    if (reply->cut_off)
        return REPLY_CUT_OFF;
    return reply->finished ? REPLY_FINISHED : reply->committed ? REPLY_FLOWING : REPLY_WAITING;
}

void web_reply_take(WebReply *reply, void *bytes, size_t length)
{
    LOCKED(&reply->mutex);
    memcpy(bytes, buffer_text(&reply->pending), length);
    buffer_consume(&reply->pending, length);
    if (reply->pending.length < REPLY_BUFFER / 2)
        waker_wake(&reply->room);
}

void web_reply_abandon(WebReply *reply)
{
    LOCKED(&reply->mutex);
    reply->abandoned = true;
    waker_wake(&reply->room);
}
