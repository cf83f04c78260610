#include "base/text.h"

#include <openssl/asn1.h>
#include <string.h>

bool text_equal(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "") == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = text ? strlen(text) : 0, tail = strlen(suffix);
    return tail == 0 || (length >= tail && strcmp(text + length - tail, suffix) == 0);
}

int text_index(const char *text, const char *const names[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(text, names[i]))
            return (int)i;
    return -1;
}

size_t text_decode(const char *text, uint32_t *character)
{
    unsigned long value = (unsigned char)*text;
    int length = value < 0x80 ? value > 0 : UTF8_getc((const unsigned char *)text, (int)strnlen(text, 4), &value);
    if (length <= 0 || value > 0x10FFFF)
        return 0;
    *character = (uint32_t)value;
    return (size_t)length;
}

bool text_is_utf8(const char *text)
{
    uint32_t character;
    for (size_t length = 0; !text_empty(text); text += length)
        if (!(length = (unsigned char)*text < 0x80 ? 1 : text_decode(text, &character)))
            return false;
    return true;
}

void text_copy(char *destination, size_t size, const char *text)
{
    text = text ? text : "";
    const char *ending = strlen(text) < size ? "" : "...";
    size_t room = size - strlen(ending) - 1, used = 0;
    while (text[used]) {
        uint32_t character;
        size_t length = text_decode(text + used, &character), taken = length ? length : 1;
        if (used + taken > room)
            break;
        memmove(destination + used, length ? text + used : "?", taken);
        used += taken;
    }
    memcpy(destination + used, ending, strlen(ending) + 1);
}
