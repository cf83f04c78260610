#pragma once

#include "base/crypto.h"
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
    LedgerAccess access;  /* of the present transaction */
    const char *followed; /* the biller that ledger_follow() named, or NULL */
    Progress committed;   /* its progress at this connection's last write, or else its first read */
};
