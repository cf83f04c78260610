/* The ledger: every hour, every result and every line. Statuses and reports are views of it.
 *
 * A Ledger is for one thread at a time. All else in this folder runs between ledger_begin() and ledger_end(), and
 * reports no error of its own: after a failure it does nothing and finds nothing, and ledger_end() says why. So trust
 * what was read, and act on it outside the ledger, only once ledger_end() has succeeded. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

typedef struct Ledger Ledger;

typedef enum { LEDGER_READ, LEDGER_WRITE } LedgerAccess;

/* `location` is the path of an SQLite file or a postgresql:// URL. For writing, the ledger is created or migrated as
 * need be; an older one is read as it is. ERROR_NOT_FOUND means that the location itself is wrong. */
Ledger *ledger_open(const char *location, LedgerAccess access, Error *error);
void ledger_closep(Ledger **pointer);

enum { QUICK_CHECK_LIMIT = 16 * 1024 * 1024 };

/* Looks for damage in the storage itself, by reading all of it in a transaction of its own. A thorough check also holds
 * the indexes to the tables. A quick one passes over a file of more bytes than its limit. */
int ledger_check_storage(Ledger *ledger, bool thorough, Error *error);

typedef struct {
    int64_t used, room; /* bytes */
} LedgerSpace;

/* Outside a transaction. False if it cannot be told, as of PostgreSQL. */
bool ledger_space(Ledger *ledger, LedgerSpace *space);
/* Has its file been deleted or swapped, or its server gone, since it was opened? Then it must be opened again. */
bool ledger_replaced(Ledger *ledger);

/* Frees what it keeps for speed, but for the few ids of documents, when it will not be used for a while. */
void ledger_rest(Ledger *ledger);

/* After the next transaction, one fails if the ledger lacks a commit of this biller's that it had then, or at this
 * connection's last write. Behind a connection pool, a failover to a replica that lags breaks no connection. The name
 * must outlive the ledger. */
void ledger_follow(Ledger *ledger, const char *biller);

/* A read that begins within another transaction is part of it, and sees the same moment. */
void ledger_begin(Ledger *ledger, LedgerAccess access);
/* Commits, or leaves the ledger as it was. The error names the ledger. */
int ledger_end(Ledger *ledger, Error *error);
/* Makes ledger_end() fail with this error. */
void ledger_abort(Ledger *ledger, const Error *error);
bool ledger_failed(const Ledger *ledger);

/* Terms and recipes are stored once each, and known by a number. */
int64_t ledger_store_document(Ledger *ledger, const char *text);
const char *ledger_document(Ledger *ledger, int64_t id, Arena *arena);
