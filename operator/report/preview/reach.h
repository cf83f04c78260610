/* Which prices and overrides of a proposal found stored usage. One that found none leaves no mark on a preview, which
 * must not be taken to mean that it is harmless. Pure. */
#pragma once

#include "billing/price/price.h"
#include "report/preview/comparison.h"
#include "report/preview/proposal.h"
#include "report/query.h"

typedef struct {
    const Proposal *proposal;
    const ReportQuery *query;

    /* These begin as zero. */
    Map fields;         /* "gpu: spec.prices[0].overrides[1]" */
    Map stretches;      /* of each priced method that the ledger has hours of */
    int64_t first_hour; /* with a result or not */
    int64_t last_hour;  /* with a result */
} Reach;

/* For each hour of the model's clusters in order of time, with a result or not. `price` may be NULL. */
void reach_pass(Reach *reach, const CostModel *model, const Price *price, int64_t hour);
void reach_add(Reach *reach, const CostModel *model, const Price *price, const Charges *charges);
/* Warns of each that found none, and of priced hours that were never metered. */
void reach_explain(const Reach *reach, Comparison *comparison);
void reach_done(Reach *reach);
