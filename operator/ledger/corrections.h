/* The corrections that have been started. Each has a record for every cluster that it runs on. */
#pragma once

#include "base/array.h"
#include "base/decimal.h"
#include "ledger/ledger.h"

typedef struct {
    int64_t id;
    const char *cluster, *model, *name;
    int64_t from, to;
    const char *scope; /* all that it was asked to do, in words */
    const char *reason;
    const char *note;
    const char *failure; /* why one of its hours was given up, or "" */
} StartedCorrection;

typedef ARRAY(StartedCorrection) StartedCorrections;

typedef struct {
    Decimal delta; /* so far */
    int64_t hours_left;
    const char *trouble; /* why one of the hours that are left failed its last try, or "" */
} CorrectionProgress;

/* Oldest first. Text is put in the arena, and the caller calls array_done(). */
StartedCorrections ledger_corrections(Ledger *ledger, Arena *arena);
CorrectionProgress ledger_correction_progress(Ledger *ledger, int64_t id, Arena *arena);

/* Stores it without a note or failure, and returns its id. */
int64_t ledger_add_correction(Ledger *ledger, const StartedCorrection *correction);
void ledger_note_correction(Ledger *ledger, int64_t id, const char *note);
/* Keeps the first failure. */
void ledger_fail_correction(Ledger *ledger, int64_t id, const char *failure);
/* Files the corrections of one cluster under another. */
void ledger_move_corrections(Ledger *ledger, const char *from, const char *to);
