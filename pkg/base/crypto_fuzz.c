#include "base/crypto.h"
#include "base/fuzzing.h"

static void require_reads_back(const Buffer *bytes)
{
    AUTO(buffer_done) Buffer encoded = {0};
    AUTO(buffer_done) Buffer decoded = {0};
    base64_encode(buffer_text(bytes), bytes->length, &encoded);
    REQUIRE(base64_decode(buffer_text(&encoded), &decoded, &(Error){0}) == 0 && same_bytes(bytes, &decoded));
}

static void fuzz(char *text, size_t length)
{
    require_reads_back(&(Buffer){.data = text, .length = length});

    AUTO(buffer_done) Buffer bytes = {0};
    Error error;
    if (!succeeded(base64_decode(text, &bytes, &error), &error))
        return;
    size_t digits = 0;
    for (; *text; text++) {
        bool digit = strchr("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", *text);
        REQUIRE(digit || strchr("= \t\n\v\f\r", *text));
        digits += digit;
    }
    REQUIRE(bytes.length == digits * 6 / 8);
}
