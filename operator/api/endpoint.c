/* A cluster's Prometheus, to and from JSON. */
#include "api/private.h"
#include "base/text.h"
#include "http/http.h"
#include "http/url.h"
#include "prom/matchers.h"

/* Limits of crds/costmodels.yaml. */
enum { URL_LENGTH = 2048, PARAMETER_LENGTH = 4096 };

static const char *decode_url(Field field)
{
    Error error;
    const char *url = field_name(field, URL_LENGTH, "");
    if (!field.json)
        return url;
    if (!text_after(url, "http://") && !text_after(url, "https://"))
        field_refuse(field, "must start with http:// or https://");
    else if (url_check(url, &error) < 0)
        field_refuse(field, "%s", error.message);
    else if (url_has_credentials(url))
        field_refuse(field, "must not hold credentials; put them in a Secret and name it in secretRef");
    return url;
}

static const char *decode_selector(Field field, size_t longest)
{
    Error error;
    const char *selector = matchers_normalise(field_text(field, longest), field.arena, &error);
    if (!selector)
        field_refuse(field, "%s", error.message);
    return text_or(selector, "");
}

Endpoint field_endpoint(Field field, size_t longest_selector)
{
    static const char *const reserved[] = {"query", "start", "end", "step", "time"};
    field = field_object(field, NAMES("url", "secretRef", "headers", "queryParams", "selector"));
    Endpoint endpoint = {.url = decode_url(field_required(field, "url"))};
    Field secret = field_object(field_optional(field, "secretRef"), NAMES("name"));
    endpoint.secret = field_object_name(field_required(secret, "name"), OBJECT_NAME_LENGTH);

    Error error;
    Field headers = field_optional(field, "headers");
    endpoint.headers = field_pairs(headers, MAP_LIMIT, PARAMETER_LENGTH);
    ARRAY_FOREACH (header, &endpoint.headers)
        if (http_check_header(header->name, header->value, &error) < 0)
            field_refuse(field_optional(headers, header->name), "%s", error.message);

    Field parameters = field_optional(field, "queryParams");
    endpoint.query_params = field_pairs(parameters, MAP_LIMIT, PARAMETER_LENGTH);
    ARRAY_FOREACH (parameter, &endpoint.query_params)
        if (text_index(parameter->name, reserved, COUNT_OF(reserved)) >= 0)
            field_refuse(field_optional(parameters, parameter->name), "is set by the operator for each query");

    endpoint.selector = decode_selector(field_optional(field, "selector"), longest_selector);
    return endpoint;
}

cJSON *endpoint_encode(const Endpoint *endpoint)
{
    cJSON *json = cJSON_CreateObject();
    if (!text_empty(endpoint->url))
        json_set_string(json, "url", endpoint->url);
    if (!text_empty(endpoint->secret))
        json_set_string(json, "secretRef.name", endpoint->secret);
    if (endpoint->headers.count)
        json_set(json, "headers", json_from_pairs(&endpoint->headers));
    if (endpoint->query_params.count)
        json_set(json, "queryParams", json_from_pairs(&endpoint->query_params));
    if (!text_empty(endpoint->selector))
        json_set_string(json, "selector", endpoint->selector);
    return json;
}

int endpoint_decode(const cJSON *json, Arena *arena, Endpoint *endpoint, Error *error)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem problem = {0};
    Field field = {.path = "prometheus", .problem = &problem, .arena = arena, .scratch = &scratch};
    field.json = cJSON_IsObject(json) && !json_first(json) ? NULL : json; /* {} is the operator's own */
    /* A selector is stored in its normal form, which may be longer than it was given. */
    Endpoint decoded = field_endpoint(field, SIZE_MAX);
    if (problem.message)
        return error_set(error, ERROR_INVALID, "%s", problem.message);
    *endpoint = decoded;
    return 0;
}
