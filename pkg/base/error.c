#include "base/error.h"

#include <errno.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

/* Writes the formatted text, then ": " and `cause` if there is one. The arguments may point into the message. */
PRINTF(3, 0) static void write_message(Error *error, const char *cause, const char *format, va_list arguments)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    if (cause)
        buffer_printf(&text, ": %s", cause);
    text_copy(error->message, sizeof error->message, buffer_text(&text));
}

void error_fill(Error *error, ErrorKind kind, const char *format, ...)
{
    Error filled = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    write_message(&filled, NULL, format, arguments);
    va_end(arguments);
    *error = filled;
}

void error_prefix(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(error, error->message, format, arguments);
    va_end(arguments);
}

void error_fill_errno(Error *error, const char *format, ...)
{
    int code = errno;
    char scratch[128];
    Error filled = {.kind = code == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED};
    va_list arguments;
    va_start(arguments, format);
    write_message(&filled, strerror_r(code, scratch, sizeof scratch), format, arguments);
    va_end(arguments);
    *error = filled;
}
