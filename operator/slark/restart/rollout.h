/* Which of slark's pods run with an old config, and which to evict next. Pure.
 *
 * A pod reads the config when it starts, and does not say which it read. So when the config changes, the pods of that
 * moment are noted as stale, and a pod that is not noted has the present config. No clocks are compared. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    const char *name, *uid;
    int64_t created;  /* by the API server's clock */
    int64_t restarts; /* of its containers, each of which read the config again */
    bool ready;
    bool controlled; /* something will replace it */
} Pod;

/* Those that run or will: none is terminating or finished. */
typedef ARRAY(Pod) Pods;

/* All the ConfigMaps that the pods read. */
typedef struct {
    const char *digest;        /* of what they say together, in whatever order and grouping */
    Strings parts;             /* the digest of each */
    int64_t newest_generated;  /* when the newest generated one was created, by the API server's clock; or 0 */
    const char *former_digest; /* of the parts, which is how release 0.1.0 knew the content */
} Content;

typedef struct {
    const char *uid;
    const char *digest; /* of the content that it read, or "" if that is not certain */
    int64_t restarts;
} StalePod;

/* All that must survive the operator. The zero value is a first start. */
typedef struct {
    Arena arena;
    const char *digest; /* of the content that every pod but the stale ones has */
    ARRAY(StalePod) stale;
    Strings loaded; /* the parts that every pod has */

    /* Of the restart under way. */
    const char *evicted;  /* the UID of the pod last chosen, until a replacement exists */
    int64_t pods_before;  /* how many controlled pods there were then */
    int64_t ready_before; /* the most that were ready before any eviction */
    bool started;         /* an eviction has been decided */
    bool fallback;        /* its pods are those of the fallback selector */
} Rollout;

/* Puts the content's digest wherever the rollout has its former one, and returns whether it had. */
bool rollout_modernise(Rollout *rollout, const Content *content);
/* Takes note of the content, and of pods listed after it was read. `witnessed` says that the operator has been
 * watching since the last call, so that no other content can have come and gone. The rollout keeps its own copies. */
void rollout_observe(Rollout *rollout, const Content *content, const Pods *pods, bool witnessed);

typedef struct {
    bool malformed; /* one of the ConfigMaps cannot be read as a config */
    bool quiet;     /* the content has not changed for the restart delay */
    bool overdue;   /* the last eviction was so long ago that a pod which is still not ready may never be */
} Circumstances;

typedef enum {
    STEP_DONE,
    STEP_EVICT,             /* `pod`; save the rollout first */
    STEP_AWAIT_REPAIR,      /* of a malformed config */
    STEP_AWAIT_QUIET,       /* more changes may come */
    STEP_AWAIT_REPLACEMENT, /* none exists yet */
    STEP_AWAIT_READY,       /* `pod` */
    STEP_AWAIT_PERSON,      /* `pod` is stale and has no controller */
} StepKind;

typedef struct {
    StepKind kind;
    const Pod *pod;
} Step;

/* Decides what comes next, and notes it in the rollout. */
Step rollout_advance(Rollout *rollout, const Content *content, const Pods *pods, Circumstances circumstances);
bool rollout_under_way(const Rollout *rollout);
void rollout_done(Rollout *rollout);
