#pragma once

#include "base/crypto.h"
#include "base/map.h"
#include "ledger/accounts.h"
#include "ledger/format/bundle.h"
#include "ledger/hours.h"
#include "ledger/sql/database.h"

/* How far a biller has got. */
typedef struct {
    Digest id;
    int64_t commits;
} Progress;

struct Ledger {
    Database database;
    Buffer name;          /* its location, without any password */
    int joined;           /* the reads that have begun within the present transaction, and it itself */
    LedgerAccess access;  /* of the present transaction */
    const char *followed; /* the biller that ledger_follow() named, or NULL */
    Map documents;        /* their text by id, as they never change */
    Map document_ids;     /* by digest, which spares other writers a round trip under the lock for each */
    Progress committed;   /* its progress at this connection's last write, or else its first read */
};

/* Whatever writes hours must call it, unless no sum, phase or status can depend on that. */
void changes_note(Ledger *ledger, int64_t from, int64_t to);

/* The column `heir` of an hour that `opener` opened and `model` owns. */
Value heir_of(const char *opener, const char *model);

#define ACCOUNT_COLUMNS "a.id, a.bundled, a.project, a.namespace, a.labels, a.dimensions, a.bundle"
#define SELECT_ACCOUNTS "SELECT " ACCOUNT_COLUMNS " FROM accounts a"

/* The last row of accounts that was read. The zero value has none. */
typedef struct {
    int64_t id;
    Account account; /* if the bundle is empty */
    Bundle bundle;
} AccountRow;

/* Reads ACCOUNT_COLUMNS, which are the last of the row. Where they are NULL, it keeps the bundle that it has. */
int account_row_read(AccountRow *row, Rows *rows, Error *error);
/* Whether it has that account, which is then borrowed from it. */
bool account_row_find(const AccountRow *row, int64_t id, StoredAccount *stored);
void account_row_done(AccountRow *row);

/* `sql` begins with SELECT_ACCOUNTS. */
void accounts_visit(Ledger *ledger, const char *sql, const Value *arguments, AccountVisit *visit, void *context);
/* Fills in the id of each subtotal's account, and stores those that the ledger lacks. */
void accounts_number(Ledger *ledger, HourId hour, const Charges *charges, int64_t *ids);
