#include "web/access.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "billing/attribute/namespaces.h"
#include "web/forwarded.h"
#include "web/reviews.h"

#define CHARGES "charges"

/* Past so many names, it is cheaper to ask first which names the caller's rules have. */
enum { NAMES_ASKED_BLINDLY = 6 };

typedef struct GateUser {
    int requests; /* under the gate's mutex */
    Answers answers;
} GateUser;

static KubeClient *client_of(const Visitor *visitor)
{
    return visitor->gate->environment->client;
}

static void forget_users(Gate *gate, int64_t now)
{
    for (MapEntry *entry = map_first(&gate->users), *next; entry; entry = next) {
        GateUser *user = entry->value;
        next = map_next(entry);
        if (user->requests || user->answers.kept_until > now)
            continue;
        answers_done(&user->answers);
        free(map_remove(&gate->users, entry->key));
    }
}

/* A user is all that the authorizer is told, groups included. */
static int enter(Gate *gate, Visitor *visitor, Error *error)
{
    LOCKED(&gate->mutex);
    forget_users(gate, clock_monotonic());
    MapEntry *entry = map_entry(&gate->users, json_print_to(visitor->identity, &visitor->arena));
    if (!entry->value) {
        entry->value = xcalloc(1, sizeof(GateUser));
        *(GateUser *)entry->value = (GateUser){.answers.asking = PTHREAD_MUTEX_INITIALIZER};
    }
    GateUser *known = entry->value;
    if (known->requests >= REPORTS_PER_USER)
        return web_refuse(429, "you have too many reports under way", error);
    known->requests++;
    visitor->gate = gate;
    visitor->user = known;
    return 0;
}

/* A proxy passes on whatever token a client sends, so the person that it names comes first. */
static int identify(const Gate *gate, const WebRequest *request, Visitor *visitor, Error *error)
{
    if (*request->forwarded_user) {
        visitor->identity = forwarded_identity(request->forwarded_user, request->forwarded_groups, error);
        return visitor->identity ? 0 : web_refuse(401, error->message, error);
    }
    const char *token = strncasecmp(request->authorization, "Bearer ", 7) == 0 ? request->authorization + 7 : "";
    visitor->token = token + strspn(token, " ");
    if (!*visitor->token)
        return web_refuse(401, "send a Kubernetes token, as Authorization: Bearer TOKEN", error);
    visitor->identity = review_token(gate->environment->client, visitor->token, error);
    return visitor->identity ? 0 : -1;
}

int visitor_may_list(const Visitor *visitor, const char *plural, Error *error)
{
    return review_access(client_of(visitor), visitor->identity, (Question){"list", .resource = plural}, error);
}

int gate_admit(Gate *gate, const WebRequest *request, Visitor *visitor, Error *error)
{
    if (identify(gate, request, visitor, error) < 0)
        return -1;
    visitor->name = json_string(visitor->identity, "username");
    if (enter(gate, visitor, error) < 0)
        return -1;
    const Question all_charges = {"get", .resource = CHARGES};
    int models = visitor_may_list(visitor, COST_MODELS.plural, error);
    int charges = models ? models : review_access(client_of(visitor), visitor->identity, all_charges, error);
    int bills = charges ? charges : visitor_may_list(visitor, "bills", error);
    if (bills < 0)
        return -1;
    visitor->lists_models = models;
    visitor->sight = charges ? SEES_EVERYTHING : bills ? SEES_CLUSTER : SEES_NAMESPACES;
    if (!bills && kube_informer_state(gate->environment->namespaces, NULL) != KUBE_INFORMER_SYNCED)
        return web_refuse(503, "the operator has not listed the namespaces yet", error);
    return 0;
}

void gate_done(Gate *gate)
{
    forget_users(gate, INT64_MAX);
}

int visitor_ask_namespaces(Visitor *visitor, const Map *names, Error *error)
{
    const Environment *environment = visitor->gate->environment;
    AUTO(array_done) Questions questions = {0};
    AUTO(array_done) ARRAY(Resident) residents = {0};
    MAP_FOREACH (name, names) {
        if (visitor->sight != SEES_NAMESPACES || map_has(&visitor->asked_namespaces, name->key))
            continue;
        map_entry(&visitor->asked_namespaces, name->key);
        AUTO(kube_object_releasep)
        const KubeObject *found = kube_informer_get(environment->namespaces, NULL, name->key);
        if (!found)
            continue;
        /* By UID, so that a kept answer does not pass to the next namespace of the name. */
        *ARRAY_PUSH(&questions) =
            (Question){"list", "bills", name->key, .key = arena_strdup(&visitor->arena, found->uid)};
        *ARRAY_PUSH(&residents) = resident_of(found, environment->settings);
    }
    if (review_all(client_of(visitor), visitor->identity, &questions, &visitor->user->answers, error) < 0)
        return -1;
    for (size_t i = 0; i < residents.count; i++)
        if (questions.items[i].allowed)
            residents_add(&visitor->namespaces, questions.items[i].namespace, &residents.items[i]);
    return 0;
}

int visitor_ask_rights(Visitor *visitor, const Map *names, Error *error)
{
    if (visitor->token && visitor->rules == RULES_UNASKED &&
        map_count(&visitor->asked_rights) + map_count(names) > NAMES_ASKED_BLINDLY)
        visitor->rules = review_rule_names(client_of(visitor), visitor->identity, visitor->token, &visitor->rule_names)
                             ? RULES_LISTED
                             : RULES_UNKNOWN;
    AUTO(array_done) Questions questions = {0};
    MAP_FOREACH (name, names) {
        if (!map_has(&visitor->asked_rights, name->key) &&
            (visitor->rules != RULES_LISTED || map_has(&visitor->rule_names, name->key)))
            *ARRAY_PUSH(&questions) = (Question){"get", CHARGES, .name = name->key, .key = name->key};
        map_entry(&visitor->asked_rights, name->key);
    }
    if (review_all(client_of(visitor), visitor->identity, &questions, &visitor->user->answers, error) < 0)
        return -1;
    ARRAY_FOREACH (question, &questions)
        if (question->allowed)
            map_entry(&visitor->rights, question->name);
    return 0;
}

Scope visitor_scope(const Visitor *visitor)
{
    if (visitor->sight == SEES_EVERYTHING)
        return (Scope){0};
    return (Scope){visitor->gate->environment->settings->cluster_name,
                   visitor->sight == SEES_NAMESPACES ? &visitor->namespaces : NULL,
                   map_count(&visitor->rights) ? &visitor->rights : NULL};
}

void visitor_done(Visitor *visitor)
{
    json_freep(&visitor->identity);
    map_done_values(&visitor->namespaces);
    map_done(&visitor->rights);
    map_done(&visitor->asked_namespaces);
    map_done(&visitor->asked_rights);
    map_done(&visitor->rule_names);
    arena_done(&visitor->arena);
    if (!visitor->gate)
        return;
    LOCKED(&visitor->gate->mutex);
    visitor->user->requests--;
}
