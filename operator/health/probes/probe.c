#include "health/probes/probe.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/text.h"
#include "billing/meter/rewrite.h"

enum { PING_TIMEOUT = 5 };
enum { ANSWER_LIMIT = 64 * 1024 * 1024 }; /* bytes kept of one reply */

const char *steady_text(const char *text, Arena *arena)
{
    /* libcurl says how long it waited, and Prometheus lists colliding series in any order. */
    for (const char *at = text; *at; at++) {
        const char *waited = text_after(at, " after ");
        if ((waited && isdigit((unsigned char)*waited)) || text_after(at, " for the match group {"))
            return arena_strndup(arena, text, (size_t)(at - text));
    }
    return arena_strdup(arena, text);
}

typedef struct {
    Probe *probe;
    size_t size_before; /* of its arena */
    Answer *answer;
    const Pairs *written;
} ReplyReader;

static int check_size(const ReplyReader *reader, size_t list_size, Error *error)
{
    if (reader->probe->arena.size - reader->size_before + list_size <= ANSWER_LIMIT)
        return 0;
    return error_set(error, ERROR_INVALID, "the reply has more than %d MiB of names and labels", ANSWER_LIMIT >> 20);
}

static int on_series(void *context, const PromSeries *series, Error *error)
{
    const ReplyReader *reader = context;
    if (!reader || !series->points.count)
        return 0;
    *ARRAY_PUSH(&reader->answer->rows) = pairs_copy(&series->labels, &reader->probe->arena);
    return check_size(reader, reader->answer->rows.count * sizeof(Pairs), error);
}

/* Tells a server that is down from one that is slow over a heavy query. */
static void ping(Probe *probe)
{
    Prom hurried = probe->prom;
    hurried.timeout = hurried.timeout < PING_TIMEOUT ? hurried.timeout : PING_TIMEOUT;
    Error error;
    /* A gateway may refuse this query and still pass others, so any reply will do. */
    if (prom_query_range(&hurried, prom_moment("vector(1)", probe->now), on_series, NULL, &error) < 0 &&
        !error.http_status)
        probe->down =
            arena_printf(&probe->arena, "Prometheus at %s does not answer (%s); check its URL and that it runs",
                         probe->source.name, steady_text(error.message, &probe->arena));
}

Probe *probes_get(Probes *probes, const Endpoint *endpoint)
{
    AUTO(json_freep) cJSON *json = text_empty(endpoint->url) ? cJSON_CreateObject() : endpoint_encode(endpoint);
    AUTO(buffer_done) Buffer key = {0};
    json_print(json, &key);
    MapEntry *entry = map_entry(&probes->round, key.data);
    if (entry->value)
        return entry->value;

    Probe *probe = entry->value = xcalloc(1, sizeof *probe);
    probe->now = clock_now();
    Error error;
    if (source_open(&probe->source, probes->settings, probes->client, endpoint, &error) < 0) {
        probe->down = steady_text(error.message, &probe->arena);
        return probe;
    }
    MapEntry *connection = map_entry(&probes->connections, key.data);
    if (!connection->value)
        connection->value = TAKE(probe->source.prom.http);
    probe->prom = probe->source.prom;
    probe->prom.http = connection->value;
    if (probes->timeout < probe->prom.timeout)
        probe->prom.timeout = probes->timeout;
    ping(probe);
    return probe;
}

static void probe_free(Probe *probe)
{
    MAP_FOREACH (entry, &probe->answers)
        array_done(&((Answer *)entry->value)->rows);
    map_done(&probe->answers);
    if (probe->rules)
        array_done(&probe->rules->rules);
    source_done(&probe->source);
    arena_done(&probe->arena);
    free(probe);
}

static void close_unused(Probes *probes)
{
    for (MapEntry *entry = map_first(&probes->connections), *next; entry; entry = next) {
        next = map_next(entry);
        if (!map_has(&probes->round, entry->key))
            http_client_free(map_remove(&probes->connections, entry->key));
    }
}

void probes_end_round(Probes *probes)
{
    if (map_count(&probes->round))
        close_unused(probes);
    MAP_FOREACH (entry, &probes->round)
        probe_free(entry->value);
    map_done(&probes->round);
}

void probes_done(Probes *probes)
{
    probes_end_round(probes);
    close_unused(probes);
}

const Answer *probe_ask(Probe *probe, const char *query)
{
    MapEntry *entry = map_entry(&probe->answers, query);
    if (entry->value)
        return entry->value;
    Answer *answer = entry->value = arena_alloc(&probe->arena, 1, sizeof *answer);
    answer->failure = probe->down;
    if (probe->down)
        return answer;

    const int64_t start = clock_monotonic();
    ReplyReader reader = {probe, probe->arena.size, .answer = answer};
    Error error;
    if (prom_query_range(&probe->prom, prom_moment(query, probe->now), on_series, &reader, &error) < 0) {
        answer->rows.count = 0;
        answer->failure = steady_text(error.message, &probe->arena);
        answer->malformed = error.http_status == 400;
        if (!error.http_status)
            ping(probe);
    }
    if (!probe->down)
        probe->cost += clock_monotonic() - start;
    return answer;
}

