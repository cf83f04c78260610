/* What every unit test includes: cmocka with its prerequisites, and a few assertions of our own. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" does not contain \"%s\"", text ? text : "(null)", part);
}

/* For a row of a table, which a failure names. */
static inline void assert_case(const char *name, const char *actual, const char *expected)
{
    if (strcmp(actual, expected) != 0)
        fail_msg("%s:\n     got \"%s\"\nexpected \"%s\"", name, actual, expected);
}

static inline void assert_ok(int result, const Error *error)
{
    if (result < 0)
        fail_msg("failed: %s", error->message);
}

static inline void assert_fails(int result, const Error *error, const char *part)
{
    assert_int_equal(result, -1);
    assert_contains(error->message, part);
}

/* A seeded generator (SplitMix64), so that a property test fails the same way every time. */
static inline uint64_t testing_random(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}
