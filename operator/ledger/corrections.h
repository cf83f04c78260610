/* The ledger's record of the corrections that have been started, one for each cluster. */
#pragma once

#include "api/costmodel.h"
#include "ledger/ledger.h"

typedef struct {
    Decimal delta; /* so far */
    int64_t hours_left;
    const char *trouble; /* why one of the hours that are left failed its last try, or "" */
    const char *failure; /* why one was given up, or "" */
    const char *note;
    const char *ran_as; /* what it was asked to do, if it has been edited since; or "" */
} CorrectionProgress;

/* The correction's number, or 0 if it has not been started. It is known by its name, together with its model's name or
 * its range, so that neither editing it nor renaming the model runs it again. */
int64_t ledger_find_correction(Ledger *ledger, const char *cluster, const char *model, const Correction *correction);
int64_t ledger_add_correction(Ledger *ledger, const char *cluster, const char *model, const Correction *correction);
void ledger_note_correction(Ledger *ledger, int64_t id, const char *note);
/* Keeps the first failure. */
void ledger_fail_correction(Ledger *ledger, int64_t id, const char *failure);

/* "correction NAME: REASON", as its revisions give it. */
const char *ledger_correction_reason(Ledger *ledger, int64_t id, Arena *arena);
CorrectionProgress ledger_correction_progress(Ledger *ledger, int64_t id, const Correction *correction, Arena *arena);
