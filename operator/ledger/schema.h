/* The ledger's tables, and the migrations that lead to them. */
#pragma once

#include "ledger/sql/database.h"

/* In the order in which they can be copied; NULL ends the list. */
extern const char *const SCHEMA_TABLES[];

/* Within a transaction: creates or migrates the schema if writing, or else has an older one read as the latest. Fails
 * on a newer one. */
void schema_prepare(Database *database, DatabaseAccess access);
