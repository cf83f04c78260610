/* One resource's points in one hour. They must all be kept until the last series has arrived, since any series may
 * belong to any resource, so they are packed: a steady gauge takes a few bytes, a restless one 6 to 10 a point. */
#pragma once

#include "base/buffer.h"
#include "base/decimal.h"

/* Points are never negative, so this marks a step that has none. */
#define NO_POINT ((Decimal){-1})

static inline bool point_present(Decimal point)
{
    return point.units >= 0;
}

/* Appends the packed form of `count` points. */
void points_pack(const Decimal *points, size_t count, Buffer *packed);
/* Takes the same count as was packed, and returns the length of the packed form. */
size_t points_unpack(const char *packed, Decimal *points, size_t count);
