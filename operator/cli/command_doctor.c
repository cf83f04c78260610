#include "base/text.h"
#include "cli/commands.h"
#include "cli/settings_flags.h"
#include "doctor/doctor.h"

static bool awaits_value(const Command *command, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(command->flags); i++)
        ARRAY_FOREACH (flag, &command->flags[i])
            if (flag->placeholder && text_equal(text_after(word, "--"), flag->name))
                return true;
    return false;
}

/* flags_parse() insists on an operand that is declared, and this one is optional. */
static bool has_operand(const Command *command, int argc, char **argv)
{
    for (int i = 1; i < argc; i += awaits_value(command, argv[i]) ? 2 : 1)
        if (argv[i][0] != '-' || text_equal(argv[i], "--help") || text_equal(argv[i], "-h"))
            return true;
    return false;
}

int doctor_main(int argc, char **argv)
{
    AUTO(settings_input_done) SettingsInput input = {0};
    const char *item = NULL, *ledger;
    Command command = {
        "doctor",
        "Checks each BillingItem, or the one named, from its exporter to slark's console, and gives the cause and the\n"
        "fix of what is wrong. It writes nothing and needs no running operator. The exit status is 1 if a link is\n"
        "broken; warnings leave it 0.",
        "doctor hami --prometheus-url http://localhost:9090",
        .operand_value = &item,
        .flags = {cluster_flags(&input), prometheus_flags(&input), placement_flags(&input),
                  FLAGS({"ledger", "FILE", "Ignored, so that the flags of run can be copied", .text = &ledger})},
    };
    command.operand = has_operand(&command, argc, argv) ? "[ITEM]" : NULL;
    int status;
    if (!flags_parse(&command, argc, argv, &input.arena, &status))
        return status;

    Error error;
    if (settings_finish(&input, &error) < 0)
        return usage_failure(&command, &error);
    AUTO(kube_client_freep) KubeClient *client = kube_client_new(&input.kube, &error);
    int broken = client ? doctor_run(&input.settings, client, item, stdout, &error) : -1;
    if (broken < 0)
        return command_failure(&error);
    return broken ? EXIT_FAILURE : EXIT_SUCCESS;
}
