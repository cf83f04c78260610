#include "prom/compare.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "prom/token.h"

/* Moves past the escape at `*at`, and returns the character that it spells by number, or 0 for one such as \n. */
static unsigned long take_escape(const char **at, const char *end)
{
    char kind = (*at)[1], digits[9] = "";
    bool octal = isdigit((unsigned char)kind);
    size_t length = octal ? 3 : kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    for (*at += octal ? 1 : 2; strlen(digits) < length && *at < end; ++*at)
        digits[strlen(digits)] = **at;
    return strtoul(digits, NULL, octal ? 8 : 16);
}

/* Only letters, digits and the signs of a regular expression count, which Prometheus prints without escapes. */
static const char *essence_of_string(Token token, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    for (const char *at = token.start + 1, *end = token.end - 1; at < end;) {
        unsigned long character = *at == '\\' && *token.start != '`' ? take_escape(&at, end) : (unsigned char)*at++;
        if (character && character < 0x80 && (isalnum((int)character) || strchr("_:.*+?|/$-", (int)character)))
            buffer_add_char(&text, (char)character);
    }
    return arena_strdup(arena, buffer_text(&text));
}

/* A duration counts as its seconds. Returns what follows. */
static const char *add_number(const char *start, Arena *arena, Strings *parts)
{
    AUTO(buffer_done) Buffer digits = {0};
    const char *end = start + strspn(start, "0123456789_.");
    for (const char *at = start; at < end; at++)
        buffer_append(&digits, at, *at != '_');
    char *after;
    double value = strtod(start, &after);
    if (after < end)
        value = strtod(buffer_text(&digits), NULL);
    else
        end = after;
    if (isalpha((unsigned char)*end))
        end = token_scan_duration(start, &value);
    if (value != 0) /* as in offset 0s */
        *ARRAY_PUSH(parts) = arena_printf(arena, "%.12g", value);
    return end + (*end == ':'); /* of a subquery */
}

static Strings parts_of(const char *query, Arena *arena)
{
    /* Prometheus drops these where they say nothing, and adds the last to a quoted name. */
    static const char *const optional[] = {"by", "ignoring", "group_left", "group_right", "offset", "__name__", NULL};
    Strings parts = {0};
    for (Token token = token_scan(query); token.kind != TOKEN_END; token = token_scan(token.end)) {
        if (token.kind == TOKEN_NUMBER)
            token.end = add_number(token.start, arena, &parts);
        else if (token.kind == TOKEN_STRING)
            *ARRAY_PUSH(&parts) = essence_of_string(token, arena);
        else if (*token.start == ':' && !isalpha((unsigned char)token.start[1]))
            token.end = token.start + 1;
        else if (!token_is_symbol(token, "(){}[],+=") && !token_is_one_of(token, optional))
            *ARRAY_PUSH(&parts) = token_text(token, arena);
    }
    return parts;
}

/* Keywords may be written in any case. */
static int compare_parts(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

bool promql_alike(const char *left, const char *right)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings ours = parts_of(left, &arena);
    AUTO(array_done) Strings theirs = parts_of(right, &arena);
    ARRAY_SORT(&ours, compare_parts);
    ARRAY_SORT(&theirs, compare_parts);
    bool alike = ours.count == theirs.count;
    for (size_t i = 0; alike && i < ours.count; i++)
        alike = compare_parts(&ours.items[i], &theirs.items[i]) == 0;
    return alike;
}
