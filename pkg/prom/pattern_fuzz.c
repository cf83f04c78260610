#include <regex.h>

#include "base/fuzzing.h"
#include "prom/pattern.h"
#include "prom/token.h"

/* The C library reads these as Prometheus does, and soon. */
static bool is_posix(const char *pattern)
{
    return strlen(pattern) < 64 && !pattern[strspn(pattern, TOKEN_WORD_CHARACTERS "|()?")] && !strstr(pattern, "(?");
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(arena_done) Arena arena = {0};
    const PatternNames found = pattern_names(text, &arena);
    REQUIRE(found.open || found.names.count);
    ARRAY_FOREACH (name, &found.names)
        REQUIRE(!(*name)[strspn(*name, TOKEN_WORD_CHARACTERS)]);
    if (found.open || !is_posix(text))
        return;

    regex_t compiled;
    REQUIRE(regcomp(&compiled, arena_printf(&arena, "^(%s)$", text), REG_EXTENDED | REG_NOSUB) == 0);
    ARRAY_FOREACH (name, &found.names) {
        REQUIRE(regexec(&compiled, *name, 0, NULL, 0) == 0);
        for (const char *end = *name; *end; end++)
            REQUIRE((regexec(&compiled, end, 0, NULL, 0) == 0) == strings_contain(&found.names, end));
    }
    regfree(&compiled);
}
