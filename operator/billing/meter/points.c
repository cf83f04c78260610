/* The packed form is a list of runs of equal points: a varint of length and kind, then a varint of the value. */
#include "billing/meter/points.h"

typedef enum { RUN_ABSENT, RUN_INTEGER, RUN_FRACTION, RUN_KINDS } RunKind;

static void put_varint(DecimalUnits value, Buffer *packed)
{
    unsigned char bytes[19];
    size_t length = 0;
    for (; value > 0x7F; value >>= 7)
        bytes[length++] = (unsigned char)(value | 0x80);
    bytes[length++] = (unsigned char)value;
    buffer_append(packed, bytes, length);
}

static DecimalUnits take_varint(const char **packed)
{
    DecimalUnits value = 0;
    for (int shift = 0;; shift += 7) {
        unsigned char byte = (unsigned char)*(*packed)++;
        value |= (DecimalUnits)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}

void points_pack(const Decimal *points, size_t count, Buffer *packed)
{
    const DecimalUnits one = decimal_from_integer(1).units;
    for (size_t first = 0, end = 0; first < count; first = end) {
        DecimalUnits units = points[first].units, whole = units / one;
        while (end < count && points[end].units == units)
            end++;
        RunKind kind = !point_present(points[first]) ? RUN_ABSENT : whole * one == units ? RUN_INTEGER : RUN_FRACTION;
        put_varint((DecimalUnits)(end - first) * RUN_KINDS + kind, packed);
        if (kind != RUN_ABSENT)
            put_varint(kind == RUN_INTEGER ? whole : units, packed);
    }
}

size_t points_unpack(const char *packed, Decimal *points, size_t count)
{
    const char *start = packed;
    const DecimalUnits one = decimal_from_integer(1).units;
    for (const Decimal *end = points + count; points < end;) {
        size_t header = (size_t)take_varint(&packed);
        RunKind kind = header % RUN_KINDS;
        Decimal point =
            kind == RUN_ABSENT ? NO_POINT : (Decimal){take_varint(&packed) * (kind == RUN_INTEGER ? one : 1)};
        for (size_t length = header / RUN_KINDS; length > 0; length--)
            *points++ = point;
    }
    return (size_t)(packed - start);
}
