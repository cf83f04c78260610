#include "yaml/respell.h"

#include <string.h>

#include "base/text.h"

#define SPACE " \t\r\n"

enum { ESCAPE_LENGTH = 6 };

/* The code unit of the \uXXXX at `at`, or 0. */
static uint32_t escaped_unit(const char *at)
{
    if (!text_after(at, "\\u"))
        return 0;
    char digits[5] = {0};
    memcpy(digits, at + 2, strnlen(at + 2, 4));
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

/* Copies one character or escape of a string, and returns what follows. */
static const char *copy_character(const char *at, Buffer *out)
{
    uint32_t high = escaped_unit(at), low = high ? escaped_unit(at + ESCAPE_LENGTH) : 0, character = 0;
    if ((high & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
        buffer_printf(out, "\\U%08X", 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF));
        return at + 2 * ESCAPE_LENGTH;
    }
    size_t length = *at == '\\' && at[1] ? 2 : text_decode(at, &character);
    length = length ? length : 1;
    if ((character >= 0x7F && character <= 0x9F) || character == 0x2028 || character == 0x2029)
        buffer_printf(out, "\\u%04X", character);
    else
        buffer_append(out, at, length);
    return at + length;
}

/* Is the string that starts here a member's name? */
static bool is_name(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return *at && at[1 + strspn(at + 1, SPACE)] == ':';
}

/* Copies from a brace to its partner and returns what follows, or NULL at anything that JSON does not have. */
static const char *copy_object(const char *at, Buffer *out)
{
    size_t depth = 0;
    char previous = '\0'; /* that is not space */
    do {
        if (*at == '"') {
            /* Without this mark, YAML wants the colon on the same line and within 1024 characters. */
            if ((previous == '{' || previous == ',') && is_name(at))
                buffer_add(out, "? ");
            buffer_add_char(out, *at++);
            while (*at && *at != '"')
                at = copy_character(at, out);
        }
        if (!*at || !strchr("\"{}[],: \t\r\n0123456789+-.Etruefalsn", *at))
            return NULL;
        depth += (*at == '{') - (*at == '}');
        buffer_append(out, *at == '\t' ? " " : at, 1);
        if (!strchr(SPACE, *at))
            previous = *at;
        at++;
    } while (depth);
    return at;
}

bool respell_json(const char *text, size_t length, Buffer *out)
{
    if (!length || !memchr(text, '{', length) || memchr(text, '\0', length))
        return false;
    AUTO(buffer_done) Buffer copy = {0};
    buffer_append(&copy, text, length);
    const char *at = text_after(copy.data, "\xEF\xBB\xBF") ? copy.data + 3 : copy.data;
    buffer_add_char(out, '[');
    while (at && *at) {
        if (*at == '{') {
            at = copy_object(at, out);
            buffer_add_char(out, ',');
        } else if (*at == '\n') {
            buffer_add_char(out, *at++);
        } else {
            at = strchr(" \t\r", *at) ? at + 1 : NULL;
        }
    }
    buffer_add_char(out, ']');
    return at != NULL;
}
