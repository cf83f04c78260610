/* The input is what follows the release and the namespace in a stored memo. */
#include "api/version.h"
#include "base/fuzzing.h"
#include "finance/bill/memo.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(arena_done) Arena arena = {0};
    AUTO(memo_done) Memo memo = {0};
    AUTO(memo_done) Memo again = {0};
    memo_decode(arena_printf(&arena, "{\"release\":\"" VERSION "\",\"namespace\":\"own\",%s", text), "own", &memo);
    const char *stored = memo_encode(&memo, "own", &arena);
    REQUIRE(stored);
    memo_decode(stored, "other", &again);
    REQUIRE(!map_count(&again.digests) && !*again.fingerprint.text);
    memo_decode(stored, "own", &again);
    REQUIRE(!text_is_utf8(text) || text_equal(memo_encode(&again, "own", &arena), stored));
}
