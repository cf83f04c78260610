/* Where a model's invoicing stands: its series, who issues, and its first open month. Pure. */
#pragma once

#include "api/costmodel.h"
#include "finance/invoice/closing.h"
#include "ledger/invoices.h"

typedef struct {
    const CostModel *model;
    const Periods *periods; /* all that the ledger has */
    const char *inherited;  /* from ledger_inherited_series() */
    const CostModels *models;
    const char *cluster;    /* this operator's */
    const Strings *runners; /* the billers that have run the model */
    int64_t first_hour;     /* that the model bills */
    int64_t now;
} SeriesEvidence;

typedef struct {
    const char *name;
    const Period *last_closed; /* or NULL */
    YearMonth first_open;
    bool elsewhere;    /* another operator issues */
    Obstacle obstacle; /* to drafts too */
} Series;

enum { OPEN_MONTH_LIMIT = 120 };

/* The series that the model has closed a month of, or NULL. */
const char *series_closed_by(const Periods *periods, const char *model);
/* It refers to the evidence and the arena. */
Series series_decide(const SeriesEvidence *evidence, Arena *arena);
/* These two return NULL if there is none. */
const Period *series_period(const Periods *periods, const char *series, YearMonth month);
const CostModel *model_named(const CostModels *models, const char *name);
/* Has the series had a model of this name? */
bool series_has_had(const Periods *periods, const char *series, const char *model);

/* gpu-000042 */
const char *invoice_number(const char *series, int64_t number, Arena *arena);
/* A valid name for an object, which no other payer's has. */
const char *invoice_object_name(const char *model, YearMonth month, const char *payer, Arena *arena);
