#include "base/buffer.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

static void reserve(Buffer *buffer, size_t more)
{
    if (buffer->data && buffer->length + more < buffer->capacity)
        return;
    size_t needed = buffer->length + more + 1, doubled = buffer->capacity ? buffer->capacity * 2 : 64;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = xrealloc(buffer->data, buffer->capacity, 1);
}

char *buffer_extend(Buffer *buffer, size_t length)
{
    reserve(buffer, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
    return buffer->data + buffer->length - length;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    char *room = buffer_extend(buffer, length);
    if (length)
        memcpy(room, bytes, length);
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char character)
{
    buffer_append(buffer, &character, 1);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->length;
    int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);
    if (length < 0)
        alloc_failed();
    if ((size_t)length >= room) {
        reserve(buffer, (size_t)length);
        (void)vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    buffer->length += (size_t)length;
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_separate(Buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add(buffer, separator);
}

void buffer_add_escaped(Buffer *buffer, const char *text)
{
    enum { PIECE = 1024 * 1024 }; /* libcurl refuses a few times as much */
    for (size_t length; (length = strnlen(text, PIECE)); text += length) {
        char *escaped = curl_easy_escape(NULL, text, (int)length);
        if (!escaped)
            alloc_failed();
        buffer_add(buffer, escaped);
        curl_free(escaped);
    }
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_truncate(Buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

void buffer_consume(Buffer *buffer, size_t length)
{
    size_t kept = length < buffer->length ? buffer->length - length : 0;
    if (kept)
        memmove(buffer->data, buffer->data + length, kept);
    buffer_truncate(buffer, kept);
}

char *buffer_take(Buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xstrdup("");
    *buffer = (Buffer){0};
    return text;
}

void buffer_done(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_trim(Buffer *buffer)
{
    while (buffer->length && isspace((unsigned char)buffer->data[buffer->length - 1]))
        buffer_truncate(buffer, buffer->length - 1);
    buffer_consume(buffer, strspn(buffer_text(buffer), " \t\r\n"));
}
