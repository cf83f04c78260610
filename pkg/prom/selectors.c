#include "prom/selectors.h"

#include <string.h>

#include "prom/promql.h"
#include "prom/token.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

#define MOVE_TO_ARENA(target, source, arena)                                            \
    do {                                                                                \
        (target)->items = arena_alloc(arena, (source)->count, sizeof *(source)->items); \
        ARRAY_FOREACH (element, source)                                                 \
            (target)->items[(target)->count++] = *element;                              \
    } while (0)

/* A matcher as it is written. A quoted metric name has only a value. */
typedef struct {
    const char *label, *comparison, *value, *text;
} Term;

static const char *unquote(Token token, Arena *arena)
{
    size_t margin = token.kind == TOKEN_STRING ? 1 : 0;
    return arena_strndup(arena, token.start + margin, (size_t)(token.end - token.start) - 2 * margin);
}

/* Returns what follows the term that comes after `at`, or NULL if there is none. */
static const char *scan_term(const char *at, Arena *arena, Term *term)
{
    Token label = token_scan(at), comparison = token_scan(label.end);
    size_t length = strspn(comparison.start, "=!~");
    Token value = length ? token_scan(comparison.start + length) : label;
    if (value.kind != TOKEN_STRING)
        return NULL;
    *term = (Term){length ? unquote(label, arena) : "__name__",
                   length ? arena_strndup(arena, comparison.start, length) : "=", unquote(value, arena),
                   arena_strndup(arena, label.start, (size_t)(value.end - label.start))};
    return value.end;
}

/* Adds the plain names among the alternatives of a|b or (a|b), and says whether there is nothing else. */
static bool split_alternatives(const char *pattern, Arena *arena, Strings *names)
{
    size_t length = strlen(pattern);
    bool wrapped = *pattern == '(' && strchr(pattern, ')') == pattern + length - 1, plain = true;
    char *rest = wrapped ? arena_strndup(arena, pattern + 1, length - 2) : arena_strdup(arena, pattern);
    for (const char *name; (name = strsep(&rest, "|"));) {
        if (name[strspn(name, NAME_CHARACTERS)])
            plain = false;
        else
            *ARRAY_PUSH(names) = name;
    }
    return plain;
}

static void set_metric(Selector *selector, const char *metric, const Term *term, Arena *arena)
{
    AUTO(array_done) Strings names = {0};
    if (strcmp(term->comparison, "=") == 0)
        *ARRAY_PUSH(&names) = term->value;
    else
        selector->open = *term->comparison == '!' || !split_alternatives(term->value, arena, &names);
    selector->metric = metric;
    MOVE_TO_ARENA(&selector->names, &names, arena);
}

typedef struct {
    const char *query, *read; /* `read` is where the text that is yet to be looked at begins */
    Arena *arena;
    Selectors *found;
} Reader;

/* Reads the matchers that follow, if any do. Without a `name`, a matcher of __name__ stands for it. */
static void read_selector(Reader *reader, const char *name)
{
    Arena *arena = reader->arena;
    Selector selector = {0};
    if (name)
        set_metric(&selector, name, &(Term){.comparison = "=", .value = name}, arena);
    AUTO(array_done) ARRAY(Matcher) matchers = {0};
    for (const char *before = "{"; token_is_symbol(token_scan(reader->read), before); before = ",") {
        reader->read = token_scan(reader->read).end;
        Term term;
        const char *end = scan_term(reader->read, arena, &term);
        if (!end)
            break;
        reader->read = end;
        if (!selector.metric && strcmp(term.label, "__name__") == 0)
            set_metric(&selector, arena_printf(arena, "{%s}", term.text), &term, arena);
        else
            *ARRAY_PUSH(&matchers) = (Matcher){term.label, term.text, *term.comparison == '=' && *term.value};
    }
    if (!selector.metric)
        return;
    MOVE_TO_ARENA(&selector.matchers, &matchers, arena);
    *ARRAY_PUSH(reader->found) = selector;
}

/* promql_metrics() passes over the selectors that start with a brace. */
static void read_braces_before(Reader *reader, const char *end)
{
    for (Token token; (token = token_scan(reader->read)).start < end;) {
        if (token_is_symbol(token, "{"))
            read_selector(reader, NULL);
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
