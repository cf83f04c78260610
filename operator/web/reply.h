/* The answer to one request, on its way from whoever makes it to the server's thread.
 *
 * Nothing is sent until the reply is finished or a good deal of it is written, so until then it can be begun again,
 * as an error for example. After that it is a stream, which an error can only cut off. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/pairs.h"
#include "base/thread.h"

enum { REPLY_BUFFER = 256 * 1024 };

typedef struct {
    const char *path;
    Pairs query;               /* decoded, in the order given */
    const char *authorization; /* the header, or "" */
    /* X-Forwarded-User and X-Forwarded-Groups, if they came on the proxy's socket; else "". */
    const char *forwarded_user, *forwarded_groups;
} WebRequest;

/* Fills an error whose status and message are what the client is to be answered with. Returns -1. */
int web_refuse(int status, const char *message, Error *error);

typedef struct WebReply {
    Arena arena; /* of the request and the headers */
    WebRequest request;
    void (*notify)(void *context); /* there is something to send; called on the maker's thread */
    void *context;
    Waker room;

    pthread_mutex_t mutex; /* for the rest */
    int status;
    Pairs headers;
    Buffer pending;
    bool committed; /* the status and headers are final */
    bool finished, cut_off;
    bool abandoned; /* the client has gone */
} WebReply;

WebReply *web_reply_new(void (*notify)(void *context), void *context);
void web_reply_free(WebReply *reply);

/* For the maker. */
void web_reply_begin(WebReply *reply, int status, const char *content_type);
void web_reply_header(WebReply *reply, const char *name, const char *format, ...) PRINTF(3, 4);
/* Appends without waiting. */
void web_reply_add(WebReply *reply, const char *bytes, size_t length);
/* Appends, and waits while the client is behind: a Sink's write. Fails once the client has gone. */
int web_reply_stream(void *pointer, const char *bytes, size_t length, Error *error);
bool web_reply_abandoned(WebReply *reply);
/* Answers {"error": MESSAGE} instead of what was written, or cuts the stream off. */
void web_reply_fail(WebReply *reply, int status, const char *message);
void web_reply_finish(WebReply *reply);

/* For the server. */
typedef enum { REPLY_WAITING, REPLY_FLOWING, REPLY_FINISHED, REPLY_CUT_OFF } ReplyState;

/* Once it is not REPLY_WAITING, the status and headers may be read. `left` is how much there is to take. */
ReplyState web_reply_state(WebReply *reply, size_t *left);
void web_reply_take(WebReply *reply, void *bytes, size_t length);
void web_reply_abandon(WebReply *reply);
