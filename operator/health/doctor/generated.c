#include "health/doctor/generated.h"

#include "api/conditions.h"
#include "slark/render/cluster.h"

/* What is amiss with one object, or NULL. */
static const char *inspect(const Inventory *inventory, const Verdict *verdict, ObjectKind kind, Arena *arena)
{
    const Placement *placement = &inventory->settings->placement;
    ObjectName name = object_name(kind, verdict->item->name);
    KubeRef ref = object_ref(kind, placement, name.text);
    Error error;
    AUTO(json_freep) cJSON *live = kube_get(inventory->client, ref, &error);
    AUTO(json_freep) cJSON *wanted = object_render(kind, verdict, placement);
    if (live && object_matches(live, wanted))
        return NULL;
    const char *trouble = live                            ? "is not as the spec and these flags would have it"
                          : error.kind == ERROR_NOT_FOUND ? "does not exist"
                                                          : arena_printf(arena, "cannot be read (%s)", error.message);
    return arena_printf(arena, "%s %s/%s %s. Check that an operator with the %s role runs, with the same flags",
                        object_api_kind(kind), ref.namespace, ref.name, trouble,
                        kind == OBJECT_DISPLAY ? "server" : "agent");
}

Finding generated_check(const Inventory *inventory, const Verdict *verdict, Arena *arena)
{
    const char *trouble = inventory_complaint(inventory, verdict->item->name, CONDITION_READY);
    if (trouble)
        return (Finding){SEVERITY_BROKEN, .message = trouble};

    const Placement *placement = &inventory->settings->placement;
    bool slark = placement->slark &&
                 (inventory->namespaces_failure || map_has(&inventory->projects, placement->collection_namespace));
    for (ObjectKind kind = 0; kind < OBJECT_KINDS && !trouble; kind++)
        if ((kind == OBJECT_RULE ? !inventory->no_rule_crd : slark) && object_needed(kind, verdict))
            trouble = inspect(inventory, verdict, kind, arena);
    if (trouble)
        return (Finding){SEVERITY_WARNING, .message = trouble};
    if (!slark)
        return (Finding){SEVERITY_OK, .message = "up to date; there is no slark to configure"};
    trouble = inventory_complaint(inventory, verdict->item->name, CONDITION_SLARK_RELOADED);
    if (trouble)
        return (Finding){SEVERITY_WARNING, .message = arena_printf(arena, "slark has yet to reload: %s", trouble)};
    return (Finding){SEVERITY_OK, .message = "the generated objects are up to date"};
}
