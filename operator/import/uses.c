#include "import/uses.h"

#include <string.h>

#include "base/text.h"
#include "prom/promql.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

static int add_metric(void *names, const PromqlMetric *metric, Error *error __attribute__((unused)))
{
    map_entry(names, metric->name);
    return 0;
}

/* The names in each string that follows `marker`, with only characters of `between` in between. */
static void add_quoted(Map *names, const char *query, const char *marker, const char *between)
{
    for (const char *at = query; (at = strstr(at, marker));) {
        at += strlen(marker);
        at += strspn(at, between);
        if (!*at || !strchr("\"'`", *at))
            continue;
        for (char quote = *at++; *at && *at != quote;) {
            size_t length = strspn(at, NAME_CHARACTERS);
            AUTO(buffer_done) Buffer name = {0};
            buffer_append(&name, at, length);
            if (length)
                map_entry(names, name.data);
            at += length ? length : 1;
        }
    }
}

void uses_add(Map *names, const char *query)
{
    Error error;
    promql_metrics(query, add_metric, names, &error);
    add_quoted(names, query, "__name__", " \t\r\n=~");
    add_quoted(names, query, "{", " \t\r\n");
}

void uses_follow(Map *names, const Pairs *records)
{
    /* Entries are in order of insertion and never move, so the loop also visits those that it adds. */
    MAP_FOREACH (entry, names)
        ARRAY_FOREACH (record, records)
            if (text_equal(record->name, entry->key))
                uses_add(names, record->value);
}
