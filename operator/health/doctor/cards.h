/* Busy NVIDIA cards for which dcgm-exporter names no pod. To an item that reads it they look idle, and so are free. */
#pragma once

#include "health/probes/metrics.h"

/* A whole card, or a MIG instance. No string is NULL. */
typedef struct {
    const char *node, *id;
    const char *instance; /* "" for a whole card */
} Card;

typedef ARRAY(Card) CardList;

/* The zero value is empty. */
typedef struct {
    CardList busy;
    CardList named; /* with a pod, within the last scrape or so */
} Cards;

/* Which of dcgm-exporter's series a query reads. */
typedef struct {
    bool whole, instances;
} CardKinds;

/* `parameters` are the item's. Returns why they could not be read, or NULL. */
const char *cards_gather(const Reading *reading, const Pairs *parameters, Cards *cards);
void cards_done(Cards *cards);

/* Pure. The query has its records written out. */
CardKinds card_kinds_of(const char *query, Arena *arena);
/* Pure. `billed` has the ids of the cards whose pods are billed from another exporter's series. */
Finding cards_judge(const Cards *cards, CardKinds kinds, const Map *billed, Arena *arena);
