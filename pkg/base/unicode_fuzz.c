#include <iconv.h>

#include "base/fuzzing.h"
#include "base/unicode.h"

/* False if iconv refuses the bytes. */
static bool decode_utf16(char *bytes, size_t length, Buffer *out)
{
    size_t room = 2 * length;
    AUTO(freep) char *decoded = xcalloc(room, 1);
    char *end = decoded;
    iconv_t converter = iconv_open("UTF-8", *bytes == '\xFE' ? "UTF-16BE" : "UTF-16LE");
    REQUIRE(converter != (iconv_t)-1);
    bool valid = iconv(converter, &bytes, &length, &end, &room) == 0;
    iconv_close(converter);
    buffer_append(out, decoded, (size_t)(end - decoded));
    return valid;
}

static bool is_utf8(const Buffer *text)
{
    for (size_t at = 0; at < text->length; at += strlen(text->data + at) + 1)
        if (!text_is_utf8(text->data + at))
            return false;
    return true;
}

static void fuzz(char *text, size_t length)
{
    AUTO(buffer_done) Buffer ours = {0};
    buffer_append(&ours, text, length);
    unicode_normalize(&ours);
    REQUIRE(!text_after(ours.data, "\xEF\xBB\xBF") && !memmem(buffer_text(&ours), ours.length, "\n\xEF\xBB\xBF", 4));
    if (!text_after(text, "\xFF\xFE") && !text_after(text, "\xFE\xFF")) {
        REQUIRE(memmem(text, length, "\xEF\xBB\xBF", 3) ||
                same_bytes(&ours, &(Buffer){.data = text, .length = length}));
        return;
    }
    AUTO(buffer_done) Buffer theirs = {0};
    bool valid = decode_utf16(text, length, &theirs);
    unicode_normalize(&theirs);
    REQUIRE(valid ? same_bytes(&ours, &theirs) : !is_utf8(&ours));
}
