/* Gives a month's Bills their phases and revisions, and has the ledger remember the Final ones before they are shown.
 */
#pragma once

#include "finance/bill/month.h"

/* Adds the keys of the Bills that are to stay as they are shown to `held`. `ledger` is open for reading, so it opens
 * the one at `location` again if there is something to write. */
int month_conclude(Month *month, Ledger *ledger, const char *location, Map *held, Error *error);
