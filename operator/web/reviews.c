#include "web/reviews.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "kube/pool.h"
#include "runtime/environment.h"
#include "web/reply.h"

/* Answers are kept for a multiple of the time that they took, so a small cluster always answers afresh, and a large one
 * is not asked again for each page. */
enum { KEPT_TIMES_COST = 10, LONGEST_KEPT_MS = 10000, FEW_QUESTIONS = 16 };
/* Threads that ask beside those of the requests: for one round, as the pool has connections; and for all. */
enum { ROUND_HELPERS = KUBE_POOL_SIZE - 1, ALL_HELPERS = 32 };

static const KubeResource TOKEN_REVIEWS = {"authentication.k8s.io/v1", "TokenReview", "tokenreviews"};
static const KubeResource SELF_REVIEWS = {"authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews"};
static const KubeResource ACCESS_REVIEWS = {"authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews"};
static const KubeResource RULES_REVIEWS = {"authorization.k8s.io/v1", "SelfSubjectRulesReview",
                                           "selfsubjectrulesreviews"};

static atomic_int helpers_at_work;

typedef struct {
    bool allowed;
    int64_t until;
} Answer;

/* Takes `spec`. */
static cJSON *review(KubeClient *client, const KubeResource *resource, cJSON *spec, Error *error)
{
    AUTO(json_freep) cJSON *body = kube_body_new((KubeRef){.resource = resource});
    json_set(body, "spec", spec);
    cJSON *answer = kube_create(client, (KubeRef){.resource = resource}, body, error);
    if (!answer) {
        log_warning("creating a %s: %s", resource->kind, error->message);
        web_refuse(503, "the API server could not be asked who may see what; the operator's log has the cause", error);
    }
    return answer;
}

cJSON *review_token(KubeClient *client, const char *token, Error *error)
{
    cJSON *spec = cJSON_CreateObject();
    json_set_string(spec, "token", token);
    AUTO(json_freep) cJSON *answer = review(client, &TOKEN_REVIEWS, spec, error);
    if (!answer)
        return NULL;
    if (json_true(answer, "status.authenticated") && json_get(answer, "status.user"))
        return cJSON_Duplicate(json_get(answer, "status.user"), true);
    web_refuse(401, "the API server does not accept this token", error);
    return NULL;
}

int review_access(KubeClient *client, const cJSON *user, Question question, Error *error)
{
    static const char *const copied[] = {"uid", "groups", "extra"};
    cJSON *spec = cJSON_CreateObject();
    json_set_string(spec, "user", json_string(user, "username"));
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        if (json_member(user, copied[i]))
            json_set(spec, copied[i], cJSON_Duplicate(json_member(user, copied[i]), true));
    json_set_string(spec, "resourceAttributes.verb", question.verb);
    json_set_string(spec, "resourceAttributes.group", API_GROUP);
    json_set_string(spec, "resourceAttributes.resource", question.resource);
    json_set_string(spec, "resourceAttributes.namespace", text_or(question.namespace, ""));
    json_set_string(spec, "resourceAttributes.name", text_or(question.name, ""));
    AUTO(json_freep) cJSON *answer = review(client, &ACCESS_REVIEWS, spec, error);
    return answer ? json_true(answer, "status.allowed") : -1;
}

typedef struct {
    KubeClient *client;
    const cJSON *user;
    ARRAY(Question *) open;
    atomic_size_t next;
    atomic_bool failed;
    Error error; /* the first */
} Round;

static void round_done(Round *round)
{
    array_done(&round->open);
}

static void *ask_the_rest(void *argument)
{
    Round *round = argument;
    for (size_t i; !round->failed && (i = round->next++) < round->open.count;) {
        Error error;
        int allowed = review_access(round->client, round->user, *round->open.items[i], &error);
        round->open.items[i]->allowed = allowed > 0;
        if (allowed < 0 && !atomic_exchange(&round->failed, true))
            round->error = error;
    }
    return NULL;
}

