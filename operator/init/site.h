/* What Prometheus holds of one cluster. `survey` fills it in, and the rest decide from it. */
#pragma once

#include "base/map.h"
#include "base/pairs.h"
#include "base/timestamp.h"
#include "init/offers.h"

/* The recent period is at most a day, and is looked at every 5 minutes and at its end. */
enum { RECENT_STEP = 5 * MINUTE, RECENT_STEPS = DAY / RECENT_STEP + 2 };

/* One series of an answer. */
typedef struct {
    Pairs labels;
    int64_t first, last;
    size_t points;
    float *values; /* for the recent period, RECENT_STEPS of them: 0 where it has none */
} Track;

/* One offer's source. */
typedef struct {
    bool present;        /* it had series in the recent period */
    bool covered;        /* its coverage query answered then */
    bool stocked;        /* there is something to bill, held or not */
    bool older;          /* the search ended before the data did */
    int64_t first, last; /* 0 if it was never seen */
    size_t points;       /* of the recent period, at which it had series */
    int64_t silent;      /* roughly the seconds between `first` and `last` in which it had none */
    /* The gaps of a source of devices at its last moment, and the namespaces that have them; or NULL. */
    const char *gaps, *gap_namespaces;
    int64_t doubled[OFFER_GPU]; /* when it was last seen to hold a device together with each of these offers, or 0 */
    /* Seconds between samples: the longest of its usage, of all that it reads, and of what it reads through `window`.
     * 0 if that is not known. */
    int64_t interval, slowest, windowed;
    Map kinds;   /* Pairs of price labels, by their text */
    Map devices; /* by id: RECENT_STEPS bools that tell when it was held, or NULL if it never was */
} Sighting;

typedef enum { BEARER_NAMESPACE, BEARER_POD, BEARER_NODE, BEARERS } Bearer;

typedef struct {
    const char *name;
    const char *selector; /* "" if the store has no other cluster */
    Sighting sightings[OFFERS];
    const char *gauge;     /* of dcgm-exporter, where it has none of the usual ones; else NULL */
    Strings exporter_pods; /* of dcgm-exporter */
    Strings quota_keys;    /* of projects */
    ARRAY(Track) queues;   /* of KAI: what each holds */
    Map labels[BEARERS];   /* a Map of the values of each key, as kube-state-metrics spells it */
    Strings doubts;        /* what could not be looked at, and why */
} Site;

typedef ARRAY(Site) Sites;

/* The text that they refer to lies in the survey's arena. */
void sites_done(Sites *sites);

/* Keeps a few of the key's values. */
void labels_add(Map *labels, const char *key, const char *value);
void labels_done(Map *labels);

/* Is the offer of no use here, because an earlier one sees all that it would? */
bool site_supersedes(const Site *site, OfferKind kind);
/* The first hour to bill of a source that was seen. */
int64_t sighting_first_hour(const Sighting *sighting);
