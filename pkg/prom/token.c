#include "prom/token.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == ':';
}

static bool starts_number(const char *at)
{
    return isdigit((unsigned char)at[*at == '.']);
}

static const char *skip_space_and_comments(const char *at)
{
    while (isspace((unsigned char)*at) || *at == '#')
        at += *at == '#' ? strcspn(at, "\r\n") : 1;
    return at;
}

static Token scan_string(const char *start)
{
    bool raw = *start == '`';
    const char *at = start + 1;
    for (; *at && *at != *start && (raw || *at != '\n'); at++)
        at += !raw && *at == '\\' && at[1];
    return *at == *start ? (Token){TOKEN_STRING, start, at + 1} : (Token){TOKEN_UNCLOSED, start, at};
}

Token token_scan(const char *at)
{
    const char *start = at = skip_space_and_comments(at);
    if (!*at)
        return (Token){TOKEN_END, at, at};
    if (strchr("\"'`", *at))
        return scan_string(at);
    bool number = starts_number(at);
    while (is_word_character(*at) || (number && *at == '.'))
        at++;
    return at == start ? (Token){TOKEN_SYMBOL, start, at + 1} : (Token){number ? TOKEN_NUMBER : TOKEN_WORD, start, at};
}

bool token_is_symbol(Token token, const char *symbols)
{
    return token.kind == TOKEN_SYMBOL && strchr(symbols, *token.start);
}

bool token_is_word(Token token, const char *word)
{
    size_t length = (size_t)(token.end - token.start);
    return token.kind == TOKEN_WORD && length == strlen(word) && strncasecmp(token.start, word, length) == 0;
}

bool token_is_one_of(Token token, const char *const *words)
{
    while (*words && !token_is_word(token, *words))
        words++;
    return *words != NULL;
}

bool token_is_keyword(Token token)
{
    static const char *const keywords[] = {"and", "or", "unless", "atan2", "bool", "offset", "inf", "nan", NULL};
    return token_is_one_of(token, keywords);
}

bool token_is_group(Token token)
{
    return token_is_word(token, "group_left") || token_is_word(token, "group_right");
}

bool token_is_label(const char *text)
{
    Token token = token_scan(text);
    return token.kind == TOKEN_WORD && token.start == text && !*token.end && !strchr(text, ':') &&
           strncmp(text, "__", 2) != 0;
}

Token token_skip_to(Token token, const char *symbol)
{
    while (token.kind != TOKEN_END && !token_is_symbol(token, symbol))
        token = token_scan(token.end);
    return token;
}

const char *token_text(Token token, Arena *arena)
{
    return arena_strndup(arena, token.start, (size_t)(token.end - token.start));
}

const char *token_unquoted(Token token, Arena *arena)
{
    size_t margin = token.kind == TOKEN_STRING;
    return token_text((Token){token.kind, token.start + margin, token.end - margin}, arena);
}

const char *token_scan_duration(const char *at, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1},       {"m", MINUTE},    {"h", HOUR},
                 {"d", DAY},    {"w", 7 * DAY}, {"y", 365 * DAY}, {"", 1}};

    for (*seconds = 0; starts_number(at);) {
        char *end;
        double number = strtod(at, &end);
        size_t unit = 0;
        while (!(at = text_after(end, units[unit].name)))
            unit++;
        *seconds = fmin(*seconds + number * units[unit].seconds, 1000.0 * 365 * DAY);
    }
    return at;
}
