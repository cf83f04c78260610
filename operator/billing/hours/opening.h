/* Which of a model's hours are to be opened: those that have begun, have a price and are not in the ledger. Pure. */
#pragma once

#include "base/crypto.h"
#include "billing/hours/starts.h"
#include "billing/hours/stream.h"

typedef struct {
    bool changed;     /* if not, nothing is to be stored */
    ModelState state; /* to be stored, once the missing hours of every stream have been taken */
    Aliases renamed;
    int64_t from, to; /* only here can hours be missing */
    Streams streams;

    /* Private. */
    Arena arena;
    bool *exists; /* for each hour of the range, for each stream */
} Opening;

/* It refers to the arguments. The model must be valid. */
Opening opening_begin(const ModelState *stored, const ModelPlan *planned, int64_t now);
/* For each hour of the range that the ledger has. The aliases include those of `renamed`. */
void opening_note(Opening *opening, const Hour *hour, const Aliases *aliases);
/* After that. The caller calls array_done(). */
Assignments opening_take_missing(Opening *opening, Stream *stream);
void opening_done(Opening *opening);
