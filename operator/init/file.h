/* The file that init prints. Pure. */
#pragma once

#include "init/outline.h"
#include "runtime/settings.h"

/* Appends the CostModels, which are what a person edits, and then the items. What only writing them brings to light is
 * added to the outline's warnings. */
void file_write(Outline *outline, const Settings *settings, const ClusterObjects *objects, int64_t now, Buffer *out);
