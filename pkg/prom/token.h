/* Private to pkg/prom: the tokens of PromQL. Space and comments are passed over. */
#pragma once

#include "base/arena.h"

#define TOKEN_WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_UNCLOSED, TOKEN_SYMBOL } TokenKind;

/* A string includes its quotes. A symbol is one character. */
typedef struct {
    TokenKind kind;
    const char *start, *end;
} Token;

/* The token that follows `at`. A number takes its letters along (5m, 1e3, 0x1F), so they are never a word. */
Token token_scan(const char *at);
/* Is it one of the characters of `symbols`? */
bool token_is_symbol(Token token, const char *symbols);
/* Whatever its case. `words` ends with NULL. */
bool token_is_word(Token token, const char *word);
bool token_is_one_of(Token token, const char *const *words);
/* An operator or constant that is spelt as a word. */
bool token_is_keyword(Token token);
/* group_left or group_right. A parenthesis straight after one is read as its list of labels. */
bool token_is_group(Token token);
/* Can the text stand as a label's name without quotes? Those that begin with __ are the server's own, and do not. */
bool token_is_label(const char *text);
/* The first token from this one on that is the symbol, or else the end. */
Token token_skip_to(Token token, const char *symbol);

/* Copies of its text: as it is written, and without the quotes of a string. Escapes stay. */
const char *token_text(Token token, Arena *arena);
const char *token_unquoted(Token token, Arena *arena);

/* Reads a duration as any of the servers takes one (1y, 1m30s, 1.5h, or 90 for seconds), and returns what follows.
 * Where none begins, that is `at`, and the seconds are 0. They are cut off far below what 64 bits hold. */
const char *token_scan_duration(const char *at, double *seconds);
