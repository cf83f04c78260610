/* What every libFuzzer target includes. It defines fuzz(), and states its properties with REQUIRE. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fuzzing_fail(__FILE__, __LINE__, #condition))

/* `text` is the input with a NUL added. It may hold others, and may be overwritten. */
static void fuzz(char *text, size_t length);

_Noreturn static inline void fuzzing_fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

/* Whether the call succeeded. A failure must have said why. */
static inline bool succeeded(int result, const Error *error)
{
    REQUIRE(result == 0 || (result == -1 && error->kind && *error->message && text_is_utf8(error->message)));
    return result == 0;
}

static inline bool same_bytes(const Buffer *left, const Buffer *right)
{
    return left->length == right->length && memcmp(buffer_text(left), buffer_text(right), left->length) == 0;
}

/* For a stream that may be cut anywhere: how many bytes to feed next, from 1 to 8. The input decides. */
static inline size_t piece_at(const char *text, size_t at, size_t length)
{
    size_t piece = 1 + (length + (unsigned char)text[at]) % 8;
    return piece < length - at ? piece : length - at;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(freep) char *text = memcpy(xcalloc(length + 1, 1), bytes, length);
    fuzz(text, length);
    return 0;
}
