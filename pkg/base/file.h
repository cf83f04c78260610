#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends a whole file, or standard input for "-". One of more than `limit` bytes, a whole number of MiB, is
 * ERROR_TOO_LARGE. Errors name the path. */
int file_read(const char *path, size_t limit, Buffer *contents, Error *error);
/* Reads a token or password: a small file, without the white space around it. The caller frees the result. */
char *file_read_secret(const char *path, Error *error);
/* The destructor of a file descriptor; -1 is none. */
void closep(const int *descriptor);
