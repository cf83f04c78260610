/* Prints hand-written rules and slark ConfigMaps as BillingItems. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/manifests.h"
#include "cli/settings_flags.h"
#include "slark/import/cluster.h"
#include "slark/import/convert.h"

/* Prints what it can even when it fails for what it cannot, so that the rest can be mended by hand. */
static int print_items(Handwritten *input, Error *error)
{
    AUTO(json_freep) cJSON *items = import_convert(input);
    ARRAY_FOREACH (line, &input->notes.lines)
        fprintf(stderr, "%s\n", *line);
    if (!json_first(items))
        return error_set(error, ERROR_INVALID, "found no hand-written collection entry to make a BillingItem of");

    AUTO(buffer_done) Buffer text = {0};
    import_print(items, &input->notes, &text);
    if (command_print(buffer_text(&text), error) < 0)
        return -1;
    size_t losses = input->notes.losses;
    if (losses)
        return error_set(error, ERROR_INVALID, "%zu thing%s not carried over; the rest is printed", losses,
                         losses == 1 ? " was" : "s were");
    return 0;
}

static int import_files(const Strings *paths, const Placement *placement, Error *error)
{
    AUTO(manifests_done) Manifests manifests = manifests_read(paths);
    if (manifests.problems)
        return error_set(error, ERROR_INVALID, "nothing is imported until every file can be read");

    AUTO(handwritten_done) Handwritten input = {.placement = placement};
    ARRAY_FOREACH (manifest, &manifests.objects)
        handwritten_add(&input, handwritten_place(&input, manifest->file, manifest->document, manifest->object));
    return print_items(&input, error);
}

static int import_cluster(const KubeClientOptions *options, const Placement *placement, Error *error)
{
    AUTO(kube_client_freep) KubeClient *client = kube_client_new(options, error);
    if (!client)
        return -1;
    AUTO(json_freep) cJSON *store = cJSON_CreateArray();
    AUTO(handwritten_done) Handwritten input = {.placement = placement};
    return import_read_cluster(client, &input, store, error) < 0 ? -1 : print_items(&input, error);
}

static int check_source(const Strings *paths, bool from_cluster, Error *error)
{
    if (from_cluster == (paths->count > 0))
        return error_set(error, ERROR_INVALID, "give -f or --from-cluster%s", from_cluster ? ", but not both" : "");
    return 0;
}

int import_main(int argc, char **argv)
{
    AUTO(settings_input_done) SettingsInput input = {0};
    Strings paths = {0};
    bool from_cluster = false;
    const Command command = {
        "import",
        "Prints hand-written PrometheusRules and slark ConfigMaps as BillingItems. It changes nothing.\n"
        "What cannot be carried over is named, and makes the exit status 1.",
        "import --from-cluster > items.yaml",
        .flags = {FLAGS(filename_flag(&paths, false),
                        {"from-cluster", NULL, "Read a cluster instead of files", .toggle = &from_cluster},
                        kubeconfig_flag(&input)),
                  placement_flags(&input)},
    };
    int status;
    if (!settings_parse(&command, argc, argv, &input, &status))
        return status;

    Error error;
    if (check_source(&paths, from_cluster, &error) < 0)
        return usage_failure(&command, &error);
    const Placement *placement = &input.settings.placement;
    int result =
        from_cluster ? import_cluster(&input.kube, placement, &error) : import_files(&paths, placement, &error);
    return result < 0 ? command_failure(&error) : EXIT_SUCCESS;
}
