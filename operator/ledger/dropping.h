/* Dropping the lines of old hours. Their subtotals and revisions stay, and with them every total. */
#pragma once

#include "ledger/changes.h"
#include "ledger/hours.h"

/* Drops those of the biller's first final hours in the range that still have any: few enough for a short transaction.
 * Returns the start to go on from, which is the range's end once there are no more. Adds their number to `dropped`. */
int64_t ledger_drop_lines(Ledger *ledger, const char *biller, HourRange range, int64_t *dropped);
/* Once no line from schema 1 is left, drops some of the names that those had. Returns whether there may be more. */
bool ledger_drop_names(Ledger *ledger);
