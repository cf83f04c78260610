/* Claims that have been granted but that the cached statuses do not show yet. Without them, an older item that asks
 * within that moment would take what a newer one has just been given. Pure. */
#pragma once

#include "api/verdicts.h"
#include "base/map.h"

/* The zero value is empty. */
typedef struct {
    Arena arena;
    Map claims; /* by the item's UID */
} Grants;

/* claims_resolve(), as if every status were up to date. The verdicts point into `arena`, and to copies of the items. */
Verdicts grants_resolve(Grants *grants, const BillingItems *items, Arena *arena);
void grants_done(Grants *grants);
