#pragma once

#include "base/crypto.h"
#include "base/map.h"
#include "ledger/format/usage.h"
#include "ledger/ledger.h"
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
    Progress committed;   /* its progress at this connection's last write, or else its first read */
};

/* Whatever writes hours must call it, unless no sum, phase or status can depend on that. */
void changes_note(Ledger *ledger, int64_t from, int64_t to);

#define SELECT_ACCOUNTS "SELECT id, project, namespace, labels, dimensions FROM accounts"

/* `sql` begins with SELECT_ACCOUNTS. The account is borrowed. */
void accounts_visit(Ledger *ledger, const char *sql, const Value *arguments,
                    void (*visit)(void *context, int64_t id, const Account *account), void *context);
