#include "kube/backoff.h"

int64_t kube_backoff_delay(KubeBackoff backoff, int failures, const Error *error, double chance)
{
    int64_t delay = backoff.first;
    for (int i = 1; i < failures && delay < backoff.longest; i++)
        delay *= 2;
    if (delay > backoff.longest)
        delay = backoff.longest;
    delay -= (int64_t)((double)delay * backoff.jitter * chance);
    int64_t asked = (int64_t)error->retry_after * 1000;
    return delay > asked ? delay : asked;
}
