/* The operators that bill into this ledger. Each is known by its --cluster-name. */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

typedef struct {
    const char *name;
    const char *cluster_uid; /* of its kube-system namespace */
    const char *id;          /* random, so that no other ledger is taken for this one */
    int64_t sequence;        /* how many results it has stored, and months it has closed */
    const char *forgiven;    /* an id that statuses may still quote, from before this ledger was accepted */
    int64_t models;          /* how many it has opened hours for; counted, and not saved */
} Biller;

typedef ARRAY(Biller) Billers;

/* Text is put in the arena, and the caller calls array_done(). */
Billers ledger_billers(Ledger *ledger, Arena *arena);
const Biller *billers_find(const Billers *billers, const char *name);
void ledger_save_biller(Ledger *ledger, const Biller *biller);
/* Moves all that one biller has to another, whose own is replaced, but for hours and aliases. */
void ledger_hand_over(Ledger *ledger, const char *from, const char *to);
