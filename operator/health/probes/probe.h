/* Questions to Prometheus about the present moment. Within a round each is asked once, however many items need it, and
 * a server that does not answer is waited for once. */
#pragma once

#include "base/map.h"
#include "billing/meter/source.h"
#include "health/probes/loaders.h"

typedef struct {
    ARRAY(Pairs) rows;   /* the labels of each series */
    const char *failure; /* NULL if it was answered */
    bool malformed;      /* the server refused the query's text */
} Answer;

/* A recording rule, as /api/v1/rules lists it. */
typedef struct {
    const char *group, *record, *health, *error;
    const char *rewritten_to; /* how it is loaded, if that is not as we wrote it; else NULL */
} LoadedRule;

typedef struct {
    ARRAY(LoadedRule) rules;
    const char *failure; /* NULL if the server listed them */
    bool enforced;       /* one of ours is RULE_ENFORCED */
} RuleList;

typedef struct {
    Arena arena; /* for answers, and for what is made of them */
    Source source;
    Prom prom;
    int64_t now;
    const char *down; /* why nothing can be asked, or NULL */
    int64_t cost;     /* milliseconds spent on queries, less those in which the server turned out to be down */
    Map answers;
    RuleList *rules;
    Selection *selection; /* of the operator's own cluster; NULL until a rule is found not to be loaded */
} Probe;

/* Start with the first three or four members. For one thread. */
typedef struct {
    const Settings *settings;
    KubeClient *client;
    int64_t timeout; /* seconds for one query, if --prometheus-timeout is not shorter */
    LoadersPause *pause;
    Map round;       /* of Probe */
    Map connections; /* of HttpClient; each lasts until a round asks only other endpoints */
} Probes;

/* Never fails: see `down`. The probe refers to the endpoint, and lives until the round ends. */
Probe *probes_get(Probes *probes, const Endpoint *endpoint);
bool probes_saw_enforcement(const Probes *probes);
/* Of this round so far. */
int64_t probes_cost(const Probes *probes);
void probes_end_round(Probes *probes);
void probes_done(Probes *probes);

const Answer *probe_ask(Probe *probe, const char *query);
/* Groups the series of a user's query in Prometheus. Each row has the `columns`: a name of the caller's, paired with
 * the series label to copy into it. A column whose name starts with PROBE_HAS tells only whether the label is there. A
 * scalar gives one empty row, and a parse error the positions in the user's own text. */
const Answer *probe_group(Probe *probe, const char *query, const Pairs *columns);
#define PROBE_HAS "slark_has_"
#define PROBE_CLUSTER "slark_cluster"
#define PROBE_PROJECT "slark_project"
#define PROBE_NAMESPACE "slark_namespace"
#define PROBE_NAME "slark_name"
/* By its column PROBE_CLUSTER. As for the meter, a row without one is of every cluster. */
bool row_is_of_cluster(const Pairs *row, const char *cluster);
/* Does the query give any series? If it fails, the answer means nothing, and the cause is put in `*failure`. */
bool probe_finds(Probe *probe, const char *query, const char **failure);
/* Those of the metrics that have series, in their order. A failure is told as above. */
Strings probe_present(Probe *probe, const Strings *metrics, const char **failure);
/* `written` pairs our records with their expressions, and is the same throughout a round. */
const RuleList *probe_rules(Probe *probe, const Pairs *written);

#define COLUMNS(...) (&(Pairs){.items = (Pair[]){__VA_ARGS__}, .count = sizeof((Pair[]){__VA_ARGS__}) / sizeof(Pair)})

/* An error's text less the parts that differ from one try to the next. */
const char *steady_text(const char *text, Arena *arena);
