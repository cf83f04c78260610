/* One request and its reply on one libwebsockets connection. All of it runs on the server's thread. */
#pragma once

#include <libwebsockets.h>

#include "web/reply.h"

typedef struct {
    struct lws *connection; /* NULL once the reply is sent or the client has gone */
    WebReply *reply;
    bool head, headers_sent, chunked;
    bool unreadable;      /* what follows on the connection cannot be trusted to be a request */
    bool awaiting_client; /* there is something to send, and the client's time is running */
    bool threaded;        /* `worker` makes the reply */
    pthread_t worker;
} Exchange;

/* Copies the request into the reply. If it cannot be served, the error's http_status is the one to answer with. */
int exchange_read_request(Exchange *exchange, const char *path, Error *error);
/* Asks to write if there is something to, and gives a client that takes nothing only so long. */
void exchange_poll(Exchange *exchange);
/* Sends the next piece. Returns 1 when all is sent, 0 if there is more, or -1 to close the connection. */
int exchange_send(Exchange *exchange);
