/* What a Contract's status shows of its credits and reservations. Pure. */
#pragma once

#include "finance/rating/carry.h"
#include "finance/rating/usage.h"

/* `drafts` lies on top of what was issued. Reservations are shown from the month `since`. */
cJSON *contract_status(const Contract *contract, const History *drafts, YearMonth since);

/* Adds to `in_use` the payers, reservations and tiers of Contracts that have usage in the month. */
void contracts_note_use(const MonthUsage *usage, Map *in_use);
/* The message of its Ready condition, which names those that have none, as they may be mistyped. */
const char *contract_remark(const Contract *contract, const Map *in_use, Arena *arena);
