#include "prom/token.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == ':';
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
    bool number = isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)at[1]));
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
