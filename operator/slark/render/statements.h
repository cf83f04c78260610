/* What an entry of slark's config says, in a form that is the same however it is written or grouped. Pure. */
#pragma once

#include "slark/render/objects.h"

/* Appends one digest for a collection entry, or one for each method of a display entry. These are stored, so a change
 * to what goes into them would restart slark on an upgrade. The entry must be well formed. */
void statements_add(ObjectKind kind, const cJSON *entry, Arena *arena, Strings *digests);
