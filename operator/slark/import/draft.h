/* Private to import/: an item in the making, and the steps that fill it. */
#pragma once

#include "base/map.h"
#include "slark/import/handwritten.h"

typedef struct {
    Place place; /* of its first collection entry */
    const char *category, *interval;
    Translation display_name;
    cJSON *methods, *records;
    Map uses; /* the keys are the metrics that it reads or keeps */
} Draft;

typedef ARRAY(Draft) Drafts;

/* Joins collection and display entries into a draft for each category that has a valid method. */
void drafts_add_methods(Drafts *drafts, Handwritten *input);
/* Gives each record to the drafts that use it, and one that none uses to a single draft. */
void drafts_add_records(Drafts *drafts, Handwritten *input);
