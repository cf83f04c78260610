/* From where the Budgets stand to blocks, and from those to each Budget's Blocking condition. */
#pragma once

#include "finance/budget/assessment.h"
#include "finance/budget/quotas.h"

typedef ARRAY(Assessment) Assessments;

/* Without `enforcing` it only lifts what is left from before. Fails if a write did, to be tried again. Text is put in
 * the arena. */
int budgets_enforce(Assessments *assessments, const Quotas *quotas, bool enforcing, Arena *arena, Error *error);
