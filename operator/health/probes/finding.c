#include "health/probes/finding.h"

#include "base/buffer.h"
#include "base/text.h"

enum { NAMES_LISTED = 16, NAME_SIZE = 128 };

Finding finding_unchecked(const char *failure, Arena *arena)
{
    return (Finding){SEVERITY_WARNING, .message = arena_printf(arena, "not checked: %s", failure)};
}

const char *names_join(Strings *names, const char *quote, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_SORT(names, strings_compare);
    size_t listed = 0;
    ARRAY_FOREACH (name, names) {
        if (name > names->items && text_equal(*name, name[-1]))
            continue;
        if (listed++ == NAMES_LISTED) {
            buffer_add(&text, " and more");
            break;
        }
        char shown[NAME_SIZE];
        text_copy(shown, sizeof shown, *name);
        buffer_separate(&text, ", ");
        buffer_printf(&text, "%s%s%s", quote, shown, quote);
    }
    return arena_strdup(arena, buffer_text(&text));
}
