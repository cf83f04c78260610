/* What the ledger remembers of each operator that bills into it, a "meter", known by its --cluster-name. */
#pragma once

#include "base/pairs.h"
#include "ledger/ledger.h"

typedef struct {
    const char *name;
    const char *cluster_uid; /* of its kube-system namespace */
    const char *id;          /* random, so that no other ledger is taken for this one */
    int64_t sequence;        /* how many results it has stored */
    const char *forgiven;    /* an id that statuses may still quote, from before this ledger was accepted */
} Biller;

typedef ARRAY(Biller) Billers;

#define SWITCHED_OFF INT64_MAX

/* Since when a CostModel has had a cluster (with item and method "") or a price (with cluster ""). */
typedef struct {
    const char *cluster, *item, *method;
    /* What stays when it is renamed: a digest of the cluster's endpoint, or the key under which the price last opened
     * an hour. "" if it has none. */
    const char *identity;
    int64_t since;      /* UNDATED if from the model's beginning; SWITCHED_OFF while its method is disabled */
    int64_t not_before; /* which binds even a price with an earlier `from` */
    int64_t through;    /* the first hour that it has not opened */
} Start;

typedef ARRAY(Start) Starts;

typedef struct {
    const char *uid; /* NULL if the model is new to the ledger */
    int64_t first_seen, opened_through;
    const char *fingerprint; /* of what it has opened hours for; while that stays, older hours need no second look */
    Starts starts;
} ModelState;

typedef enum { ALIAS_CLUSTER, ALIAS_KEY } AliasKind;

/* In the hours before `end_hour`, the cluster or key `name` went by `former`. */
typedef struct {
    AliasKind kind;
    const char *name, *former;
    int64_t end_hour;
} Alias;

typedef ARRAY(Alias) Aliases;

/* In this hour, was `stored` the name or a former name of `name`? */
bool aliases_match(const Aliases *aliases, AliasKind kind, const char *name, const char *stored, int64_t hour);

/* Text is put in the arena; arrays are the caller's to array_done(). */
Billers ledger_billers(Ledger *ledger, Arena *arena);
void ledger_save_biller(Ledger *ledger, const Biller *biller);
/* For a cluster that has changed its name: the new biller goes on where the old one stopped. */
void ledger_hand_over(Ledger *ledger, const char *from, const char *to);

Aliases ledger_aliases(Ledger *ledger, const char *biller, Arena *arena);
/* The name also inherits the former one's own aliases. */
void ledger_add_alias(Ledger *ledger, const char *biller, const Alias *alias);

ModelState ledger_model(Ledger *ledger, const char *biller, const char *name, Arena *arena);
void ledger_save_model(Ledger *ledger, const char *biller, const char *name, const ModelState *state);
void model_state_done(ModelState *state);

/* The project that a namespace has, or had when it was deleted; "" for none. */
const char *ledger_project(Ledger *ledger, const char *biller, const char *namespace, Arena *arena);
void ledger_save_project(Ledger *ledger, const char *biller, const char *namespace, const char *project);

/* The end of the latest hour that the biller has opened for any model. */
int64_t ledger_opened_through(Ledger *ledger, const char *biller);
