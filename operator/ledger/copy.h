/* Copies of a whole ledger, as it is at one moment. An operator may be writing it meanwhile. */
#pragma once

#include "ledger/ledger.h"

/* Into a ledger that is new or has never been used, all or nothing. An operator takes the copy for the original. */
int ledger_copy(Ledger *source, Ledger *target, Error *error);
/* Into a new SQLite file, which appears only once it is whole; or to standard output, for "-". */
int ledger_backup(Ledger *source, const char *path, Error *error);
