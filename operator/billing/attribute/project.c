#include "billing/attribute/project.h"

void project_attribute(Usage *usage, const ProjectSources *sources, bool corrected)
{
    AUTO(map_done) Map found = {0};
    ARRAY_FOREACH (resource, &usage->resources) {
        const char *namespace = resource->account.namespace;
        MapEntry *entry = map_entry(&found, namespace);
        if (!entry->value) {
            const char *project = corrected ? NULL : map_get(&sources->billed, namespace);
            project = project ? project : map_get(&sources->present, namespace);
            entry->value = arena_strdup(&usage->arena, project ? project : "");
        }
        resource->account.project = entry->value;
    }
}

void project_sources_done(ProjectSources *sources)
{
    map_done_values(&sources->billed);
    map_done_values(&sources->present);
}
