/* A query with its rules written out names the same series many times, and the server reads and relabels them anew for
 * each. This asks for each distinct thing once, and does the rest here. The answer is Prometheus's, to the last digit:
 * whatever is not certain to be is left to the server. */
#pragma once

#include "prom/prom.h"

enum { LOCAL_MEMORY_LIMIT = 128 * 1024 * 1024 }; /* bytes, roughly. Past it the server is asked for the whole */

/* Does the query read so many series that this is worth its several requests? Returns 1, 0 or -1. */
int prom_locally_pays(const Prom *prom, PromRange range, Error *error);
/* As prom_query_range(). */
int prom_query_locally(const Prom *prom, PromRange range, PromVisit *visit, void *context, Error *error);
