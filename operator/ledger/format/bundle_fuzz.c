#include "base/fuzzing.h"
#include "ledger/format/bundle.h"

/* The input becomes a sound frame, with NULs for commas. What is read from it must be read again once it is packed. */
static void fuzz(char *text, size_t length)
{
    enum { COUNT = 2 };
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(text[i] == ',' ? '\0' : text[i]);
    AUTO(bundle_done) Bundle first = {0}, second = {0};
    AUTO(buffer_done) Buffer frame = {0};
    frame_pack(&first.framer, &(Buffer){text, length, length}, &frame);
    Error error;
    if (!succeeded(bundle_open(&first, frame.data, frame.length, COUNT, &error), &error))
        return;
    buffer_truncate(&frame, 0);
    REQUIRE(bundle_pack(&second, first.accounts.items, COUNT, &frame) == COUNT);
    REQUIRE(bundle_open(&second, frame.data, frame.length, COUNT, &error) == 0);
    for (size_t i = 0; i < COUNT; i++) {
        const BundledAccount *read = &first.accounts.items[i], *again = &second.accounts.items[i];
        REQUIRE(account_compare(&read->account, &again->account) == 0 && read->copies == again->copies);
    }
}
