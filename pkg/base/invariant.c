#include "base/invariant.h"

#include <stdio.h>
#include <stdlib.h>

void invariant_failed(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: an invariant does not hold: %s\n", file, line, condition);
    abort();
}
