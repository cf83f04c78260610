/* What a Contract's status shows of its credits and reservations. Pure. */
#pragma once

#include "finance/rating/carry.h"

/* `drafts` lies on top of what was issued. Reservations are shown from the month `since`. */
cJSON *contract_status(const Contract *contract, const History *drafts, YearMonth since);
