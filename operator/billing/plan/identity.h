/* Which cluster and method a stored hour is of, whatever has been renamed since. Pure. */
#pragma once

#include "ledger/aliases.h"
#include "ledger/hours.h"

/* The end of the hours in which `stored` meant `name`: INT64_MAX if they are the same, 0 if it never did. */
int64_t aliases_end(const Aliases *aliases, AliasKind kind, const char *name, const char *stored);
/* What a rename adds to the aliases: itself, and the former name's own former names. The caller calls array_done(). */
Aliases aliases_added_by(const Aliases *aliases, Alias rename);

bool hour_is_of_cluster(const Hour *hour, const char *cluster, const Aliases *aliases);

/* From weakest to strongest. The key decides before the names do, as two methods may have exchanged theirs. */
typedef enum { LIKENESS_NONE, LIKENESS_NAME, LIKENESS_KEY } Likeness;

/* How well the hour fits a method. A former key counts as a name. `key` is NULL if it is not known. */
Likeness hour_likeness(const Hour *hour, const char *item, const char *method, const char *key, const Aliases *aliases);
