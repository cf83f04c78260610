/* Logs go to stderr, a line each. Only the program logs: pkg/ returns errors or hands them to a callback. */
#pragma once

#include "base/alloc.h"

typedef enum { LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR } LogLevel;
typedef enum { LOG_FORMAT_TEXT, LOG_FORMAT_JSON } LogFormat;

/* Call before any thread starts. The default is text, from info up. */
void log_configure(LogLevel lowest, LogFormat format);
void log_write(LogLevel level, const char *format, ...) PRINTF(2, 3);

#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
