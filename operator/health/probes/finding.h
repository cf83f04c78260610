/* What a check concludes, and the lists of names that go into its message. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

/* From best to worst. */
typedef enum { SEVERITY_OK, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_BROKEN } Severity;

/* The message gives the cause, then the fix. It holds no count or time, so that a status at rest is not rewritten. */
typedef struct {
    Severity severity;
    const char *reason; /* for a condition */
    const char *message;
} Finding;

/* A warning that the check could not be made, with why. */
Finding finding_unchecked(const char *failure, Arena *arena);

/* Sorts the names and joins the first few distinct ones, each between two `quote`s. */
const char *names_join(Strings *names, const char *quote, Arena *arena);
