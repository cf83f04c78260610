/* Whether the first open month closes now and, if not, what it waits for. Pure. */
#pragma once

#include "api/invoicing.h"

/* Something that holds a month up. The zero value is nothing. */
typedef struct {
    const char *reason, *message;
} Obstacle;

/* Some of a month's hours, counting each method and cluster. */
typedef struct {
    int64_t count;
    const char *first; /* in words */
} Stragglers;

typedef struct {
    const Invoicing *invoicing;
    YearMonth month;
    int64_t end, first_draft, now;
    Obstacle fault;        /* in the specs; it is shown whether or not the month is due */
    Obstacle unfinished;   /* work that billing has yet to begin */
    Stragglers unmeasured; /* Pending or Failed, or not opened */
    Stragglers corrected;  /* with a correction yet to be carried out */
    Stragglers retried;    /* that will be tried again */
} ClosingEvidence;

typedef struct {
    bool closes;
    bool held; /* it is due, or the specs are at fault */
    const char *reason, *message;
    int64_t due; /* when it will be, if time is all that it waits for; else 0 */
} Closing;

Closing closing_decide(const ClosingEvidence *evidence, Arena *arena);
