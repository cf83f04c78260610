/* An offer's queries, with the catalog's records written out. Pure. */
#pragma once

#include "init/catalog.h"
#include "init/offers.h"
#include "ledger/format/recipe.h"

/* The parameter `window` while looking: long enough for any scrape interval, and like no other range of the catalog. */
#define SURVEY_WINDOW "301s"

typedef struct {
    BillingItem *item;
    Recipe recipe;
    Strings selectors;  /* that its coverage reads */
    Strings metrics;    /* their names */
    const char *series; /* all of them at once */
    const char *stock;  /* a series for each device and kind */
    const char *kinds;  /* a series for each kind */
    const char *held;   /* as `stock`, for what is held; NULL if the offer has no devices */
    const char *device; /* the label of `held` */
} Questions;

/* `parameters` go before the catalog's. Call questions_done() whether or not it succeeds. */
int questions_of(const Catalog *catalog, const Offer *offer, const Pairs *parameters, Arena *arena,
                 Questions *questions, Error *error);
void questions_done(Questions *questions);
