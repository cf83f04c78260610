/* From what Prometheus holds to a file of BillingItems and a CostModel. It writes nothing to any server. */
#pragma once

#include <stdio.h>

#include "kube/client.h"
#include "runtime/settings.h"

/* Appends the file, and prints its warnings on `messages`. With nothing to bill it prints what it looked for there, and
 * fails. It looks `history` seconds back. The client may be NULL. */
int init_run(const Settings *settings, KubeClient *client, int64_t history, Buffer *file, FILE *messages, Error *error);
