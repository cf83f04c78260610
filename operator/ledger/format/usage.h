/* What one method used on one cluster in one hour, before any divisor, minimum or price. */
#pragma once

#include "api/billingitem.h"
#include "base/decimal.h"

#define UNATTRIBUTED "__unattributed__"

typedef enum { PHASE_PENDING, PHASE_BILLED, PHASE_PARTIAL, PHASE_NO_DATA, PHASE_FAILED } Phase;

/* What answered at one step. The ledger stores these characters. */
enum {
    STEP_NOTHING = '-',
    STEP_USAGE = 'u', /* the usage query, but no coverage query */
    STEP_IDLE = 'c',  /* the coverage query, but no usage */
    STEP_BOTH = 'b',
};

/* For how many of the resources the labels query gave no series. The ledger stores these numbers. */
typedef enum { UNLABELLED_NONE, UNLABELLED_ALL, UNLABELLED_SOME } Unlabelled;

typedef struct {
    const char *steps; /* a character for each step of the hour */
    bool checked;      /* there was a coverage query */
    Unlabelled unlabelled;
    const char *missing; /* usage that is known to be missing, in words; or empty */
} Coverage;

/* Who pays, and the labels that decide the price. Resources that share these share a subtotal. */
typedef struct {
    const char *project, *namespace;
    const char *labels; /* a JSON object with its members in order, so equal labels are equal text */
} Account;

typedef struct {
    Decimal sum; /* of its points */
    Account account;
    const char *name;
    int64_t points;
} Resource;

typedef struct {
    Arena arena;
    MeterType type;
    int64_t step;
    ARRAY(Resource) resources;
    Coverage coverage;
    const char *note; /* what else a reader should know, or "" */

    size_t unlabelled_steps; /* with usage, but nothing from the labels query; not stored */
} Usage;

const char *phase_name(Phase phase);
/* PHASE_PENDING if there is no such name. */
Phase phase_named(const char *name);

int account_compare(const Account *left, const Account *right);
/* By account, then name. */
void usage_sort(Usage *usage);
void usage_done(Usage *usage);
