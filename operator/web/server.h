/* An HTTP server on libwebsockets, with a thread of its own. It answers GET and HEAD. */
#pragma once

#include "base/buffer.h"
#include "web/address.h"

typedef struct {
    const char *path;
} WebRequest;

typedef struct {
    int status;
    const char *content_type; /* default: plain text */
    Buffer body;
} WebResponse;

/* Runs on the server's thread, so it must not block. */
typedef void WebHandler(void *context, const WebRequest *request, WebResponse *response);

typedef struct WebServer WebServer;

/* Takes the port; nothing is answered before web_server_start(). */
WebServer *web_server_new(const Address *address, WebHandler *handler, void *context, Error *error);
void web_server_start(WebServer *server);
/* After stop_request(), if it was started. */
void web_server_freep(WebServer **server);
