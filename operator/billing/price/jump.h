/* Prices that an edit has moved so far that it may be a slip of the decimal point. Pure. */
#pragma once

#include "api/costmodel.h"

enum { JUMP_FACTOR = 10 };

/* A message for each price and override that the edit moves by JUMP_FACTOR or more in the hour. An override that comes
 * or goes moves from or to its entry's price. The messages lie in the arena, and the caller calls array_done(). */
Strings price_jumps(const CostModel *before, const CostModel *after, int64_t hour, Arena *arena);
