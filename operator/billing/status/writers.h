/* Hands billing's statuses to the writers, which send them without holding up billing. */
#pragma once

#include "billing/hours/guard.h"
#include "billing/plan/snapshot.h"
#include "kube/status.h"

typedef struct {
    KubeStatusWriter *items, *models;
} Showing;

Showing showing_new(const Environment *environment);
/* Reads the ledger in a transaction of its own, and publishes nothing if that fails. */
int showing_update(const Showing *showing, const Snapshot *snapshot, const Books *books, Error *error);
void showing_halt(const Showing *showing, const Snapshot *snapshot, const Halt *halt, int64_t now);
void showing_done(Showing *showing);
