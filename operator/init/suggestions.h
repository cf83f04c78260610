/* Dimensions that the labels of namespaces, pods and nodes could give. Pure. */
#pragma once

#include "init/site.h"

typedef struct {
    const char *name;
    Pairs sources;  /* a source's field and its key, in the order in which they should count */
    Strings values; /* some that were seen */
} Suggestion;

typedef ARRAY(Suggestion) Suggestions;

/* Adds to the suggestions, up to the most that a model may have. `labels` is as a Site's, with keys spelt either way.
 * The suggestions refer to it. */
void suggestions_add(Suggestions *suggestions, const Map *const labels[BEARERS], Arena *arena);
void suggestions_done(Suggestions *suggestions);
