/* Text that stays text in GitHub's and GitLab's Markdown. Pure. */
#pragma once

#include "base/buffer.h"

/* Appends the text as a code span, which may stand in a table. Backslashes would not do: an escaped @name still
 * notifies its owner. Control characters are written as \x0a. Empty text gives nothing. */
void markdown_add_text(Buffer *out, const char *text, bool in_table);
