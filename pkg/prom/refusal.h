/* What an error reply of Prometheus, Thanos, Mimir or VictoriaMetrics means. */
#pragma once

#include <stdbool.h>

/* Might the same query succeed over a shorter range? `type` and `message` are the reply's errorType and error, or
 * empty. Only the server's own words count, never a name, a label or a query that it repeats. */
bool prom_refusal_is_too_large(int status, const char *type, const char *message);
/* What can be done about such a refusal, once the range cannot be made shorter. */
const char *prom_refusal_advice(int status, const char *message);
