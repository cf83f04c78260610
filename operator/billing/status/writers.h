/* Hands billing's statuses to the writers, which send them without holding up billing. */
#pragma once

#include "base/map.h"
#include "billing/hours/billing.h"
#include "billing/hours/guard.h"
#include "billing/plan/snapshot.h"
#include "kube/status.h"

typedef struct {
    KubeStatusWriter *items, *models;
    Map pasts; /* of PastMonths, by model */
} StatusWriters;

StatusWriters status_writers_new(const Environment *environment);
/* Reads the ledger in a transaction of its own, and publishes nothing if that fails. */
int status_writers_publish(StatusWriters *writers, const Snapshot *snapshot, const Billing *billing, Error *error);
void status_writers_halt(const StatusWriters *writers, const Snapshot *snapshot, const Halt *halt, int64_t now);
/* For after a failure, and when the ledger may have become another. */
void status_writers_forget(StatusWriters *writers);
void status_writers_done(StatusWriters *writers);
