/* Keeps each stored hour's model equal to the answer of owner.h, which changes only when a CostModel does. */
#pragma once

#include "billing/hours/billing.h"

/* Within a write transaction, after the models' hours have been opened. */
void hours_inherit(const Billing *billing);
