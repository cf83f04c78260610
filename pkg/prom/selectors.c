#include "prom/selectors.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "prom/pattern.h"
#include "prom/posix.h"
#include "prom/promql.h"
#include "prom/token.h"

static void set_metric(Selector *selector, const char *metric, const Matcher *matcher, Arena *arena)
{
    selector->metric = metric;
    selector->naming = *matcher;
    if (*matcher->comparison == '!') {
        selector->open = true;
    } else if (strchr(matcher->comparison, '~')) {
        const PatternNames spelt = pattern_names(matcher->value, arena);
        selector->names = spelt.names;
        selector->open = spelt.open;
    } else {
        selector->names = (Strings){arena_alloc(arena, 1, sizeof *selector->names.items), .count = 1};
        *selector->names.items = matcher->value;
    }
}

typedef struct {
    const char *query, *read; /* `read` is where the text that is yet to be looked at begins */
    Arena *arena;
    Selectors *found;
    Token call; /* the last word that came before a bracket */
} Reader;

static int64_t scan_range(Token opening)
{
    double seconds;
    const char *end = token_scan_duration(token_scan(opening.end).start, &seconds);
    return token_is_symbol(opening, "[") && token_is_symbol(token_scan(end), "]") ? (int64_t)ceil(seconds) : 0;
}

/* Reads the matchers that follow, if any do. Without a `name`, a matcher of __name__ stands for it. */
static void read_selector(Reader *reader, const char *start, const char *name)
{
    Arena *arena = reader->arena;
    Selector selector = {.start = (size_t)(start - reader->query)};
    if (name)
        set_metric(&selector, name, &(Matcher){.comparison = "=", .value = name}, arena);

    AUTO(array_done) Matchers written = {0};
    if (token_is_symbol(token_scan(reader->read), "{")) {
        reader->read = matchers_scan(token_scan(reader->read).end, arena, &written);
        if (token_is_symbol(token_scan(reader->read), "}"))
            reader->read = token_scan(reader->read).end;
    }
    Token next = token_scan(reader->read);
    selector.timed = token_is_symbol(next, "[@") || token_is_word(next, "offset");
    selector.end = (size_t)(reader->read - reader->query);
    selector.range = scan_range(next);
    selector.function = selector.range && reader->call.start ? token_text(reader->call, arena) : "";
    selector.matchers.items = arena_alloc(arena, written.count, sizeof(Matcher));
    ARRAY_FOREACH (matcher, &written) {
        if (!selector.metric && strcmp(matcher->label, "__name__") == 0)
            set_metric(&selector, arena_printf(arena, "{%s}", matcher->text), matcher, arena);
        else
            selector.matchers.items[selector.matchers.count++] = *matcher;
    }
    if (selector.metric)
        *ARRAY_PUSH(reader->found) = selector;
}

/* promql_metrics() passes over the selectors that start with a brace. */
static void read_braces_before(Reader *reader, const char *end)
{
    for (Token token; (token = token_scan(reader->read)).start < end;) {
        if (token.kind == TOKEN_WORD && token_is_symbol(token_scan(token.end), "("))
            reader->call = token;
        if (token_is_symbol(token, "{"))
            read_selector(reader, token.start, NULL);
        else
            reader->read = token.end;
    }
}

static int on_metric(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    Reader *reader = context;
    read_braces_before(reader, reader->query + metric->start);
    reader->read = reader->query + metric->end;
    read_selector(reader, reader->query + metric->start, arena_strdup(reader->arena, metric->name));
    return 0;
}

Selectors selectors_of(const char *query, Arena *arena)
{
    AUTO(array_done) Selectors found = {0};
    Reader reader = {query, query, arena, .found = &found};
    promql_metrics(query, on_metric, &reader, NULL);
    read_braces_before(&reader, query + strlen(query));
    Selectors selectors;
    ARRAY_COPY(&selectors, &found, arena);
    return selectors;
}

/* For a pattern that only RE2 can read: does the name begin as one of its alternatives does? */
static bool may_match(const char *pattern, const char *name)
{
    for (const char *at = pattern;; at++) {
        at += *at == '^';
        size_t stem = strspn(at, TOKEN_WORD_CHARACTERS);
        stem -= stem && at[stem] && strchr("?*{", at[stem]);
        if (strncmp(at, name, stem) == 0)
            return true;
        if (!(at = strchr(at, '|')))
            return false;
    }
}

static bool may_pass(const Matcher *matcher, const char *name)
{
    const bool wanted = *matcher->comparison == '=';
    if (!strchr(matcher->comparison, '~'))
        return (strcmp(matcher->value, name) == 0) == wanted;
    AUTO(buffer_done) Buffer plain = {0}; /* POSIX has no (?: */
    for (const char *at = matcher->value; *at; at = text_or(text_after(at, "(?:"), at + 1))
        buffer_add_char(&plain, *at);
    if (posix_matches_alike(buffer_text(&plain)))
        return posix_matches(buffer_text(&plain), name) == wanted;
    return !wanted || may_match(matcher->value, name);
}

bool selector_reads(const Selector *selector, const char *name)
{
    ARRAY_FOREACH (matcher, &selector->matchers)
        if (strcmp(matcher->label, "__name__") == 0 && !may_pass(matcher, name))
            return false;
    return strings_contain(&selector->names, name) || (selector->open && may_pass(&selector->naming, name));
}

int selector_negations(const Selector *selector, const char *query)
{
    AUTO(array_done) ARRAY(int) open = {0}; /* the depth of each `unless` whose right side has not ended */
    int depth = 0;
    for (Token token = token_scan(query); token.start < query + selector->start; token = token_scan(token.end)) {
        bool unless = token_is_word(token, "unless");
        if (open.count && open.items[open.count - 1] == depth &&
            (unless || token_is_word(token, "and") || token_is_word(token, "or") || token_is_symbol(token, ",)}]")))
            open.count--;
        if (unless)
            *ARRAY_PUSH(&open) = depth;
        depth += token_is_symbol(token, "({[") - token_is_symbol(token, ")}]");
    }
    return (int)open.count;
}

const char *selector_text(const Selector *selector, size_t count, Arena *arena)
{
    AUTO(buffer_done) Buffer matchers = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_separate(&matchers, ", ");
        buffer_add(&matchers, selector->matchers.items[i].text);
    }
    const char *metric = selector->metric;
    if (count && *metric == '{')
        return arena_printf(arena, "%.*s, %s}", (int)strlen(metric) - 1, metric, matchers.data);
    return count ? arena_printf(arena, "%s{%s}", metric, matchers.data) : metric;
}
