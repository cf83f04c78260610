#include "prom/parts.h"

#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "prom/matchers.h"
#include "prom/partition.h"

enum { SAMPLE_BITS = 3 }; /* the size is judged by one part in eight */
enum { FEWEST_BITS = 2, PARTS_AT_ONCE = 3 };
enum { LONGEST_QUERY = 15000 }; /* bytes; VictoriaMetrics takes 16 KiB */
/* Series. */
enum {
    LARGE = 3000, /* from here on, parts are worth their requests */
    HASHED_PART = 50000,
    VAST = 500000, /* only from here on do named values save enough to need a second route of the server's */
    NAMED_PART = 20000,
};

typedef struct {
    PromRange range;
    Strings partition;

    pthread_mutex_t lock; /* over the rest */
    PromVisit *visit;
    void *context;
    size_t next;
    Error failure; /* the first */
} Parts;

static int on_series(void *context, const PromSeries *series, Error *error)
{
    Parts *parts = context;
    LOCKED(&parts->lock);
    if (!parts->failure.kind && parts->visit(parts->context, series, &parts->failure) == 0)
        return 0;
    *error = parts->failure;
    return -1;
}

static bool take_part(Parts *parts, Buffer *query)
{
    LOCKED(&parts->lock);
    if (parts->failure.kind || parts->next == parts->partition.count)
        return false;
    buffer_truncate(query, 0);
    promql_restrict(parts->range.query, parts->partition.items[parts->next++], query);
    return true;
}

typedef struct {
    Parts *parts;
    Prom prom;
    pthread_t thread;
} Asker;

static void *ask_parts(void *argument)
{
    Asker *asker = argument;
    Parts *parts = asker->parts;
    AUTO(buffer_done) Buffer query = {0};
    while (take_part(parts, &query)) {
        PromRange range = parts->range;
        range.query = query.data;
        Error error;
        if (prom_query_range(&asker->prom, range, on_series, parts, &error) < 0) {
            LOCKED(&parts->lock);
            parts->failure = parts->failure.kind ? parts->failure : error;
        }
    }
    return NULL;
}

/* About how many series there are, or 0 if there can be no parts. A proxy that puts its own matcher in the place of
 * those on the label would give every series in every part. It shows by giving series for matchers that contradict each
 * other. */
static int64_t estimate_size(const Prom *prom, PromRange range, const char *label, Arena *arena, Error *error)
{
    if (!partition_suits(range.query, label))
        return 0;
    AUTO(buffer_done) Buffer sample = {0};
    promql_restrict(range.query, partition_by_hash(label, SAMPLE_BITS, arena).items[0], &sample);
    buffer_add(&sample, "\nunless on () ");
    promql_restrict(range.query, arena_printf(arena, "%s=~\"-\", %s!~\"-\"", label, label), &sample);
    const int64_t count = prom_count_series(prom, &(const char *){sample.data}, 1, range, error);
    return count < 0 ? -1 : count << SAMPLE_BITS;
}

typedef struct {
    Arena *arena;
    Strings values;
    size_t bytes; /* of the query that would name them all */
} ValueReader;

static int on_value(void *context, const cJSON *value, Error *error)
{
    ValueReader *reader = context;
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    reader->bytes += strlen(text) + 1;
    if (reader->bytes > LONGEST_QUERY)
        return error_set(error, ERROR_INVALID, "the label has too many values");
    *ARRAY_PUSH(&reader->values) = arena_strdup(reader->arena, text);
    return 0;
}

/* Named values only save time: a list that is incomplete loses no series, and without one a hash does as well. */
static Strings choose_partition(const Prom *prom, PromRange range, const char *label, int64_t size, Arena *arena)
{
    ValueReader reader = {arena, .bytes = strlen(range.query) + strlen(text_or(prom->selector, ""))};
    Strings named = {0};
    if (size > VAST && prom_label_values(prom, range, label, on_value, &reader, &(Error){0}) == 0)
        named = partition_by_values(label, &reader.values, (size_t)(size / NAMED_PART), arena);
    array_done(&reader.values);
    unsigned bits = FEWEST_BITS;
    while (bits < PARTITION_HASH_BITS && size >> bits > HASHED_PART)
        bits++;
    return named.count ? named : partition_by_hash(label, bits, arena);
}

int prom_query_parts(const Prom *prom, PromRange range, const char *label, PromVisit *visit, void *context,
                     Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    const int64_t size = estimate_size(prom, range, label, &arena, error);
    if (size < 0)
        return -1;
    if (size < LARGE)
        return prom_query_range(prom, range, visit, context, error);

    Parts parts = {range, choose_partition(prom, range, label, size, &arena), PTHREAD_MUTEX_INITIALIZER, visit,
                   .context = context};
    Asker helpers[PARTS_AT_ONCE - 1];
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        helpers[i] = (Asker){&parts, .prom = *prom};
        helpers[i].prom.http = http_client_new();
        helpers[i].thread = thread_start("part", ask_parts, &helpers[i]);
    }
    ask_parts(&(Asker){&parts, .prom = *prom});
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        pthread_join(helpers[i].thread, NULL);
        http_client_free(helpers[i].prom.http);
    }
    pthread_mutex_destroy(&parts.lock);
    if (!parts.failure.kind)
        return 0;
    *error = parts.failure;
    return -1;
}
