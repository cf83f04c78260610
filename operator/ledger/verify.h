/* Checks a ledger against itself. */
#pragma once

#include "ledger/ledger.h"

typedef struct {
    int64_t hours, revisions, lines; /* that were checked */
    int64_t faults;
    void (*on_fault)(const char *message);
} Verification;

/* Checks the storage, then works every revision out again from its usage and terms, and holds each line, subtotal and
 * total to that. Faults that it finds are counted, and are no failure of the call. */
int ledger_verify(Ledger *ledger, Verification *verification, Error *error);
