#include "prom/refusal.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define TOO_MANY_SAMPLES "would load too many samples into memory"
#define TIMED_OUT "query timed out in"

/* Each has a space or a hyphen, so no metric or label name can hold it, unless that name is in quotes. */
static const char *const TOO_LARGE[] = {
    /* Prometheus, and the engine that Thanos and Mimir take from it */
    TOO_MANY_SAMPLES,
    "exceeded maximum resolution of",
    "exceeded sample limit (",
    TIMED_OUT,
    /* Go and gRPC, between the parts of a distributed store */
    "context deadline exceeded",
    "message larger than max (",
    /* Thanos */
    "exceeded series limit",
    "exceeded chunks limit",
    "exceeded bytes limit",
    "violated (got ",
    /* Mimir */
    "(err-mimir-max-chunks-per-query)",
    "(err-mimir-max-chunks-bytes-per-query)",
    "(err-mimir-max-series-per-query)",
    "(err-mimir-max-estimated-chunks-per-query)",
    "(err-mimir-max-estimated-memory-consumption-per-query)",
    "(err-mimir-max-query-length)",
    "(err-mimir-max-total-query-length)",
    /* Cortex, and Mimir before its errors had identifiers */
    "the query hit the max number of",
    "the query hit the aggregated",
    "the query time range exceeds the limit",
    /* VictoriaMetrics */
    "cannot select more than -search.",
    "samples per series; either increase",
    "contains more than -search.maxResponseSeries",
    "the number of matching timeseries exceeds",
    "too many points for the given ",
    "not enough memory for processing",
    "timeout exceeded before",
    "timeout exceeded during",
    "timeout exceeded while",
};

static bool opens_quote(const char *message, const char *at)
{
    bool is_apostrophe = at > message && isalnum((unsigned char)at[-1]);
    return *at == '"' || *at == '`' || (*at == '\'' && !is_apostrophe);
}

/* A quote that is never closed takes the rest of the text. Between backticks nothing is escaped, and Mimir puts whole
 * selectors in single quotes, with their values in double ones. */
static const char *after_quote(const char *at)
{
    char quote = *at++;
    bool in_value = false;
    for (; *at && (*at != quote || in_value); at++) {
        if (*at == '\\' && quote != '`' && at[1])
            at++;
        else if (*at == '"' && quote == '\'')
            in_value = !in_value;
    }
    return *at ? at + 1 : at;
}

static bool starts_with_phrase(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(TOO_LARGE); i++)
        if (strncasecmp(at, TOO_LARGE[i], strlen(TOO_LARGE[i])) == 0)
            return true;
    return false;
}

bool prom_refusal_is_too_large(int status, const char *type, const char *message)
{
    /* Halving would only ask more often. */
    if (status == 429)
        return false;
    if (status == 504 || text_equal(type, "timeout"))
        return true;
    for (const char *at = message; *at; at = opens_quote(message, at) ? after_quote(at) : at + 1)
        if (starts_with_phrase(at))
            return true;
    return false;
}

const char *prom_refusal_advice(int status, const char *message)
{
    if (strstr(message, TOO_MANY_SAMPLES))
        return "raise Prometheus's --query.max-samples, which is below the series and samples that one step reads";
    if (status == 504 || strstr(message, TIMED_OUT))
        return "raise --prometheus-timeout, and the timeouts of the server and of any proxy before it";
    return "raise that limit of the server";
}
