/* `ledger verify`: holds a ledger to itself, and to the arithmetic of a bill. */
#pragma once

#include "ledger/ledger.h"

typedef struct {
    int64_t hours, revisions, lines; /* that were checked */
    int64_t dropped;                 /* revisions whose lines are gone, so that only their totals were checked */
    int64_t faults;
    void (*on_fault)(const char *message);
} Audit;

/* Checks the storage, then works every revision out again from its usage and terms, and holds each line, subtotal and
 * total to that. Faults that it finds are counted, and are no failure of the call. */
int audit_ledger(Ledger *ledger, Audit *audit, Error *error);
