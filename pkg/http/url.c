#include "http/url.h"

#include <curl/curl.h>

#include "base/text.h"

static void parsed_freep(CURLU **parsed)
{
    curl_url_cleanup(*parsed);
}

static bool add_part(CURLU *parsed, CURLUPart part, Buffer *out)
{
    char *text = NULL;
    if (curl_url_get(parsed, part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0) != CURLUE_OK)
        return false;
    buffer_add(out, text);
    curl_free(text);
    return true;
}

static CURLU *parse(const char *url, Error *error)
{
    AUTO(parsed_freep) CURLU *parsed = curl_url();
    AUTO(buffer_done) Buffer scheme = {0};
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url, 0);
    if (code == CURLUE_OK && add_part(parsed, CURLUPART_SCHEME, &scheme) &&
        (text_equal(scheme.data, "http") || text_equal(scheme.data, "https")))
        return TAKE(parsed);
    error_fill(error, ERROR_INVALID, "not an http:// or https:// URL%s%s", code ? ": " : "",
               code ? curl_url_strerror(code) : "");
    return NULL;
}

int url_check(const char *url, Error *error)
{
    AUTO(parsed_freep) CURLU *parsed = parse(url, error);
    return parsed ? 0 : -1;
}

bool url_has_credentials(const char *url)
{
    AUTO(parsed_freep) CURLU *parsed = parse(url, &(Error){0});
    AUTO(buffer_done) Buffer part = {0};
    return parsed && (add_part(parsed, CURLUPART_USER, &part) || add_part(parsed, CURLUPART_PASSWORD, &part));
}

void url_describe(const char *url, Buffer *out)
{
    static const CURLUPart hidden[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT};
    AUTO(parsed_freep) CURLU *parsed = parse(url, &(Error){0});
    for (size_t i = 0; parsed && i < COUNT_OF(hidden); i++)
        curl_url_set(parsed, hidden[i], NULL, 0);
    if (!parsed || !add_part(parsed, CURLUPART_URL, out))
        buffer_add(out, "(a malformed URL)");
    if (text_ends_with(out->data, "/"))
        buffer_truncate(out, out->length - 1);
}

int url_extend(const char *url, const char *path, Buffer *out, Error *error)
{
    AUTO(parsed_freep) CURLU *parsed = parse(url, error);
    AUTO(buffer_done) Buffer whole = {0};
    if (!parsed)
        return -1;
    add_part(parsed, CURLUPART_PATH, &whole);
    while (text_ends_with(whole.data, "/"))
        buffer_truncate(&whole, whole.length - 1);
    buffer_add(&whole, path);
    if (curl_url_set(parsed, CURLUPART_PATH, whole.data, 0) != CURLUE_OK || !add_part(parsed, CURLUPART_URL, out))
        return error_set(error, ERROR_INVALID, "the URL cannot take the path %s", path);
    return 0;
}

int url_reroute(const char *url, const char *host, Buffer *out, Buffer *route, Error *error)
{
    AUTO(parsed_freep) CURLU *parsed = parse(url, error);
    if (!parsed)
        return -1;
    buffer_add(route, "::");
    add_part(parsed, CURLUPART_HOST, route);
    buffer_add_char(route, ':');
    add_part(parsed, CURLUPART_PORT, route);
    if (curl_url_set(parsed, CURLUPART_HOST, host, 0) != CURLUE_OK || !add_part(parsed, CURLUPART_URL, out))
        return error_set(error, ERROR_INVALID, "\"%s\" is not a host name", host);
    return 0;
}
