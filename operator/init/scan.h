/* Questions to Prometheus about stretches of time. Each is asked once. After one has failed, every answer is empty
 * until the failure is taken, so that a caller checks once for many. */
#pragma once

#include "init/site.h"
#include "prom/prom.h"

/* The longest range that every store takes. */
enum { SCAN_SPAN = 28 * DAY };

/* Start with the members before `answers`. */
typedef struct {
    Prom prom;
    Arena *arena;   /* for the answers' text and Tracks */
    int64_t until;  /* the end of the recent period */
    int64_t oldest; /* nothing earlier is looked at */
    bool large;     /* the store has so many series that the recent period is short, and the past is looked at daily */
    Map answers;
    Error failure;
} Scanner;

/* Each answer is a Map of Tracks, and lives as long as the scanner. */
const Map *scan_range(Scanner *scanner, PromRange range);
const Map *scan_recent(Scanner *scanner, const char *query);
/* The steps of (from, to], at whole multiples of `step`, as stores that align queries have them. */
const Map *scan_between(Scanner *scanner, const char *query, int64_t from, int64_t to, int64_t step);

/* When any series of an answer had points. All is 0 if none had. */
Track scan_extent(const Map *answer);
/* The last time before the recent period at which the query answered, within so many seconds; or 0. */
int64_t scan_last(Scanner *scanner, const char *query, int64_t reach);
/* The first minute at which the query answered, given that it did at `seen`. A silence of SCAN_SPAN ends the search. */
int64_t scan_first(Scanner *scanner, const char *query, int64_t seen);
/* Roughly how long it did not answer from `first` to `seen`, by the answers that scan_first() had. */
int64_t scan_silence(Scanner *scanner, const char *query, int64_t first, int64_t seen);

/* Returns -1 and forgets the failure, if there was one. */
int scanner_take_failure(Scanner *scanner, Error *error);
void scanner_done(Scanner *scanner);
