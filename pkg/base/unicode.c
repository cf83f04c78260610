#include "base/unicode.h"

#include <openssl/asn1.h>

#include "base/text.h"

static uint32_t unit_at(const Buffer *text, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    bool big_endian = bytes[0] == 0xFE;
    return at + 1 < text->length ? (uint32_t)bytes[at + !big_endian] << 8 | bytes[at + big_endian] : UINT32_MAX;
}

/* iconv would load a module for UTF-16, which the image does not have. */
static void decode_utf16(Buffer *text)
{
    Buffer decoded = {0};
    for (size_t at = 0; at < text->length; at += 2) {
        uint32_t character = unit_at(text, at), low = unit_at(text, at + 2);
        if ((character & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
            character = 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
            at += 2;
        }
        unsigned char bytes[4] = {0xFF};
        int length = UTF8_putc(bytes, sizeof bytes, character);
        buffer_append(&decoded, bytes, length > 0 ? (size_t)length : 1);
    }
    buffer_done(text);
    *text = decoded;
}

void unicode_normalize(Buffer *text)
{
    if (text_after(text->data, "\xFF\xFE") || text_after(text->data, "\xFE\xFF"))
        decode_utf16(text);
    size_t kept = 0;
    for (size_t at = 0; at < text->length;) {
        if ((!kept || text->data[kept - 1] == '\n') && text_after(text->data + at, "\xEF\xBB\xBF"))
            at += 3;
        else
            text->data[kept++] = text->data[at++];
    }
    buffer_truncate(text, kept);
}
