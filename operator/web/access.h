/* Who is asking, and what they have been found to be allowed. Kubernetes decides both. A failure's http_status is the
 * one to answer with. */
#pragma once

#include "report/query.h"
#include "runtime/environment.h"
#include "web/reply.h"

enum { REPORTS_PER_USER = 8 };

/* Start with {.environment = environment, .mutex = PTHREAD_MUTEX_INITIALIZER}. Safe in any thread. */
typedef struct {
    Environment *environment;
    pthread_mutex_t mutex;
    Map users; /* those with requests under way, or whose answers are still kept */
} Gate;

typedef enum {
    SEES_NAMESPACES, /* those of the operator's own cluster in which they may list Bills */
    SEES_CLUSTER,    /* they may list Bills everywhere */
    SEES_EVERYTHING, /* they may list CostModels, or get all charges */
} Sight;

/* The zero value is nobody. */
typedef struct {
    Arena arena;
    const char *name;
    cJSON *identity;   /* as the API server or the proxy gave it */
    const char *token; /* NULL if the proxy did */
    Sight sight;
    bool lists_models;

    /* Kubernetes answers only yes or no, so these hold what has been asked about so far (sight.h). */
    Map namespaces; /* of Resident, as each was when the right to its Bills was asked for */
    Map rights;     /* the names of charges that they may get, as keys */
    Map asked_namespaces, asked_rights;

    enum { RULES_UNASKED, RULES_LISTED, RULES_UNKNOWN } rules;
    Map rule_names; /* once they are listed, no other name can be granted */
    Gate *gate;
    struct GateUser *user;
} Visitor;

/* Finds who they are, and their sight. Call visitor_done() whether or not it succeeds. */
int gate_admit(Gate *gate, const WebRequest *request, Visitor *visitor, Error *error);
void gate_done(Gate *gate);

/* Returns 1 if they may list the resource throughout the cluster, 0 if not, or -1. */
int visitor_may_list(const Visitor *visitor, const char *plural, Error *error);
/* Each asks about those of the map's keys that it has not asked about before. */
int visitor_ask_namespaces(Visitor *visitor, const Map *names, Error *error);
int visitor_ask_rights(Visitor *visitor, const Map *names, Error *error);
/* It refers to the visitor. */
Scope visitor_scope(const Visitor *visitor);
void visitor_done(Visitor *visitor);
