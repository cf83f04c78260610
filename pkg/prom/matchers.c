#include "prom/matchers.h"

#include <string.h>

#include "base/text.h"
#include "prom/promql.h"
#include "prom/token.h"

/* Returns what follows the matcher that comes after `at`, or NULL if there is none. */
static const char *scan_one(const char *at, Arena *arena, Matcher *matcher)
{
    Token label = token_scan(at), comparison = token_scan(label.end);
    size_t length = strspn(comparison.start, "=!~");
    Token value = length ? token_scan(comparison.start + length) : label;
    bool quoted = label.kind == TOKEN_STRING;
    if (value.kind != TOKEN_STRING || (!quoted && label.kind != TOKEN_WORD))
        return NULL;
    *matcher = (Matcher){.text = arena_strndup(arena, label.start, (size_t)(value.end - label.start)),
                         .label = length ? token_unquoted(label, arena) : "__name__",
                         .comparison = length ? arena_strndup(arena, comparison.start, length) : "=",
                         .value = token_unquoted(value, arena),
                         .literal = token_text(value, arena)};
    matcher->quoted_label = length && quoted ? token_text(label, arena) : arena_printf(arena, "\"%s\"", matcher->label);
    return text_index(matcher->comparison, (const char *[]){"=", "!=", "=~", "!~"}, 4) < 0 ? NULL : value.end;
}

const char *matchers_scan(const char *at, Arena *arena, Matchers *matchers)
{
    Matcher matcher;
    for (const char *end; (end = scan_one(at, arena, &matcher));) {
        *ARRAY_PUSH(matchers) = matcher;
        Token comma = token_scan(end);
        if (!token_is_symbol(comma, ","))
            return end;
        at = comma.end;
    }
    return at;
}

const char *matcher_spelling(const Matcher *matcher)
{
    return strchr("\"'`", *matcher->text) ? matcher->quoted_label : matcher->label;
}

bool matcher_names_values(const Matcher *matcher)
{
    return *matcher->comparison == '=' && *matcher->value;
}

const char *matchers_normalise(const char *text, Arena *arena, Error *error)
{
    AUTO(array_done) Matchers matchers = {0};
    bool braced = token_is_symbol(token_scan(text), "{");
    Token rest = token_scan(matchers_scan(braced ? token_scan(text).end : text, arena, &matchers));
    bool closed = token_is_symbol(rest, "}");
    rest = braced && closed ? token_scan(rest.end) : rest;
    if (rest.kind != TOKEN_END || braced != closed) {
        error_fill(
            error, ERROR_INVALID,
            "expected label matchers such as cluster=\"east\", with straight quotes and commas between them, %s%.60s",
            rest.kind == TOKEN_END ? "and a closing brace" : "but found: ", rest.start);
        return NULL;
    }
    AUTO(buffer_done) Buffer joined = {0};
    ARRAY_FOREACH (matcher, &matchers) {
        if (text_equal(matcher->label, "__name__")) {
            error_fill(error, ERROR_INVALID, "%.60s names a metric; give only labels, such as cluster=\"east\"",
                       matcher->text);
            return NULL;
        }
        buffer_separate(&joined, ", ");
        buffer_printf(&joined, "%s%s%s", matcher_spelling(matcher), matcher->comparison, matcher->literal);
    }
    return arena_strdup(arena, buffer_text(&joined));
}

typedef struct {
    const char *query, *matchers;
    const char *copied; /* the query up to here is in `out` */
    Buffer *out;
} Restriction;

static void copy_to(Restriction *restriction, const char *end)
{
    buffer_append(restriction->out, restriction->copied, (size_t)(end - restriction->copied));
    restriction->copied = end;
}

/* Every brace opens a selector. MetricsQL also begins an alternative within one with `or`. */
static void restrict_braces(Restriction *restriction, const char *end)
{
    bool within = false;
    Token previous = {0};
    for (Token token = token_scan(restriction->copied); token.start < end;
         previous = token, token = token_scan(token.end)) {
        within = token_is_symbol(token, "{") || (within && !token_is_symbol(token, "}"));
        if (token_is_symbol(token, "{") || (within && previous.kind == TOKEN_STRING && token_is_word(token, "or"))) {
            copy_to(restriction, token.end);
            buffer_printf(restriction->out, "%s%s%s", token.kind == TOKEN_WORD ? " " : "", restriction->matchers,
                          token_is_symbol(token_scan(token.end), "}") ? "" : ", ");
        }
    }
    copy_to(restriction, end);
}

static int restrict_name(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    Restriction *restriction = context;
    const char *end = restriction->query + metric->start + strlen(metric->name);
    restrict_braces(restriction, end);
    if (!token_is_symbol(token_scan(end), "{"))
        buffer_printf(restriction->out, "{%s}", restriction->matchers);
    return 0;
}

void promql_restrict(const char *query, const char *matchers, Buffer *out)
{
    if (text_empty(matchers)) {
        buffer_add(out, query);
        return;
    }
    Restriction restriction = {query, matchers, query, out};
    promql_metrics(query, restrict_name, &restriction, NULL);
    restrict_braces(&restriction, query + strlen(query));
}
