#include "init/queues.h"

#include <string.h>

#include "base/text.h"
#include "init/parameters.h"
#include "prom/posix.h"

/* The exporter rounds to 4 decimals. */
#define TOLERANCE 0.01F
#define PARENT_NAMES "(.*[-_])?(parent|root|department|dept|org|division)([-_].*|[0-9]*)"

/* A parent is updated a moment after its child, so one step in this many may differ. */
enum { STEPS_FOR_A_MISMATCH = 20 };
/* Of sets of children that are tried for one parent. */
enum { TRY_LIMIT = 20000 };

typedef struct {
    const char *name;
    const float *held;
    double total;
    bool named_as_parent, adopted;
} Queue;

typedef ARRAY(Queue) Queues;

typedef struct {
    const Queues *queues;
    float rest[RECENT_STEPS]; /* of the parent's figures, less those of the children so far */
    size_t mismatches;        /* allowed */
    int tries;
    Strings children;
} Search;

/* Whoever could be a parent of another comes before it. */
static int compare_queues(const void *left, const void *right)
{
    const Queue *first = left, *second = right;
    if (first->named_as_parent != second->named_as_parent)
        return second->named_as_parent - first->named_as_parent;
    if (first->total != second->total)
        return first->total < second->total ? 1 : -1;
    return strcmp(first->name, second->name);
}

static size_t steps_beyond(const float *values, float sign)
{
    size_t count = 0;
    for (size_t step = 0; step < RECENT_STEPS; step++)
        count += sign * values[step] > TOLERANCE;
    return count;
}

static void shift(Search *search, const Queue *queue, float sign)
{
    for (size_t step = 0; step < RECENT_STEPS; step++)
        search->rest[step] += sign * queue->held[step];
}

static bool find_children(Search *search, size_t from)
{
    size_t over = steps_beyond(search->rest, -1);
    if (search->children.count && over + steps_beyond(search->rest, 1) <= search->mismatches)
        return true;
    for (size_t i = from; over <= search->mismatches && i < search->queues->count && search->tries < TRY_LIMIT; i++) {
        Queue *queue = &search->queues->items[i];
        if (queue->adopted || queue->total <= 0)
            continue;
        search->tries++;
        shift(search, queue, -1);
        *ARRAY_PUSH(&search->children) = queue->name;
        if ((queue->adopted = find_children(search, i + 1)))
            return true;
        search->children.count--;
        shift(search, queue, 1);
    }
    return false;
}

static void add_queue(Hierarchy *hierarchy, const char *name, bool parent)
{
    strings_add_once(parent ? &hierarchy->parents : &hierarchy->leaves, name);
}

static const char *name_of(const Track *track)
{
    return text_or(pairs_get(&track->labels, "queue_name"), "");
}

static void guess(Hierarchy *hierarchy, const Site *site, Arena *arena)
{
    AUTO(array_done) Queues queues = {0};
    ARRAY_FOREACH (track, &site->queues) {
        Queue *queue = ARRAY_PUSH(&queues);
        *queue = (Queue){name_of(track), track->values, .named_as_parent = posix_matches(PARENT_NAMES, name_of(track))};
        for (size_t step = 0; step < RECENT_STEPS; step++)
            queue->total += track->values[step];
    }
    ARRAY_SORT(&queues, compare_queues);
    ARRAY_FOREACH (queue, &queues) {
        Search search = {&queues, .mismatches = steps_beyond(queue->held, 1) / STEPS_FOR_A_MISMATCH};
        shift(&search, queue, 1);
        bool summed = queue->total > 0 && find_children(&search, (size_t)(queue - queues.items) + 1);
        add_queue(hierarchy, queue->name, summed || (queue->total <= 0 && queue->named_as_parent));
        AUTO(buffer_done) Buffer sum = {0};
        ARRAY_FOREACH (child, &search.children) {
            buffer_separate(&sum, " + ");
            buffer_add(&sum, *child);
        }
        if (summed)
            *ARRAY_PUSH(&hierarchy->sums) = arena_printf(arena, "%s = %s", queue->name, sum.data);
        array_done(&search.children);
    }
    hierarchy->guessed = true;
}

void hierarchy_add(Hierarchy *hierarchy, const Site *site, const Pairs *objects, Arena *arena)
{
    bool listed = objects->count;
    ARRAY_FOREACH (track, &site->queues)
        listed &= pairs_get(objects, name_of(track)) != NULL;
    if (!listed) {
        guess(hierarchy, site, arena);
        return;
    }
    ARRAY_FOREACH (queue, objects) {
        bool parent = false;
        ARRAY_FOREACH (other, objects)
            parent |= text_equal(other->value, queue->name);
        add_queue(hierarchy, queue->name, parent);
    }
}

void hierarchy_done(Hierarchy *hierarchy)
{
    array_done(&hierarchy->leaves);
    array_done(&hierarchy->parents);
    array_done(&hierarchy->sums);
}
