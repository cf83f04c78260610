/* Writes one field manager's part of the BillingItems' statuses.
 *
 * Processes with different roles may each know only part of the truth. So that they do not overwrite each other for
 * ever, a process that lacks the agent or the server role speaks only when it has news, or when the status claims a
 * success that it knows to be none. */
#pragma once

#include "kube/status.h"
#include "runtime/environment.h"

typedef struct Publisher Publisher;

Publisher *publisher_new(Environment *environment, const char *manager);
/* Takes `fields`, the status less its conditions. The first condition is the one that tells of success. */
void publisher_submit(Publisher *publisher, const KubeObject *item, cJSON *fields, const KubeCondition conditions[],
                      size_t count);
/* Forgets the items that were not submitted in this pass. If it fails, another pass is needed. */
int publisher_end_pass(Publisher *publisher, Error *error);
void publisher_free(Publisher *publisher);
