/* The parts of a BillingItem's spec for hand-written entries, with defaults left out. Pure. The caller frees them. */
#pragma once

#include "slark/import/handwritten.h"

#define DEFAULT_INTERVAL "30s"

cJSON *spec_record(const Record *record);
/* Without `shown`, the method is disabled and named after its item. */
cJSON *spec_method(const Collected *entry, const Displayed *shown);

typedef struct {
    const char *name, *category, *interval;
    Translation display_name;
    const cJSON *records, *methods; /* arrays of the above */
} ItemParts;

/* The whole object. It copies the parts. */
cJSON *spec_item(const ItemParts *parts);

/* Why no item may hold this part, or NULL. Its field is relative to the part, and its text is put in the arena. */
Problem spec_record_problem(const cJSON *record, Arena *arena);
Problem spec_method_problem(const cJSON *method, const char *category, Arena *arena);
/* The same of a whole object. */
Problem spec_item_problem(const cJSON *item, Arena *arena);
