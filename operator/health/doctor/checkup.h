/* Private to doctor/: one run, with what it has gathered and what it has said. */
#pragma once

#include <stdio.h>

#include "health/doctor/census.h"
#include "health/doctor/holdings.h"

/* A priced method that charges for devices now. */
typedef struct {
    const BillingItem *item;
    const Method *method;
    const char *cluster;
    bool free; /* from the next hour on */
    Holdings holdings;
    const char *failure;
} Holder;

typedef struct {
    FILE *out;
    const char *only; /* the item asked for, or NULL */
    Arena arena;
    Inventory inventory;
    Plan plan;
    Probes probes;
    Map readings; /* of Readings, by accepted item */
    ARRAY(Holder) holders;
    ListingCache listings;
    Buffer console; /* the prices to type in, which are printed last */
    int counts[SEVERITY_BROKEN + 1];
} Checkup;

bool checkup_covers(const Checkup *checkup, const char *item);
/* Prints and counts a finding. */
void checkup_report(Checkup *checkup, const char *link, Finding finding);
/* Where several clusters are metered, has the message begin with this one's name. */
Finding checkup_locate(Checkup *checkup, const Cluster *cluster, Finding finding);
/* Prints the console's prices and the counts. Returns the number of broken links, or -1. */
int checkup_conclude(const Checkup *checkup, Error *error);
void checkup_done(Checkup *checkup);

/* Read every accepted item before checking one, since any of them may bill its devices. */
void item_read(Checkup *checkup, const BillingItem *item);
void item_check(Checkup *checkup, const Verdict *verdict);
void model_check(Checkup *checkup, const ModelPlan *planned);

/* Those of the next hour, which is the first that an edit can reach; or NULL, as they are without a model. */
const Price *next_price(const CostModel *model, const char *item, const char *method);
const Tariff *next_tariff(const CostModel *model, const char *item, const char *method);
