/* Which key of a queue is due when. It does no locking and reads no clock: times are milliseconds on the caller's.
 * The zero value is empty. */
#pragma once

#include "base/error.h"
#include "base/map.h"

typedef struct {
    Map items;
    struct KubeAgendaItem *waiting; /* in the order in which they are due */
} KubeAgenda;

/* A key that is already waiting keeps the earlier of its two times. */
void kube_agenda_add(KubeAgenda *agenda, const char *key, int64_t due);
/* The key that has been due longest, valid until it is finished. If none is due: NULL, and `wait` says for how long,
 * or is -1 if none is waiting. */
const char *kube_agenda_take(KubeAgenda *agenda, int64_t now, int64_t *wait);
/* Records what a KubeReconcile returned for a key that was taken. */
void kube_agenda_finish(KubeAgenda *agenda, const char *key, int64_t result, const Error *error, int64_t now);
void kube_agenda_done(KubeAgenda *agenda);
