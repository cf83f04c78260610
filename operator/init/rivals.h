/* Which sources of a cluster see the same devices, and which of them gives way. Pure. */
#pragma once

#include "init/site.h"

typedef struct {
    const char *reason; /* NULL if nothing speaks against the offer */
    bool costly;        /* some of what it sees may be billed by no other */
    /* The offer is dcgm-exporter's, and is to be priced for its own cards. The reason is why it must skip the others.
     */
    bool skips;
    const char *lost; /* the cards whose pods skipping would leave unbilled, joined; or NULL */
} Objection;

/* `chosen` tells which of the earlier offers are priced on the site. */
Objection rivals_object(const Site *site, OfferKind kind, const bool chosen[OFFERS], Arena *arena);
/* Could one of the chosen offers bill the devices behind this resource, as kube-state-metrics spells it? */
bool rivals_cover(const Site *site, const bool chosen[OFFERS], const char *resource);
