/* The ledger's hours: one method, on one cluster, for one UTC hour, with its present result. */
#pragma once

#include "ledger/format/charges.h"
#include "ledger/ledger.h"

typedef struct {
    int64_t start;
    const char *cluster;
    const char *key; /* the method's `item` */
} HourId;

/* One result of an hour. */
typedef struct {
    int64_t id; /* 0 if there is none */
    int64_t number, created;
    const char *reason;
    int64_t correction;
    int64_t terms, recipe;
    Phase phase;
    Coverage coverage;
    const char *note, *currency;
    int64_t resources;
    Totals totals;
    Decimal delta; /* its amount less that of the revision before */
    const char *digest;
    int64_t digest_version;
} Revision;

/* The next_try of an hour that will not be tried again. */
#define NEVER INT64_C(0)

typedef struct {
    HourId id;
    const char *biller; /* the --cluster-name of the operator that measures it */
    const char *opener; /* the CostModel that gave it its terms */
    const char *model;  /* the one that owns it: its opener, or that one's heir */
    const char *item, *method;
    int64_t terms, recipe; /* for its next result */
    Phase phase;
    const char *message;
    int64_t correction; /* one that it has yet to carry out, or 0 */
    bool remeasure;
    int64_t first_try, tries, next_try;
    int64_t version;    /* rises with each write, so that work begun on an older one can be dropped */
    bool lines_dropped; /* of all its results, whose subtotals stay */
    Revision result;
} Hour;

typedef ARRAY(Hour) Hours;

/* A part that is 0 or NULL selects all. */
typedef struct {
    int64_t from, to;
    const char *cluster, *key, *biller, *item, *method;
    bool latest;     /* only the last of them */
    bool unfinished; /* only those that will be tried again */
    bool history;    /* each hour once for every revision that it has had, oldest first */
    bool streamed;   /* in flat memory however many they are, for a visit that asks the ledger nothing */
    bool brief;      /* only its names, phase and message, and its result's id, currency and sums; no key */
} HourFilter;

/* In order of time, cluster and key. The hour is borrowed. */
void ledger_visit_hours(Ledger *ledger, HourFilter filter, void (*visit)(void *context, const Hour *hour),
                        void *context);
/* The same hours, with their text in the arena. The caller calls array_done(). */
Hours ledger_hours(Ledger *ledger, HourFilter filter, Arena *arena);
bool ledger_hour(Ledger *ledger, HourId id, Arena *arena, Hour *hour);
/* The start of the first hour at or after `from`, or 0 if there is none. */
int64_t ledger_next_hour(Ledger *ledger, int64_t from);
/* The same, of the hours that have a result: the cluster's, or with NULL all. */
int64_t ledger_first_result(Ledger *ledger, const char *cluster, int64_t from);
/* The start of the hour that follows `count` others which start after `start`, or 0 if there are too few. */
int64_t ledger_start_after(Ledger *ledger, int64_t start, int64_t count);

/* They must be new, and have no result. */
void ledger_add_hours(Ledger *ledger, const Hours *hours);
/* Writes all but the contents of its result, and raises its version. */
void ledger_save_hour(Ledger *ledger, const Hour *hour);
/* Writes what a correction changes in stored hours: whose they are, their terms, recipe and correction, and their
 * tries, where first_try is either 0 or as it was. It raises their versions, and sorts the array. */
void ledger_reassign_hours(Ledger *ledger, Hours *hours);
/* Gives the phase, message, correction and tries of `hour` to it and to those of its cluster and key that follow it,
 * up to `end`, and raises their versions. */
void ledger_save_tries(Ledger *ledger, const Hour *hour, int64_t end);
/* Brings next_try forward to `now` in those of the biller's hours that wait for another try. */
void ledger_hasten(Ledger *ledger, const char *biller, int64_t now);