const Answer *probe_group(Probe *probe, const char *query, const Pairs *columns)
{
    AUTO(buffer_done) Buffer names = {0};
    AUTO(buffer_done) Buffer opening = {0};
    AUTO(buffer_done) Buffer closing = {0};
    /* label_replace takes its source as a string, so a dotted label name needs no syntax that an older server lacks. */
    ARRAY_FOREACH (column, columns) {
        if (text_empty(column->value))
            continue;
        buffer_separate(&names, ", ");
        buffer_add(&names, column->name);
        buffer_add(&opening, "label_replace(");
        buffer_printf(&closing, ", \"%s\", \"%s\", ", column->name, text_after(column->name, PROBE_HAS) ? "1" : "$1");
        json_print_string(column->value, &closing);
        buffer_add(&closing, ", \"(.+)\")");
    }
    AUTO(buffer_done) Buffer grouped = {0};
    buffer_printf(&grouped, "count by (%s) (%s%s\n%s)", buffer_text(&names), buffer_text(&opening), query,
                  buffer_text(&closing));
    const Answer *answer = probe_ask(probe, grouped.data);
    return answer->malformed ? probe_ask(probe, query) : answer;
}

bool row_is_of_cluster(const Pairs *row, const char *cluster)
{
    return text_equal(text_or(pairs_get(row, PROBE_CLUSTER), cluster), cluster);
}

bool probe_finds(Probe *probe, const char *query, const char **failure)
{
    const Answer *answer = probe_group(probe, query, &(Pairs){0});
    if (answer->failure)
        *failure = answer->failure;
    return answer->rows.count > 0;
}

static bool names_metric(const Answer *answer, const char *metric)
{
    ARRAY_FOREACH (row, &answer->rows)
        if (text_equal(pairs_get(row, PROBE_NAME), metric))
            return true;
    return false;
}

/* One query asks for all, with no pattern of names, which some stores refuse. If it fails, each gets its own. */
Strings probe_present(Probe *probe, const Strings *metrics, const char **failure)
{
    if (!metrics->count)
        return (Strings){0};
    AUTO(buffer_done) Buffer query = {0};
    ARRAY_FOREACH (metric, metrics) {
        buffer_separate(&query, " or ");
        buffer_printf(&query, "label_replace(count(%s), \"" PROBE_NAME "\", \"%s\", \"" PROBE_NAME "\", \".*\")",
                      *metric, *metric);
    }
    const Answer *all = probe_ask(probe, query.data);
    Strings present = {.items = arena_alloc(&probe->arena, metrics->count, sizeof *present.items)};
    ARRAY_FOREACH (metric, metrics)
        if (all->failure ? probe_finds(probe, *metric, failure) : names_metric(all, *metric))
            present.items[present.count++] = *metric;
    return present;
}

static const char *describe_rewrite(const ReplyReader *reader, const cJSON *group, const cJSON *rule)
{
    Probe *probe = reader->probe;
    const char *expression = pairs_get(reader->written, json_string(rule, "name"));
    Rewrite rewrite = expression ? rule_rewrite(group, rule, expression, probe->prom.selector) : RULE_AS_WRITTEN;
    probe->rules->enforced |= rewrite == RULE_ENFORCED;
    if (rewrite == RULE_AS_WRITTEN)
        return NULL;
    const cJSON *labels = json_member(rule, "labels");
    return arena_printf(&probe->arena, "%.200s%s%.100s", json_string(rule, "query"),
                        json_first(labels) ? " with the labels " : "",
                        json_first(labels) ? json_print_to(labels, &probe->arena) : "");
}

static int on_group(void *context, const cJSON *group, Error *error)
{
    const ReplyReader *reader = context;
    Probe *probe = reader->probe;
    Arena *arena = &probe->arena;
    const char *name = arena_strdup(arena, json_string(group, "name"));
    JSON_FOREACH (rule, json_member(group, "rules"))
        if (!text_equal(json_string(rule, "type"), "alerting"))
            *ARRAY_PUSH(&probe->rules->rules) = (LoadedRule){
                name, arena_strdup(arena, json_string(rule, "name")), arena_strdup(arena, json_string(rule, "health")),
                steady_text(json_string(rule, "lastError"), arena), describe_rewrite(reader, group, rule)};
    return check_size(reader, probe->rules->rules.count * sizeof(LoadedRule), error);
}

bool probes_saw_enforcement(const Probes *probes)
{
    MAP_FOREACH (entry, &probes->round) {
        const Probe *probe = entry->value;
        if (probe->rules && probe->rules->enforced)
            return true;
    }
    return false;
}

int64_t probes_cost(const Probes *probes)
{
    int64_t cost = 0;
    MAP_FOREACH (entry, &probes->round)
        cost += ((const Probe *)entry->value)->cost;
    return cost;
}

const RuleList *probe_rules(Probe *probe, const Pairs *written)
{
    if (probe->rules)
        return probe->rules;
    RuleList *list = probe->rules = arena_alloc(&probe->arena, 1, sizeof *list);
    list->failure = probe->down;
    ReplyReader reader = {.probe = probe, .size_before = probe->arena.size, .written = written};
    Error error;
    if (!probe->down && prom_rule_groups(&probe->prom, on_group, &reader, &error) < 0) {
        list->rules.count = 0;
        list->failure = steady_text(error.message, &probe->arena);
    }
    return list;
}
