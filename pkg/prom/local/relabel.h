/* The regular expression and the replacement of label_replace(). Prometheus has RE2 and this has POSIX, so only forms
 * are known in which the two cannot differ. Pure. */
#pragma once

#include <regex.h>

#include "base/buffer.h"

bool relabel_is_known(const char *pattern, const char *replacement);

typedef struct {
    const char *replacement;
    bool takes_all, compiled; /* the pattern is (.+), as most are; `regex` holds it */
    regex_t regex;
} Relabel;

typedef enum { RELABEL_UNSURE, RELABEL_NO_MATCH, RELABEL_MATCH } RelabelOutcome;

/* For a known form. It refers to `replacement`. */
void relabel_init(Relabel *relabel, const char *pattern, const char *replacement);
/* Appends the new value, if the old one matches. */
RelabelOutcome relabel_apply(const Relabel *relabel, const char *value, Buffer *out);
void relabel_done(Relabel *relabel);
