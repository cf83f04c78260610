/* What a query's hours tell without a charge being read: how far its figures reach, what they lack, and a version. */
#pragma once

#include "json/json.h"
#include "ledger/ledger.h"
#include "report/query.h"

/* The answer of /api/v1/hours, or NULL. An hour's message may name any tenant, so it is given only with `causes`. */
cJSON *hours_view(Ledger *ledger, const ReportQuery *query, bool causes, int64_t now, Error *error);
/* The same, for a caller who may see nothing. */
cJSON *hours_view_none(void);
