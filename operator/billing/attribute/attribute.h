/* Decides who pays for an hour's usage, from the ledger's history of namespaces and the hour's terms. Each function
 * runs within a transaction. */
#pragma once

#include "billing/attribute/dimensions.h"
#include "ledger/format/terms.h"
#include "ledger/hours.h"

/* Sets the project of each resource, on the biller's own cluster. */
void attribute_projects(Ledger *ledger, const char *biller, const char *project_label, const Hour *hour, Usage *usage);

/* Sets the dimensions, leaves out what the terms do not ask for, and sorts. `biller` is NULL unless the hour is of its
 * own cluster. `read` and `unread` are as in Knowledge. */
void attribute_to_terms(Ledger *ledger, const char *biller, const Terms *terms, const Strings *read,
                        const Pairs *unread, Usage *usage);
