#include "init/remote.h"

#include <string.h>

#include "base/text.h"
#include "billing/meter/source.h"
#include "health/probes/finding.h"
#include "http/url.h"

#define SECRET_NAME "prometheus"

/* Headers and parameters that pick a tenant or a kind of answer. */
static const char *const HARMLESS[] = {
    "X-Scope-OrgID", "THANOS-TENANT",    "extra_label",     "extra_filters[]", "namespace", "max_source_resolution",
    "dedup",         "partial_response", "replicaLabels[]", "nocache",         "timeout"};

static Pairs harmless_of(const Pairs *pairs, Arena *arena, Strings *withheld)
{
    AUTO(array_done) Pairs kept = {0};
    ARRAY_FOREACH (pair, pairs) {
        bool harmless = false;
        for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
            harmless |= strcasecmp(pair->name, HARMLESS[i]) == 0;
        if (harmless && !pairs_get(&kept, pair->name))
            *ARRAY_PUSH(&kept) = *pair;
        else
            *ARRAY_PUSH(withheld) = pair->name;
    }
    return pairs_copy(&kept, arena);
}

static const char *secret_keys(const PrometheusSettings *own, Arena *arena)
{
    bool basic = *own->username || url_has_credentials(own->url);
    const struct {
        bool needed;
        const char *key;
    } keys[] = {{*own->token_file, "token"},
                {basic, "username"},
                {basic, "password"},
                {*own->ca_file || own->insecure, "ca.crt"},
                {*own->certificate_file, "tls.crt"},
                {*own->key_file, "tls.key"}};
    AUTO(buffer_done) Buffer flags = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].needed)
            buffer_printf(&flags, " --from-file=%s", keys[i].key);
    return arena_strdup(arena, buffer_text(&flags));
}

Endpoint remote_endpoint(const Settings *settings, Arena *arena, Strings *warnings)
{
    const PrometheusSettings *own = &settings->prometheus;
    AUTO(buffer_done) Buffer url = {0};
    url_describe(own->url, &url);
    AUTO(array_done) Strings withheld = {0};
    Endpoint endpoint = {.url = arena_strdup(arena, url.data)};
    endpoint.headers = harmless_of(&own->headers, arena, &withheld);
    endpoint.query_params = harmless_of(&own->query_params, arena, &withheld);
    if (strchr(own->url, '?'))
        *ARRAY_PUSH(&withheld) = "the URL's query";
    if (withheld.count)
        *ARRAY_PUSH(warnings) = arena_printf(arena,
                                             "These may be credentials, and are not in the clusters' headers and "
                                             "queryParams: %s. Add those that Prometheus needs.",
                                             names_join(&withheld, "", arena));

    const char *keys = secret_keys(own, arena);
    if (!*keys)
        return endpoint;
    endpoint.secret = SECRET_NAME;
    *ARRAY_PUSH(warnings) = arena_printf(
        arena,
        "The clusters need their credentials in a Secret: `kubectl -n %s create secret generic " SECRET_NAME
        "%s`, then `kubectl -n %s annotate secret " SECRET_NAME " " SECRET_URL_ANNOTATION "=%s`",
        settings->namespace, keys, settings->namespace, endpoint.url);
    return endpoint;
}
