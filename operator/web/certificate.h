/* The files of the server's certificate, which may be replaced one after the other while it runs. */
#pragma once

#include <time.h>

#include "base/error.h"

/* Start with {.file = file, .key_file = key_file}. */
typedef struct {
    const char *file, *key_file;
    struct timespec checked[2]; /* when each had last changed */
} Certificate;

/* Are they a PEM certificate and its key? */
int certificate_check(Certificate *certificate, Error *error);
/* Has either changed since the last check? */
bool certificate_changed(const Certificate *certificate);
