#include "kube/agenda.h"

#include "kube/backoff.h"

static const int64_t NEVER = INT64_MAX;
static const KubeBackoff RETRY = {.first = 5, .longest = 30000};

typedef struct {
    int64_t due;
    int failures; /* in a row */
} Item;

void kube_agenda_add(KubeAgenda *agenda, const char *key, int64_t due)
{
    MapEntry *entry = map_entry(&agenda->items, key);
    Item *item = entry->value;
    if (!item) {
        item = entry->value = xcalloc(1, sizeof *item);
        item->due = NEVER;
    }
    if (due < item->due)
        item->due = due;
}

const char *kube_agenda_take(KubeAgenda *agenda, int64_t now, int64_t *wait)
{
    const MapEntry *first = NULL;
    int64_t due = NEVER;
    MAP_FOREACH (entry, &agenda->items) {
        const Item *item = entry->value;
        if (item->due < due) {
            first = entry;
            due = item->due;
        }
    }
    if (!first || due > now) {
        *wait = first ? due - now : -1;
        return NULL;
    }
    ((Item *)first->value)->due = NEVER;
    return first->key;
}

void kube_agenda_finish(KubeAgenda *agenda, const char *key, int64_t result, const Error *error, int64_t now)
{
    Item *item = map_get(&agenda->items, key);
    item->failures = result < 0 ? item->failures + 1 : 0;
    int64_t delay = result < 0 ? kube_backoff_delay(RETRY, item->failures, error, 0) : result;
    if (delay > 0 && delay < NEVER - now)
        kube_agenda_add(agenda, key, now + delay);
    if (item->due == NEVER)
        free(map_remove(&agenda->items, key));
}

void kube_agenda_done(KubeAgenda *agenda)
{
    map_done_values(&agenda->items);
}
