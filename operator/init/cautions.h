/* What a person should know of one source on one cluster before applying the file. Pure. */
#pragma once

#include "init/site.h"

typedef struct {
    const Site *site;
    const bool *chosen; /* which of the offers up to `kind` are priced on the site */
    OfferKind kind;
    bool skips; /* its item skips the cards that HAMi or Volcano lists */
    int64_t now;
} Outlook;

/* The sentences lie in the arena, and the list is the caller's. */
Strings cautions_of(const Outlook *outlook, Arena *arena);
