/* One series of a range query's reply. */
#pragma once

#include "json/json.h"

typedef struct {
    int64_t time;      /* seconds since the epoch */
    const char *value; /* as Prometheus wrote it, so nothing is rounded: 1.5e+09, NaN, +Inf */
} PromPoint;

/* The zero value is empty. Parsing again reuses the memory. */
typedef struct {
    Pairs labels;
    ARRAY(PromPoint) points;
} PromSeries;

/* Reads {"metric": {...}, "values": [...]}. The series refers to `text`, which is overwritten. It is scanned in
 * place, because as a cJSON tree it would cost more than everything else that is done with it. */
int prom_series_parse(PromSeries *series, char *text, Error *error);
void prom_series_done(PromSeries *series);
