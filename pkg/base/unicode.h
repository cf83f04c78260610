#pragma once

#include "base/buffer.h"

/* Turns text as an editor saved it into plain UTF-8. UTF-16 is known by its byte-order mark. Marks are dropped at the
 * start of any line, where joining files leaves them. What is not valid stays so, for the parser to name its line. */
void unicode_normalize(Buffer *text);
