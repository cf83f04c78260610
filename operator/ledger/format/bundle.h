/* Short-lived accounts of one result, packed together: a frame of texts that each end in a NUL, five for each account.
 * Pure. */
#pragma once

#include "ledger/format/frame.h"
#include "ledger/format/usage.h"

typedef struct {
    Account account;
    int64_t copies; /* how many bundles are known to have it, with this one */
} BundledAccount;

/* The zero value is empty. One saves work by serving many in turn. */
typedef struct {
    ARRAY(BundledAccount) accounts;

    /* Private. */
    Buffer text;
    Framer framer;
} Bundle;

/* Appends a frame of the first of these accounts, as many as fill one, and returns their number. */
size_t bundle_pack(Bundle *bundle, const BundledAccount *accounts, size_t count, Buffer *out);
/* It must hold `count`, which last until the next call. After a failure it has none. */
int bundle_open(Bundle *bundle, const char *frame, size_t length, int64_t count, Error *error);
void bundle_done(Bundle *bundle);
