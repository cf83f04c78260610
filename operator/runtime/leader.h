/* Leader election, as the daemon needs it: logs, a metric, and what a standby says at /readyz. */
#pragma once

#include "kube/lease.h"
#include "runtime/environment.h"

/* Start with {.environment = environment}. Without `elect`, the process leads from the start. */
typedef struct {
    Environment *environment;
    const char *identity;
    KubeLease *lease;
    Buffer name, last_news;
} Leader;

/* Waits until this process leads. False if a stop is requested first. */
bool leader_await(Leader *leader, const char *identity, bool elect);
/* After all work has ended. Fails if the lead had been lost. */
int leader_resign(Leader *leader, Error *error);
void leader_done(Leader *leader);
