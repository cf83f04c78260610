/* Asks the API server who a caller is and what they may do. A failure's http_status is the one to answer with, and its
 * cause is logged, not told to a stranger. */
#pragma once

#include "base/map.h"
#include "base/thread.h"
#include "kube/client.h"

/* The user of a token, as a TokenReview gives it. */
cJSON *review_token(KubeClient *client, const char *token, Error *error);

/* About a resource of this operator's API group. Absent is NULL. */
typedef struct {
    const char *verb, *resource, *namespace, *name;
    const char *key; /* under which its answer is kept */
    bool allowed;
} Question;

typedef ARRAY(Question) Questions;

/* The answers that one user has had to many questions. Start with {.asking = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t asking; /* so that a page's requests share one round of reviews */
    Map answers;
    int64_t kept_until; /* by clock_monotonic() */
} Answers;

void answers_done(Answers *answers);

/* Returns 1 if the user may, 0 if not, or -1. */
int review_access(KubeClient *client, const cJSON *user, Question question, Error *error);
/* Sets `allowed` in each, with several reviews under way at once. */
int review_all(KubeClient *client, const cJSON *user, Questions *questions, Answers *kept, Error *error);
/* Adds, as keys, every resourceName in the user's rules, which it asks for with their token. That grants nothing: it
 * tells which names are not worth a review. Returns false if the API server cannot list all the rules. */
bool review_rule_names(KubeClient *client, const cJSON *user, const char *token, Map *names);
