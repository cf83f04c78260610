#include "prom/parts.h"

#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "prom/selectors.h"
#include "prom/token.h"

enum {
    SAMPLE_BITS = 3,      /* the size is judged by one part in eight */
    LARGE = 3000,         /* series, from which parts are worth their requests */
    LARGEST_PART = 50000, /* series */
    FEWEST_BITS = 2,
    PARTS_AT_ONCE = 3,
};

/* A value's part is a hash of it that a regular expression can work out: each bit says whether it has an odd number of
 * these characters. One matcher and its negation share out all values, whatever a server makes of the expression. */
static const char *const HASHED[] = {"13579acegikmoqsuwy", "2367bcfgjknorsvwz", "4567defglmnotuvw", "01289hijklmnoxyz"};

bool promql_part(const char *query, const char *label, unsigned bits, unsigned number, Buffer *out)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    const Selector *selector = selectors.items;
    if (selectors.count != 1 || token_scan(query).start != query + selector->start ||
        token_scan(query + selector->end).kind != TOKEN_END || !token_is_label(label))
        return false;
    AUTO(buffer_done) Buffer matchers = {0};
    for (unsigned bit = 0; bit < bits; bit++) {
        const char *set = HASHED[bit];
        buffer_separate(&matchers, ", ");
        buffer_printf(&matchers, "%s%s\"[^%s]*[%s](?:[^%s]*[%s][^%s]*[%s])*[^%s]*\"", label,
                      number >> bit & 1 ? "=~" : "!~", set, set, set, set, set, set, set);
    }
    promql_restrict(query, matchers.data, out);
    return true;
}

typedef struct {
    PromRange range;
    const char *label;
    unsigned bits;

    pthread_mutex_t lock; /* over the rest */
    PromVisit *visit;
    void *context;
    unsigned next;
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
    buffer_truncate(query, 0);
    return !parts->failure.kind && parts->next < 1U << parts->bits &&
           promql_part(parts->range.query, parts->label, parts->bits, parts->next++, query);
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

/* The series in one part, or 0 if there can be no parts. A proxy that puts its own matcher in the place of those on the
 * label would give every series in every part. It shows by giving series for matchers that contradict each other. */
static int64_t count_sample(const Prom *prom, PromRange range, const char *label, Error *error)
{
    AUTO(buffer_done) Buffer sample = {0};
    AUTO(buffer_done) Buffer contradiction = {0};
    if (!promql_part(range.query, label, SAMPLE_BITS, 0, &sample))
        return 0;
    buffer_printf(&contradiction, "%s=~\"-\", %s!~\"-\"", label, label);
    buffer_add(&sample, "\nunless on () ");
    promql_restrict(range.query, contradiction.data, &sample);
    return prom_count_series(prom, &(const char *){sample.data}, 1, range, error);
}

int prom_query_parts(const Prom *prom, PromRange range, const char *label, PromVisit *visit, void *context,
                     Error *error)
{
    int64_t sample_size = count_sample(prom, range, label, error);
    if (sample_size < 0)
        return -1;
    if (sample_size < LARGE >> SAMPLE_BITS)
        return prom_query_range(prom, range, visit, context, error);

    Parts parts = {range, label, FEWEST_BITS, PTHREAD_MUTEX_INITIALIZER, visit, .context = context};
    while (parts.bits < COUNT_OF(HASHED) && sample_size << SAMPLE_BITS >> parts.bits > LARGEST_PART)
        parts.bits++;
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
