/* Finds what a web page, a chat or a word processor leaves in YAML. Nothing is mended, because kubectl would not. */
#pragma once

#include "base/array.h"
#include "base/error.h"

typedef struct {
    int line;          /* from 1 */
    bool structural;   /* it stands where YAML wants an indent, a dash, a colon or a quote */
    bool only_if_stop; /* JSON or a block of text may hold it, so it is at fault only where the scanner stops */
    char message[160]; /* what it is, its column, and what to do */
} Pasted;

typedef ARRAY(Pasted) PastedList;

enum { PASTED_LIMIT = 1000 };

/* The fence or tab that begins each line of UTF-8, and its first stray character, up to the limit. Comments are passed
 * over, as is a character between two that are not ASCII, where other scripts and emoji need it. */
PastedList pasted_find(const char *text, size_t length);
/* If such a thing may be why the text failed at `*line`, says so and moves the line to it. `stopped` means that
 * it was the scanner that failed. The parser's words stay, unless it stopped at that very line. */
void pasted_explain(const char *text, size_t length, bool stopped, int *line, Error *error);
