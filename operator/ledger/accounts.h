/* Who has been charged, without the charges. */
#pragma once

#include "ledger/format/usage.h"
#include "ledger/ledger.h"

typedef ARRAY(int64_t) RevisionIds;

/* The accounts that these results charge, or with NULL all that any result ever has. One may come more than once. It is
 * borrowed. */
void ledger_visit_accounts(Ledger *ledger, const RevisionIds *revisions,
                           void (*visit)(void *context, int64_t id, const Account *account), void *context);
/* Any result that is stored later has a higher id. */
int64_t ledger_last_revision(Ledger *ledger);
/* The same for accounts. */
int64_t ledger_last_account(Ledger *ledger);
