/* Asks for a large selector in parts, several at once, so that the server evaluates one while another is read. */
#pragma once

#include "prom/prom.h"

/* As prom_query_range(). If the query is one bare selector with many series, they are shared out by their values of
 * `label`. Each series is then in exactly one part, with all its points, and the parts fail together. `visit` is called
 * on several threads, but on one at a time. */
int prom_query_parts(const Prom *prom, PromRange range, const char *label, PromVisit *visit, void *context,
                     Error *error);
