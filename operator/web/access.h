/* Who is asking, and what they may see. Kubernetes decides both: TokenReview, then SubjectAccessReview. */
#pragma once

#include "base/map.h"
#include "base/thread.h"
#include "runtime/environment.h"
#include "web/reply.h"

enum { REPORTS_PER_USER = 8 };

/* Start with {.environment = environment, .mutex = PTHREAD_MUTEX_INITIALIZER}. Safe in any thread. */
typedef struct {
    Environment *environment;
    pthread_mutex_t mutex;
    Map users; /* those with requests under way, or whose namespaces were found a moment ago */
} Gate;

typedef enum {
    SEES_NAMESPACES, /* those of the operator's own cluster in which they may list Bills */
    SEES_CLUSTER,    /* they may list Bills everywhere */
    SEES_EVERYTHING, /* they may list CostModels */
} Sight;

/* The zero value is nobody. */
typedef struct {
    Arena arena;
    const char *name;
    Sight sight;
    Map namespaces;  /* of Resident, as each was when the right to it was asked for */
    cJSON *identity; /* as the API server or the proxy gave it */
    bool forwarded;  /* the proxy did */
    Gate *gate;
    struct GateUser *user;
} Visitor;

/* The error's http_status is the one to answer with. Call visitor_done()
 * whether or not it succeeds. */
int gate_admit(Gate *gate, const WebRequest *request, Visitor *visitor, Error *error);
/* Fails as gate_admit() does, unless they may list CostModels or Invoices. */
int visitor_require_invoices(const Visitor *visitor, Error *error);
void visitor_done(Visitor *visitor);
void gate_done(Gate *gate);
