/* Who has been charged, without the charges. */
#pragma once

#include "ledger/format/usage.h"
#include "ledger/ledger.h"

typedef ARRAY(int64_t) RevisionIds;

typedef struct {
    int64_t id;
    int64_t row;    /* the id that it is stored under: its own, or that of the first in its bundle */
    int64_t copies; /* 0 unless it is in a bundle */
    Account account;
} StoredAccount;

/* The account is borrowed. */
typedef void AccountVisit(void *context, const StoredAccount *stored);

/* The accounts that these results charge, or with NULL all that any result ever has. One may come more than once, also
 * under several ids. */
void ledger_visit_accounts(Ledger *ledger, const RevisionIds *revisions, AccountVisit *visit, void *context);
/* Any result that is stored later has a higher id. */
int64_t ledger_last_revision(Ledger *ledger);
/* Without reading them. It may be one too many. */
int64_t ledger_count_accounts(Ledger *ledger);
