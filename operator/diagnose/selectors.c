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
    const char *query;
    Arena *arena;
    Selectors *found;
} Reader;

static int on_metric(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    const Reader *reader = context;
    AUTO(array_done) ARRAY(Matcher) matchers = {0};
    const char *at = skip_blanks(reader->query + metric->end);
    Matcher matcher;
    for (char before = '{'; *at == before && (at = scan_matcher(skip_blanks(at + 1), reader->arena, &matcher));
         before = ',') {
        *ARRAY_PUSH(&matchers) = matcher;
        at = skip_blanks(at);
    }
    Selector *selector = ARRAY_PUSH(reader->found);
    selector->metric = arena_strdup(reader->arena, metric->name);
    MOVE_TO_ARENA(&selector->matchers, &matchers, reader->arena);
    return 0;
}

Selectors selectors_of(const char *query, Arena *arena)
{
    AUTO(array_done) Selectors found = {0};
    promql_metrics(query, on_metric, &(Reader){query, arena, &found}, NULL);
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
    return count ? arena_printf(arena, "%s{%s}", selector->metric, matchers.data) : selector->metric;
}
