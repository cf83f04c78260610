#include "base/log.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"

enum { LINE_LIMIT = 4096 };

static LogLevel lowest_level = LOG_LEVEL_INFO;
static LogFormat line_format = LOG_FORMAT_TEXT;

void log_configure(LogLevel lowest, LogFormat format)
{
    lowest_level = lowest;
    line_format = format;
}

/* Control characters are escaped in both formats, so that no text from outside can forge a line. */
static void add_message(Buffer *line, const char *message)
{
    for (; *message; message++) {
        if ((unsigned char)*message < ' ')
            buffer_printf(line, "\\u%04x", *message);
        else if (line_format == LOG_FORMAT_JSON && (*message == '"' || *message == '\\'))
            buffer_printf(line, "\\%c", *message);
        else
            buffer_add_char(line, *message);
    }
}

void log_write(LogLevel level, const char *format, ...)
{
    static const char *const names[] = {"debug", "info", "warning", "error"};
    if (level < lowest_level)
        return;

    AUTO(buffer_done) Buffer line = {0};
    char message[LINE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    text_copy(message, sizeof message, buffer_text(&line));
    buffer_truncate(&line, 0);

    TimeText now = timestamp_format(clock_now());
    if (line_format == LOG_FORMAT_JSON)
        buffer_printf(&line, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":\"", now.text, names[level]);
    else
        buffer_printf(&line, "%s %-7s ", now.text, names[level]);
    add_message(&line, message);
    buffer_add(&line, line_format == LOG_FORMAT_JSON ? "\"}\n" : "\n");
    (void)fwrite(line.data, 1, line.length, stderr);
}
