#include "report/preview/markdown.h"

#include <string.h>

static void add_fence(Buffer *out, const char *text)
{
    size_t longest = 0;
    for (size_t run; (text = strchr(text, '`')); text += run) {
        run = strspn(text, "`");
        longest = run > longest ? run : longest;
    }
    for (size_t i = 0; i <= longest; i++)
        buffer_add_char(out, '`');
}

void markdown_add_text(Buffer *out, const char *text, bool in_table)
{
    if (!*text)
        return;
    const char *padding = strchr(text, '`') ? " " : "";
    add_fence(out, text);
    buffer_add(out, padding);
    for (const char *at = text; *at; at++) {
        /* Renderers disagree on whether a backslash before an escaped bar undoes the escape. */
        if ((unsigned char)*at < ' ' || *at == '\x7F' || (in_table && *at == '\\' && at[1] == '|'))
            buffer_printf(out, "\\x%02x", (unsigned char)*at);
        else
            buffer_printf(out, "%s%c", in_table && *at == '|' ? "\\" : "", *at);
    }
    buffer_add(out, padding);
    add_fence(out, text);
}
