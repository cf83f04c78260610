/* Blocking HTTP/1.1 requests on libcurl. Only http and https are spoken, and redirects are not followed.
 * A request gives up at once, with ERROR_CANCELLED, when a stop is requested (base/thread.h). */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { HTTP_BODY_LIMIT = 16 * 1024 * 1024 };

/* Certificates and keys are PEM text. Absent is NULL or "". */
typedef struct {
    const char *ca; /* trusted instead of the system's authorities */
    const char *certificate, *key;
    const char *server_name; /* verified and sent as SNI instead of the URL's host */
    bool insecure;
} HttpTls;

typedef struct {
    const char *method; /* default: GET */
    const char *url;
    Strings headers;  /* "Name: value" */
    const char *body; /* text; NULL for none */
    HttpTls tls;
    const char *proxy; /* default: as the environment says */
    int64_t timeout;   /* seconds for the whole exchange; required */
    bool despite_stop; /* for the last words of a process that is stopping */
    bool bulky;        /* the reply may be many megabytes, and is worth a larger buffer */

    /* If set, gets the body of a 2xx reply as it arrives, and may end the request with -1. */
    int (*on_data)(void *context, const char *bytes, size_t length, Error *error);
    void *context;
} HttpRequest;

typedef struct {
    int status;
    int retry_after; /* seconds; 0 if not given */
    Buffer body;     /* whatever did not go to on_data, up to HTTP_BODY_LIMIT */
} HttpResponse;

/* Keeps connections open between requests, as long as their TLS settings are the same. For one thread at a time. */
typedef struct HttpClient HttpClient;

HttpClient *http_client_new(void);
void http_client_free(HttpClient *client);
void http_client_freep(HttpClient **client);

/* Succeeds when a whole reply has arrived, whatever its status.
 * Errors do not repeat the URL, which may hold secrets. */
int http_send(HttpClient *client, const HttpRequest *request, HttpResponse *response, Error *error);
void http_response_done(HttpResponse *response);
/* Fills `error` for a reply that is not 2xx: the kind that its status means, and `message`. Returns -1. */
int http_status_error(const HttpResponse *response, const char *message, Error *error);

/* Fails unless the name and value can be sent as one header. The message never holds the value. */
int http_check_header(const char *name, const char *value, Error *error);
