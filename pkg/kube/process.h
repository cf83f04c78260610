/* Runs a program to its end and collects what it prints. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/pairs.h"

enum { KUBE_PROCESS_OUTPUT_LIMIT = 1024 * 1024 };

typedef struct {
    const char *command; /* looked up in PATH unless it has a slash */
    Strings arguments;
    Pairs environment; /* set on top of the one that we were given */
    int64_t timeout;   /* milliseconds */
} KubeProcess;

/* Appends the standard output. A failure quotes the standard error, and is ERROR_NOT_FOUND if there is no such program.
 * At the timeout, or when a stop is requested, the program is killed with its children. */
int kube_process_run(const KubeProcess *process, Buffer *output, Error *error);
