/* What the doctor reads from the API server: once, with no watch and no write. */
#pragma once

#include "api/costmodel.h"
#include "base/map.h"
#include "kube/client.h"
#include "runtime/settings.h"

/* Start with the first two members. */
typedef struct {
    const Settings *settings;
    KubeClient *client;
    Arena arena;
    BillingItems items;
    CostModels models;
    Map complaints; /* "item/Type" to the message of a condition that is False for the present spec */
    Map parameters; /* of Pairs, by item */
    Map projects;   /* each namespace to its project, or "" */
    Map labels;     /* each namespace to its Pairs, by the keys of the sources that read them */
    Map pods;       /* "namespace/name" */
    const char *namespaces_failure, *pods_failure; /* why that list is not known, or NULL */
    bool no_rule_crd;
} Inventory;

/* Fails only if the items or models cannot be listed. Call inventory_done() either way. */
int inventory_take(Inventory *inventory, Error *error);
/* The message of the item's condition if that is False, or NULL. */
const char *inventory_complaint(const Inventory *inventory, const char *item, const char *condition);
void inventory_done(Inventory *inventory);
