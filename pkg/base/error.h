/* The one error type. A function that can fail takes an Error last, and returns -1 (or NULL) after filling it.
 * An Error owns no memory, so it is copied freely. Its message is for a person, and is valid UTF-8. */
#pragma once

#include "base/alloc.h"

typedef enum {
    ERROR_NONE,
    ERROR_FAILED,      /* anything not listed below; trying again may help */
    ERROR_INVALID,     /* the input is wrong; trying again will not help */
    ERROR_NOT_FOUND,   /* no such file or object */
    ERROR_CONFLICT,    /* someone else was first */
    ERROR_DENIED,      /* not authenticated, or not allowed */
    ERROR_UNAVAILABLE, /* no answer, or "not now" */
    ERROR_TOO_LARGE,   /* past a limit; asking for less may help */
    ERROR_CANCELLED,   /* the process is stopping */
} ErrorKind;

enum { ERROR_MESSAGE_SIZE = 1024 };

typedef struct {
    ErrorKind kind;
    int http_status; /* 0 unless a server answered */
    int retry_after; /* seconds, if the server said so */
    char message[ERROR_MESSAGE_SIZE];
} Error;

/* Each returns -1, so that `return error_set(...)` reads as one step. */
#define error_set(...) (error_fill(__VA_ARGS__), -1)
/* Puts context before the message: "measuring hami: " + "connection refused". */
#define error_wrap(...) (error_prefix(__VA_ARGS__), -1)
/* The message, then what errno says. */
#define error_errno(...) (error_fill_errno(__VA_ARGS__), -1)

/* The macros above show their -1 to the compiler and the analyzer; call these where no value is wanted. */
void error_fill(Error *error, ErrorKind kind, const char *format, ...) PRINTF(3, 4);
void error_prefix(Error *error, const char *format, ...) PRINTF(2, 3);
void error_fill_errno(Error *error, const char *format, ...) PRINTF(2, 3);
