/* The former names of clusters, and the former keys of methods. Stored hours keep the names that they were opened by.
 */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

typedef enum { ALIAS_CLUSTER, ALIAS_KEY } AliasKind;

/* In the hours before `end_hour`, the cluster or key `name` went by `former`. */
typedef struct {
    AliasKind kind;
    const char *name, *former;
    int64_t end_hour;
} Alias;

typedef ARRAY(Alias) Aliases;

/* Text is put in the arena, and the caller calls array_done(). */
Aliases ledger_aliases(Ledger *ledger, const char *biller, Arena *arena);
void ledger_add_alias(Ledger *ledger, const char *biller, const Alias *alias);
