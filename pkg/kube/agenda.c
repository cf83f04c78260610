#include "kube/agenda.h"

#include <utlist.h>

#include "kube/backoff.h"

static const int64_t NEVER = INT64_MAX;
static const KubeBackoff RETRY = {.first = 5, .longest = 30000};

typedef struct KubeAgendaItem {
    const char *key;
    int64_t due;  /* NEVER unless it is waiting */
    int failures; /* in a row */
    struct KubeAgendaItem *prev, *next;
} Item;

/* From the end, as most are due later than all before them. */
static void insert(KubeAgenda *agenda, Item *item)
{
    Item *before = agenda->waiting ? agenda->waiting->prev : NULL;
    while (before && before->due > item->due)
        before = before == agenda->waiting ? NULL : before->prev;
    DL_APPEND_ELEM(agenda->waiting, before, item);
}

void kube_agenda_add(KubeAgenda *agenda, const char *key, int64_t due)
{
    MapEntry *entry = map_entry(&agenda->items, key);
    Item *item = entry->value;
    if (!item) {
        item = entry->value = xcalloc(1, sizeof *item);
        *item = (Item){entry->key, .due = NEVER};
    }
    if (due >= item->due)
        return;
    if (item->due != NEVER)
        DL_DELETE(agenda->waiting, item);
    item->due = due;
    insert(agenda, item);
}

const char *kube_agenda_take(KubeAgenda *agenda, int64_t now, int64_t *wait)
{
    Item *first = agenda->waiting;
    if (!first || first->due > now) {
        *wait = first ? first->due - now : -1;
        return NULL;
    }
    DL_DELETE(agenda->waiting, first);
    first->due = NEVER;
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
    agenda->waiting = NULL;
}
