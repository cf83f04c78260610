/* An HTTP and HTTPS server on libwebsockets, with a thread of its own. It answers GET and HEAD. */
#pragma once

#include "web/address.h"
#include "web/reply.h"

enum {
    WEB_HEADER_LIMIT = 32 * 1024, /* of a request, with its URL; OIDC tokens are long */
    WEB_CONNECTION_LIMIT = 200,   /* past it, the oldest idle connection is closed */
    WEB_WORKER_LIMIT = 32,        /* slow replies being made at once; past it, 429 */
};

/* Makes the reply, which is finished when it returns. */
typedef void WebHandler(void *context, const WebRequest *request, WebReply *reply);

typedef struct {
    Address address;
    const char *certificate_file, *key_file; /* for HTTPS, else ""; they are read again when they change */
    /* A request whose path starts with `slow_prefix` is handled on a thread of its own, and may block and stream.
     * Any other is handled on the server's, and must do neither. */
    WebHandler *handler;
    const char *slow_prefix;
    void *context;
    const char *proxy_socket; /* a path at which to serve too, always without TLS; else "" */
} WebOptions;

typedef struct WebServer WebServer;

/* Takes the port and the socket; nothing is answered before web_server_start(). */
WebServer *web_server_new(const WebOptions *options, Error *error);
void web_server_start(WebServer *server);
/* After stop_request(), if it was started. */
void web_server_freep(WebServer **pointer);
