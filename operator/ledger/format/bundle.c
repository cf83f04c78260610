#include "ledger/format/bundle.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum { FULL_ACCOUNTS = 1024, FULL_BYTES = 512 * 1024, TEXTS = 5 };

size_t bundle_pack(Bundle *bundle, const BundledAccount *accounts, size_t count, Buffer *out)
{
    Buffer *text = &bundle->text;
    buffer_truncate(text, 0);
    size_t taken = 0;
    for (; taken < count && taken < FULL_ACCOUNTS && text->length < FULL_BYTES; taken++) {
        const Account *account = &accounts[taken].account;
        buffer_printf(text, "%s%c%s%c%s%c%s%c%" PRId64 "%c", account->project, 0, account->namespace, 0,
                      account->labels, 0, text_or(account->dimensions, ""), 0, accounts[taken].copies, 0);
    }
    frame_pack(&bundle->framer, text, out);
    return taken;
}

/* Returns whether the text ends where an account does. */
static bool split(Bundle *bundle)
{
    const char *at = buffer_text(&bundle->text), *const end = at + bundle->text.length;
    while (at < end && bundle->accounts.count < FULL_ACCOUNTS) {
        const char *texts[TEXTS];
        for (size_t i = 0; i < TEXTS; i++) {
            if (at >= end)
                return false;
            texts[i] = at;
            at += strlen(at) + 1;
        }
        *ARRAY_PUSH(&bundle->accounts) =
            (BundledAccount){{texts[0], texts[1], texts[2], texts[3]}, strtoll(texts[4], NULL, 10)};
    }
    return at == end;
}

int bundle_open(Bundle *bundle, const char *frame, size_t length, int64_t count, Error *error)
{
    bundle->accounts.count = 0;
    buffer_truncate(&bundle->text, 0);
    const char *fault = frame_unpack(&bundle->framer, frame, length, &bundle->text);
    if (!fault && split(bundle) && (int64_t)bundle->accounts.count == count)
        return 0;
    bundle->accounts.count = 0;
    return error_set(error, ERROR_INVALID, "stored accounts are damaged (%s); restore a backup",
                     text_or(fault, "they are not as many as their row says"));
}

void bundle_done(Bundle *bundle)
{
    array_done(&bundle->accounts);
    buffer_done(&bundle->text);
    framer_done(&bundle->framer);
}
