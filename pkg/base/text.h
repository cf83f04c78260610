/* Small questions about NUL-terminated text. NULL counts as "" throughout. */
#pragma once

#include "base/alloc.h"

static inline bool text_empty(const char *text)
{
    return !text || !*text;
}

/* `text`, or `fallback` if that is empty. */
static inline const char *text_or(const char *text, const char *fallback)
{
    return text_empty(text) ? fallback : text;
}

bool text_equal(const char *left, const char *right);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* The position of `text` among `count` names, or -1. */
int text_index(const char *text, const char *const names[], size_t count);

/* Decodes the character at `text` and returns its length in bytes, or 0 at the end or at invalid UTF-8. */
size_t text_decode(const char *text, uint32_t *character);
bool text_is_utf8(const char *text);
/* Copies into `size` bytes (at least 4). Invalid bytes become '?', and what does not fit becomes "...". */
void text_copy(char *destination, size_t size, const char *text);
