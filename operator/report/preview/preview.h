/* Prices stored usage again, as a correction over the whole range would, and writes nothing. It holds one hour's usage
 * at a time. */
#pragma once

#include "report/preview/comparison.h"
#include "report/preview/proposal.h"
#include "report/query.h"

/* Takes the range and conditions from the query; they select charges as these were billed. */
int preview_compare(Ledger *ledger, const Proposal *proposal, const ReportQuery *query, int64_t now,
                    Comparison *comparison, Error *error);
