#include "web/access.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/log.h"
#include "billing/attribute/namespaces.h"
#include "web/forwarded.h"

/* Finding a user's namespaces takes a request for each one. The answer is kept for a multiple of the time that it took,
 * so a small cluster always answers afresh, and a large one is not asked again for each page. */
enum { KEPT_TIMES_COST = 10, LONGEST_KEPT_MS = 10000 };

static const KubeResource TOKEN_REVIEWS = {"authentication.k8s.io/v1", "TokenReview", "tokenreviews"};
static const KubeResource ACCESS_REVIEWS = {"authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews"};

typedef struct GateUser {
    int requests;           /* under the gate's mutex */
    pthread_mutex_t asking; /* for the rest, so that a page's requests share one round of reviews */
    Map namespaces;
    int64_t kept_until;
} GateUser;

static int refuse(int status, const char *message, Error *error)
{
    error_fill(error, ERROR_DENIED, "%s", message);
    error->http_status = status;
    return -1;
}

/* Takes `spec`. The cause of a failure is logged, not told to a stranger. */
static cJSON *review(const Gate *gate, const KubeResource *resource, cJSON *spec, Error *error)
{
    AUTO(json_freep) cJSON *body = kube_body_new((KubeRef){.resource = resource});
    json_set(body, "spec", spec);
    cJSON *answer = kube_create(gate->environment->client, (KubeRef){.resource = resource}, body, error);
    if (!answer) {
        log_warning("creating a %s: %s", resource->kind, error->message);
        refuse(503, "the API server could not be asked who may see what; the operator's log has the cause", error);
    }
    return answer;
}

/* Returns 1 if the user may list the resource, 0 if not, or -1. */
static int may_list(const Gate *gate, const cJSON *user, const char *plural, const char *namespace, Error *error)
{
    static const char *const copied[] = {"uid", "groups", "extra"};
    cJSON *spec = cJSON_CreateObject();
    json_set_string(spec, "user", json_string(user, "username"));
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        if (json_member(user, copied[i]))
            json_set(spec, copied[i], cJSON_Duplicate(json_member(user, copied[i]), true));
    json_set_string(spec, "resourceAttributes.verb", "list");
    json_set_string(spec, "resourceAttributes.group", API_GROUP);
    json_set_string(spec, "resourceAttributes.resource", plural);
    json_set_string(spec, "resourceAttributes.namespace", namespace);
    AUTO(json_freep) cJSON *answer = review(gate, &ACCESS_REVIEWS, spec, error);
    return answer ? json_true(answer, "status.allowed") : -1;
}

static int find_namespaces(const Gate *gate, const cJSON *user, Visitor *visitor, Error *error)
{
    GateUser *known = visitor->user;
    LOCKED(&known->asking);
    int64_t began = clock_monotonic();
    if (began >= known->kept_until) {
        AUTO(kube_objects_done) KubeObjects namespaces = kube_informer_list(gate->environment->namespaces);
        map_done_values(&known->namespaces);
        ARRAY_FOREACH (namespace, &namespaces) {
            int allowed = may_list(gate, user, "bills", (*namespace)->name, error);
            if (allowed < 0)
                return -1;
            const Resident resident = resident_of(*namespace, gate->environment->settings);
            if (allowed)
                residents_add(&known->namespaces, (*namespace)->name, &resident);
        }
        int64_t kept = KEPT_TIMES_COST * (clock_monotonic() - began);
        known->kept_until = clock_monotonic() + (kept < LONGEST_KEPT_MS ? kept : LONGEST_KEPT_MS);
    }
    MAP_FOREACH (namespace, &known->namespaces)
        residents_add(&visitor->namespaces, namespace->key, namespace->value);
    return 0;
}

