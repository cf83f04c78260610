/* Chooses what to ask Kubernetes about a visitor: as little as will do for the request. */
#pragma once

#include "ledger/ledger.h"
#include "web/access.h"

/* Afterwards visitor_scope() holds all that they may see of what the query selects. */
int sight_find_for_query(Visitor *visitor, Ledger *ledger, const ReportQuery *query, Error *error);
/* Adds to `wholes` those of the names (report/rights.h) under which they may see every charge there has been: by that
 * right, or by other such rights together. Both maps have only keys. */
int sight_find_wholes(Visitor *visitor, Ledger *ledger, const Map *names, Map *wholes, Error *error);
/* Asks about the Bills of every namespace. */
int sight_find_all_namespaces(Visitor *visitor, Error *error);
/* Asks about every name that has had charges, and every project that has a namespace. */
int sight_find_all_rights(Visitor *visitor, Ledger *ledger, Error *error);
/* Returns 1 if they may see any charges, 0 if not, or -1. It asks only if nothing has been found so far. */
int sight_find_any(Visitor *visitor, Ledger *ledger, Error *error);
