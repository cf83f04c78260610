/* The values that a model's dimensions have on one cluster, and the methods that some source cannot serve. Pure. */
#pragma once

#include "api/costmodel.h"
#include "base/map.h"
#include "health/probes/finding.h"
#include "ledger/format/usage.h"

/* Start with the first member. */
typedef struct {
    const Dimensions *dimensions;
    const char *failure; /* why some method's usage is not known, or NULL */
    Arena arena;
    bool any;                       /* something is in use */
    Map values[DIMENSION_LIMIT];    /* for each dimension */
    bool served[SOURCE_KINDS];      /* some method names the pods, or the nodes */
    Strings unserved[SOURCE_KINDS]; /* the methods that do not, quotas aside */
} Survey;

/* `usage` is that of a census, and may be empty. */
void survey_add(Survey *survey, const char *item, const Method *method, const Usage *usage);
/* On the dimension at this place. */
Finding survey_judge(const Survey *survey, size_t place, Arena *arena);
void survey_done(Survey *survey);