static void forget_users(Gate *gate, int64_t now)
{
    for (MapEntry *entry = map_first(&gate->users), *next; entry; entry = next) {
        GateUser *user = entry->value;
        next = map_next(entry);
        if (user->requests || user->kept_until > now)
            continue;
        map_done_values(&user->namespaces);
        free(map_remove(&gate->users, entry->key));
    }
}

/* A user is all that the authorizer is told, groups included. */
static int enter(Gate *gate, const cJSON *user, Visitor *visitor, Error *error)
{
    LOCKED(&gate->mutex);
    forget_users(gate, clock_monotonic());
    MapEntry *entry = map_entry(&gate->users, json_print_to(user, &visitor->arena));
    if (!entry->value) {
        entry->value = xcalloc(1, sizeof(GateUser));
        *(GateUser *)entry->value = (GateUser){.asking = PTHREAD_MUTEX_INITIALIZER};
    }
    GateUser *known = entry->value;
    if (known->requests >= REPORTS_PER_USER)
        return refuse(429, "you have too many reports under way", error);
    known->requests++;
    visitor->gate = gate;
    visitor->user = known;
    return 0;
}

/* A proxy passes on whatever token a client sends, so the person that it names comes first. */
static int identify(const Gate *gate, const WebRequest *request, Visitor *visitor, Error *error)
{
    visitor->forwarded = *request->forwarded_user;
    if (visitor->forwarded) {
        visitor->identity = forwarded_identity(request->forwarded_user, request->forwarded_groups, error);
        if (!visitor->identity)
            error->http_status = 401;
        return visitor->identity ? 0 : -1;
    }
    const char *authorization = request->authorization;
    const char *token = strncasecmp(authorization, "Bearer ", 7) == 0 ? authorization + 7 : "";
    token += strspn(token, " ");
    if (!*token)
        return refuse(401, "send a Kubernetes token, as Authorization: Bearer TOKEN", error);
    cJSON *spec = cJSON_CreateObject();
    json_set_string(spec, "token", token);
    AUTO(json_freep) cJSON *answer = review(gate, &TOKEN_REVIEWS, spec, error);
    if (!answer)
        return -1;
    if (!json_true(answer, "status.authenticated"))
        return refuse(401, "the API server does not accept this token", error);
    visitor->identity = cJSON_Duplicate(json_get(answer, "status.user"), true);
    return 0;
}

int gate_admit(Gate *gate, const WebRequest *request, Visitor *visitor, Error *error)
{
    if (identify(gate, request, visitor, error) < 0)
        return -1;
    const cJSON *user = visitor->identity;
    visitor->name = arena_strdup(&visitor->arena, json_string(user, "username"));
    if (enter(gate, user, visitor, error) < 0)
        return -1;
    int models = may_list(gate, user, COST_MODELS.plural, "", error);
    int bills = models ? models : may_list(gate, user, "bills", "", error);
    if (bills < 0)
        return -1;
    visitor->sight = models ? SEES_EVERYTHING : bills ? SEES_CLUSTER : SEES_NAMESPACES;
    if (!bills && kube_informer_state(gate->environment->namespaces, NULL) != KUBE_INFORMER_SYNCED)
        return refuse(503, "the operator has not listed the namespaces yet", error);
    return bills ? 0 : find_namespaces(gate, user, visitor, error);
}

int visitor_require_invoices(const Visitor *visitor, Error *error)
{
    int allowed =
        visitor->sight == SEES_EVERYTHING ? 1 : may_list(visitor->gate, visitor->identity, "invoices", "", error);
    return allowed < 0 ? -1
           : allowed   ? 0
                       : refuse(403, "invoices are for those who may list Invoices or CostModels", error);
}

void visitor_done(Visitor *visitor)
{
    json_freep(&visitor->identity);
    map_done_values(&visitor->namespaces);
    arena_done(&visitor->arena);
    if (!visitor->gate)
        return;
    LOCKED(&visitor->gate->mutex);
    visitor->user->requests--;
}

void gate_done(Gate *gate)
{
    forget_users(gate, INT64_MAX);
}
