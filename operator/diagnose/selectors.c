#include "diagnose/selectors.h"

#include <string.h>

#include "prom/promql.h"

#define SPACE " \t\r\n"
#define QUOTES "\"'`"

#define MOVE_TO_ARENA(target, source, arena)                                            \
    do {                                                                                \
        (target)->items = arena_alloc(arena, (source)->count, sizeof *(source)->items); \
        ARRAY_FOREACH (element, source)                                                 \
            (target)->items[(target)->count++] = *element;                              \
    } while (0)

static const char *skip_blanks(const char *at)
{
    for (at += strspn(at, SPACE); *at == '#'; at += strspn(at, SPACE))
        at += strcspn(at, "\r\n");
    return at;
}

/* What follows the string that starts at `at`, or NULL if none does. */
static const char *skip_string(const char *at)
{
    char quote = *at;
    if (!quote || !strchr(QUOTES, quote))
        return NULL;
    for (at++; *at && *at != quote; at++)
        at += quote != '`' && *at == '\\' && at[1];
    return *at ? at + 1 : NULL;
}

/* Returns what follows the matcher at `start`, or NULL if there is none. */
static const char *scan_matcher(const char *start, Arena *arena, Matcher *matcher)
{
    const char *quoted = skip_string(start), *label_end = quoted ? quoted : start + strcspn(start, SPACE "=!,}");
    const char *comparison = skip_blanks(label_end);
    const char *value = skip_blanks(comparison + strspn(comparison, "=!~")), *end = skip_string(value);
    if (!end || value == comparison)
        return NULL;
    size_t margin = quoted ? 1 : 0;
    *matcher = (Matcher){arena_strndup(arena, start + margin, (size_t)(label_end - start) - 2 * margin),
                         arena_strndup(arena, start, (size_t)(end - start)), *comparison == '=' && end - value > 2};
    return end;
}

typedef struct {
    const char *query, *read; /* `read` is where the text that is yet to be looked at begins */
    Arena *arena;
    Selectors *found;
} Reader;

/* Reads the matchers that follow, if any do. Without a `metric`, a matcher of __name__ stands for it. */
static void read_selector(Reader *reader, const char *metric)
{
    AUTO(array_done) ARRAY(Matcher) matchers = {0};
    const char *at = skip_blanks(reader->read);
    Matcher matcher;
    for (char before = '{'; *at == before; before = ',') {
        reader->read = at + 1;
        at = scan_matcher(skip_blanks(at + 1), reader->arena, &matcher);
        if (!at)
            break;
        reader->read = at = skip_blanks(at);
        if (!metric && strcmp(matcher.label, "__name__") == 0)
            metric = arena_printf(reader->arena, "{%s}", matcher.text);
        else
            *ARRAY_PUSH(&matchers) = matcher;
    }
    if (!metric)
        return;
    Selector *selector = ARRAY_PUSH(reader->found);
    selector->metric = metric;
    MOVE_TO_ARENA(&selector->matchers, &matchers, reader->arena);
}

/* promql_metrics() passes over the selectors that start with a brace. */
static void read_braces_before(Reader *reader, const char *end)
{
    while ((reader->read = skip_blanks(reader->read)) < end) {
        const char *after_string = skip_string(reader->read);
        if (*reader->read == '{')
            read_selector(reader, NULL);
        else
            reader->read = after_string ? after_string : reader->read + 1;
    }
}

static int on_metric(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    Reader *reader = context;
    read_braces_before(reader, reader->query + metric->start);
    reader->read = reader->query + metric->end;
    read_selector(reader, arena_strdup(reader->arena, metric->name));
    return 0;
}

Selectors selectors_of(const char *query, Arena *arena)
{
    AUTO(array_done) Selectors found = {0};
    Reader reader = {query, query, arena, &found};
    promql_metrics(query, on_metric, &reader, NULL);
    read_braces_before(&reader, query + strlen(query));
    Selectors selectors = {0};
    MOVE_TO_ARENA(&selectors, &found, arena);
    return selectors;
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
