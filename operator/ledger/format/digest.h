/* A result's digest tells whether a new measurement changes anything, and whether stored lines have been tampered with.
 * It is stored with the version of its form and always compared in that form, so a later form may take in more. */
#pragma once

#include "base/crypto.h"
#include "ledger/format/charges.h"
#include "ledger/format/terms.h"

enum { DIGEST_VERSION = 2 };

/* The usage is sorted, and the charges are for it. */
typedef struct {
    const Terms *terms;
    const Usage *usage;
    const Charges *charges;
    Phase phase;
} Result;

/* In the form DIGEST_VERSION. */
Digest result_digest(const Result *result);
bool result_has_digest(const Result *result, int64_t version, const char *digest);
