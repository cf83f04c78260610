/* Hand-written PrometheusRules and slark ConfigMaps, decoded. Pure. No string is NULL; absent is "". */
#pragma once

#include "api/billingitem.h"
#include "runtime/settings.h"
#include "slark/import/notes.h"

typedef struct {
    Place place;
    const char *name, *expr, *interval;
    bool labelled; /* the rule or its group adds labels to the series */
} Record;

/* An entry of a collection config. */
typedef struct {
    Place place;
    const char *kind, *category, *key, *period, *step;
    MappedQuery usage, labels;
} Collected;

/* An entry of a display config, less its methods. */
typedef struct {
    Place place;
    const char *name;
    Translation display_name;
} Category;

/* A method of a display config. */
typedef struct {
    Place place;
    const char *category, *name, *key;
    Translation display_name, unit;
    const cJSON *divisor; /* as written, or NULL */
} Displayed;

/* Each list is in the order read. Start with the zero value and a placement. */
typedef struct {
    const Placement *placement;
    Notes notes;
    ARRAY(Record) records;
    ARRAY(Collected) collected;
    ARRAY(Category) categories;
    ARRAY(Displayed) displayed;

    Arena arena;
    ARRAY(YamlDocuments) configs;
} Handwritten;

/* The place of a whole object. `file` and `document` are NULL for one from a cluster. */
Place handwritten_place(Handwritten *input, const char *file, const YamlDocument *document, const cJSON *object);
/* Takes in an object of any kind, which must outlive `input`. Whatever it passes over is in the notes. */
void handwritten_add(Handwritten *input, Place object);
void handwritten_done(Handwritten *input);
