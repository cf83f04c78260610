#include "init/comment.h"

#include <string.h>

#include "base/text.h"

enum { WIDTH = 120 };

/* YAML refuses control characters, and some readers end a line at NEL, LS and PS. */
static bool is_printable(uint32_t character)
{
    return character >= 0x20 && (character < 0x7F || character >= 0xA0) && character != 0x2028 && character != 0x2029 &&
           character != 0xFEFF && character != 0xFFFE && character != 0xFFFF;
}

static const char *take_word(const char *text, Buffer *word)
{
    for (bool quoted = false; *text && (quoted || *text != ' ');) {
        uint32_t character = 0;
        size_t length = text_decode(text, &character);
        if (length && is_printable(character))
            buffer_append(word, text, length);
        else
            buffer_add_char(word, '?');
        quoted ^= character == '`';
        text += length ? length : 1;
    }
    return text;
}

void comment_write(Buffer *out, const char *first, const char *later, const char *text)
{
    size_t line = out->length;
    buffer_add(out, first);
    for (bool fresh = true; *(text += strspn(text, " ")); fresh = false) {
        AUTO(buffer_done) Buffer word = {0};
        text = take_word(text, &word);
        if (!fresh && out->length - line + 1 + word.length > WIDTH) {
            line = out->length + 1;
            buffer_printf(out, "\n%s", later);
        }
        buffer_printf(out, " %s", buffer_text(&word));
    }
    buffer_add_char(out, '\n');
}
