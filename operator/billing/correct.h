/* Starting a correction gives its hours the terms of the spec as it stands, and makes them due. They are then worked
 * off like any others. */
#pragma once

#include "billing/books.h"

/* Starts each of the model's corrections that can start and never has. Within a write transaction. */
void corrections_start(const Books *books, const ModelPlan *planned);

/* Why the correction cannot start as things stand, in `arena`; or NULL. */
const char *correction_obstacle(const ModelPlan *planned, const Correction *correction, int64_t now, Arena *arena);
