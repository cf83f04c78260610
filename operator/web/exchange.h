/* One request and its reply on one libwebsockets connection. All of it runs on the server's thread. */
#pragma once

#include <libwebsockets.h>

#include "web/reply.h"

typedef struct {
    struct lws *connection; /* NULL once the reply is sent or the client has gone */
    WebReply *reply;
    bool head, headers_sent, chunked;
    bool threaded; /* `worker` makes the reply */
    pthread_t worker;
} Exchange;

/* Copies the request into the reply. False if its method is neither GET nor HEAD. */
bool exchange_read_request(Exchange *exchange, const char *path);
/* Asks to write if there is something to, and gives a client that takes nothing only so long. */
void exchange_poll(Exchange *exchange);
/* Sends the next piece. Returns 1 when all is sent, 0 if there is more, or -1 to close the connection. */
int exchange_send(Exchange *exchange);
