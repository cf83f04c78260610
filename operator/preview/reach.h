/* Which prices and overrides of a proposal found stored usage. One that found none leaves no mark on a preview, which
 * must not be taken to mean that it is harmless. Pure. */
#pragma once

#include "preview/comparison.h"
#include "preview/proposal.h"

/* The zero value is empty. */
typedef struct {
    Map fields;        /* "gpu: spec.prices[0].overrides[1]" */
    int64_t last_hour; /* with a result */
} Reach;

void reach_add(Reach *reach, const CostModel *model, const Price *price, const Charges *charges);
/* Warns of each that found none. */
void reach_explain(const Reach *reach, const Proposal *proposal, Comparison *comparison);
void reach_done(Reach *reach);
