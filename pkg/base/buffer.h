/* A growable byte string, always NUL-terminated once written to. The zero value is empty. It has no maximum of its own:
 * whoever feeds it from a peer checks `length`. */
#pragma once

#include <stdarg.h>

#include "base/alloc.h"

typedef struct {
    char *data; /* NULL until the first write; buffer_text() never is */
    size_t length, capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
/* Appends so many bytes, and returns them for the caller to fill. */
char *buffer_extend(Buffer *buffer, size_t length) __attribute__((returns_nonnull));
void buffer_add(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char character);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF(2, 3);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) PRINTF(2, 0);
/* Adds `separator` unless the buffer is empty: for joining a list. */
void buffer_separate(Buffer *buffer, const char *separator);
/* Adds `text` percent-encoded, for a path segment or a query value. */
void buffer_add_escaped(Buffer *buffer, const char *text);

const char *buffer_text(const Buffer *buffer) __attribute__((returns_nonnull));
/* Shortens the contents to at most `length` bytes and keeps the memory. */
void buffer_truncate(Buffer *buffer, size_t length);
/* Drops white space from both ends. */
void buffer_trim(Buffer *buffer);
/* Drops the first `length` bytes. */
void buffer_consume(Buffer *buffer, size_t length);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *buffer_take(Buffer *buffer);
void buffer_done(Buffer *buffer);
