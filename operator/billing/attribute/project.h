/* Which project pays for a resource that no mapper gives one. Pure. */
#pragma once

#include "base/map.h"
#include "ledger/format/usage.h"

/* Each maps namespaces to projects, and owns its values. */
typedef struct {
    Map billed;  /* in the hour's present result */
    Map present; /* by the namespace's label now, or when it was deleted */
} ProjectSources;

/* Late data goes to the project that its namespace was billed to in that hour. A correction takes the present one. */
void project_attribute(Usage *usage, const ProjectSources *sources, bool corrected);
void project_sources_done(ProjectSources *sources);
