/* What one method used on one cluster in one hour, before any divisor, minimum or price. */
#pragma once

#include "api/billingitem.h"
#include "base/decimal.h"

#define UNATTRIBUTED "__unattributed__"
/* The project and the namespace of capacity that nobody held. */
#define IDLE "__idle__"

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
    bool undescribed;    /* kube-state-metrics lacked labels that a dimension needs */
    const char *missing; /* usage that is known to be missing, in words; or empty */
} Coverage;

/* Who pays, and the labels that decide the price. Resources that share these share a subtotal. */
typedef struct {
    const char *project, *namespace;
    const char *labels;     /* a JSON object with its members in order, so equal labels are equal text */
    const char *dimensions; /* the same of those that have a value, or empty if none has */
} Account;

/* What more is known of a resource. Any may be empty. */
typedef struct {
    const char *pod, *device, *node, *workload;
    const char *labels;  /* those that Prometheus gave for dimensions, as a JSON object by the keys of their sources */
    const char *sources; /* for each dimension, the place of the source that gave its value: "1,-,0" */
} Attributes;

extern const Attributes NO_ATTRIBUTES;

typedef struct {
    Decimal sum; /* of its points */
    Account account;
    const char *name;
    int64_t points;
    Attributes *attributes; /* NULL if there are none */
    const Decimal *used;    /* the sum of the points of meter.used, or NULL without a reading */
} Resource;

typedef struct {
    Arena arena;
    MeterType type;
    int64_t start, step;
    ARRAY(Resource) resources;
    Coverage coverage;
    const char *note; /* what else a reader should know, or "" */

    /* These are not stored. */
    size_t unlabelled_steps; /* with usage, but nothing from the labels query */
    bool unsized;            /* the capacity query gave nothing at some step */
    bool from_source;        /* the rules were written out */
    bool used_failed;        /* so there are no readings */
} Usage;

const char *phase_name(Phase phase);
/* PHASE_PENDING if there is no such name. */
Phase phase_named(const char *name);

/* Appends each with its NUL, for a digest. */
void attributes_spell(const Attributes *attributes, Buffer *out);
bool account_is_idle(const Account *account);
/* One that a cluster could have. */
bool account_has_namespace(const Account *account);
int account_compare(const Account *left, const Account *right);
/* By account, then name. */
void usage_sort(Usage *usage);
/* Its attributes, which are made if it has none. */
Attributes *usage_attributes(Usage *usage, Resource *resource);
/* Each adds a clause, to the note or to what is missing. */
void usage_note(Usage *usage, const char *clause);
void usage_miss(Usage *usage, const char *clause);
void usage_done(Usage *usage);
