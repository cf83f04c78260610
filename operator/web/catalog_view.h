/* What a page needs to put figures into words: the models, the names of their items, and the months being invoiced. */
#pragma once

#include "ledger/ledger.h"
#include "runtime/environment.h"

typedef enum {
    KNOWS_NO_MODEL,
    KNOWS_OWN_MODELS, /* those that bill the operator's own cluster */
    KNOWS_ALL_MODELS,
    KNOWS_CAUSES, /* and their conditions' messages, which may name any tenant */
} Acquaintance;

/* The answer of /api/v1/catalog, or NULL. */
cJSON *catalog_view(const Environment *environment, Ledger *ledger, Acquaintance acquaintance, int64_t now,
                    Error *error);