static bool hire_helper(void)
{
    if (helpers_at_work++ < ALL_HELPERS)
        return true;
    helpers_at_work--;
    return false;
}

static int run_round(Round *round, Error *error)
{
    pthread_t helpers[ROUND_HELPERS];
    size_t count = 0;
    while (count < ROUND_HELPERS && count < round->open.count / 4 && hire_helper())
        helpers[count++] = thread_start("review", ask_the_rest, round);
    ask_the_rest(round);
    for (; count; helpers_at_work--)
        pthread_join(helpers[--count], NULL);
    if (round->failed)
        *error = round->error;
    return round->failed ? -1 : 0;
}

static void forget_answers(Answers *kept, int64_t now)
{
    for (MapEntry *entry = map_first(&kept->answers), *next; entry; entry = next) {
        next = map_next(entry);
        if (((const Answer *)entry->value)->until <= now)
            free(map_remove(&kept->answers, entry->key));
    }
}

static void keep_answers(Answers *kept, const Round *round, int64_t began)
{
    int64_t now = clock_monotonic(), worth = KEPT_TIMES_COST * (now - began);
    int64_t until = now + (worth < LONGEST_KEPT_MS ? worth : LONGEST_KEPT_MS);
    ARRAY_FOREACH (question, &round->open)
        *(Answer *)map_value(&kept->answers, (*question)->key, sizeof(Answer)) = (Answer){(*question)->allowed, until};
    kept->kept_until = until > kept->kept_until ? until : kept->kept_until;
}

int review_all(KubeClient *client, const cJSON *user, Questions *questions, Answers *kept, Error *error)
{
    AUTO(round_done) Round round = {client, .user = user};
    if (questions->count <= FEW_QUESTIONS) {
        ARRAY_FOREACH (question, questions)
            *ARRAY_PUSH(&round.open) = question;
        return run_round(&round, error);
    }
    LOCKED(&kept->asking);
    int64_t began = clock_monotonic();
    forget_answers(kept, began);
    ARRAY_FOREACH (question, questions) {
        const Answer *answer = map_get(&kept->answers, question->key);
        if (answer)
            question->allowed = answer->allowed;
        else
            *ARRAY_PUSH(&round.open) = question;
    }
    if (run_round(&round, error) < 0)
        return -1;
    keep_answers(kept, &round, began);
    return 0;
}

void answers_done(Answers *answers)
{
    map_done_values(&answers->answers);
}

static cJSON *review_as(KubeClient *client, const char *token, const KubeResource *resource, const char *namespace)
{
    Error error;
    AUTO(json_freep) cJSON *body = kube_body_new((KubeRef){.resource = resource});
    if (namespace)
        json_set_string(body, "spec.namespace", namespace);
    cJSON *answer = kube_create_as(client, token, (KubeRef){.resource = resource}, body, &error);
    if (!answer)
        log_write(LOG_LEVEL_DEBUG, "creating a %s: %s", resource->kind, error.message);
    return answer;
}

bool review_rule_names(KubeClient *client, const cJSON *user, const char *token, Map *names)
{
    /* A proxy before the API server might put credentials of its own in the token's place. */
    AUTO(json_freep) cJSON *self = review_as(client, token, &SELF_REVIEWS, NULL);
    if (!text_equal(json_string(self, "status.userInfo.username"), json_string(user, "username")))
        return false;
    /* The rules of any namespace include those of the whole cluster. */
    AUTO(json_freep) cJSON *rules = review_as(client, token, &RULES_REVIEWS, "default");
    if (!rules || json_true(rules, "status.incomplete") || *json_string(rules, "status.evaluationError"))
        return false;
    JSON_FOREACH (rule, json_get(rules, "status.resourceRules"))
        JSON_FOREACH (name, json_get(rule, "resourceNames"))
            map_entry(names, text_or(cJSON_GetStringValue(name), ""));
    return true;
}
