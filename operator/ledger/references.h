/* Do the tables agree on which rows exist? */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

/* A message for each way in which they do not, in the arena. The caller calls array_done(). */
Strings ledger_broken_references(Ledger *ledger, Arena *arena);
