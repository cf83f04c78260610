/* URLs, parsed by libcurl. Errors never repeat a URL, which may hold a password. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Fails unless `url` is a well-formed http or https URL. */
int url_check(const char *url, Error *error);
bool url_has_credentials(const char *url);
/* Appends the URL without its user, password and query: the form for logs and statuses. */
void url_describe(const char *url, Buffer *out);
/* Appends the URL with `path` added to the path that it has. Its query is kept. */
int url_extend(const char *url, const char *path, Buffer *out, Error *error);
/* Appends the URL with another host, and the CURLOPT_CONNECT_TO route that still leads to the original one. */
int url_reroute(const char *url, const char *host, Buffer *out, Buffer *route, Error *error);
