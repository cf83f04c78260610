/* Text as YAML comments. Pure. */
#pragma once

#include "base/buffer.h"

/* Appends lines that begin with `first`, and from the second on with `later`; both have the "#". It wraps at spaces,
 * except between backquotes. Whatever the text holds, none of it gets outside the comment. */
void comment_write(Buffer *out, const char *first, const char *later, const char *text);
