/* What a pass makes of one Budget, and the status that says so. Pure. */
#pragma once

#include "finance/budget/spending.h"
#include "kube/status.h"

typedef struct {
    const KubeObject *object;
    const Budget *budget;
    const char *key;       /* NAMESPACE/NAME */
    const cJSON *previous; /* its last status, which the cache may not have yet */
    KubeCondition ready;
    bool held; /* it cannot be worked out for now, so its figures and blocks stay */

    /* Set if it is ready. */
    const Spending *spending;
    Standing standing;
    bool doubtful;   /* its `where` names something that does not seem to exist */
    bool over;       /* its period has ended */
    Strings covered; /* the namespaces that it would block */

    ARRAY(int) notified;    /* the thresholds that have had their Event in this period */
    const char *unnotified; /* why another has not, or NULL */
    Strings blocked;        /* namespaces */
    KubeCondition blocking; /* none without a type */
} Assessment;

bool assessment_is_ready(const Assessment *assessment);
/* Fills `notified` from the previous status. */
void assessment_recall(Assessment *assessment);
/* "900 of 1000 USD is spent (90%)" */
void assessment_describe(const Assessment *assessment, Buffer *out);
cJSON *assessment_status(const Assessment *assessment, int64_t now);
void assessment_done(Assessment *assessment);
