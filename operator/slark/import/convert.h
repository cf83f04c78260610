/* Hand-written configuration as BillingItems, one for each category. Pure.
 *
 * Every item is valid, and none is in conflict with another. A method or a record that would measure something else in
 * an item is left out whole. That, and every smaller difference, is added to the input's notes. */
#pragma once

#include "slark/import/handwritten.h"

/* An array of BillingItems, which may be empty. The caller frees it. */
cJSON *import_convert(Handwritten *input);
/* Appends the notes as comments, then a YAML document for each item. */
void import_print(const cJSON *items, const Notes *notes, Buffer *out);
