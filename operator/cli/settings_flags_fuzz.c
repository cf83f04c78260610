/* The input has an argument on each line. Nothing that they name is opened or called. */
#include "base/fuzzing.h"
#include "cli/settings_flags.h"
#include "http/url.h"

/* Help and complaints would drown what libFuzzer says. */
static bool parse_quietly(const Command *command, int count, char **arguments, SettingsInput *input, int *status)
{
    FILE *out = stdout, *errors = stderr, *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    stdout = stderr = nowhere;
    bool parsed = settings_parse(command, count, arguments, input, status);
    stdout = out;
    stderr = errors;
    (void)fclose(nowhere);
    return parsed;
}

static void check_settings(const SettingsInput *input)
{
    const PrometheusSettings *prometheus = &input->settings.prometheus;
    REQUIRE(*input->settings.namespace && !strpbrk(input->settings.namespace, "/?%."));
    REQUIRE(prometheus->timeout > 0 && (!*prometheus->url || url_check(prometheus->url, &(Error){0}) == 0));
    REQUIRE(prometheus->headers.count == input->headers.count);
    REQUIRE(prometheus->query_params.count == input->query_params.count);
    ARRAY_FOREACH (header, &prometheus->headers)
        REQUIRE(*header->name && !strpbrk(header->name, ": \r") && !strchr(header->value, '\r'));
    ARRAY_FOREACH (label, &input->settings.placement.rule_labels)
        REQUIRE(*label->name);
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(array_done) ARRAY(char *) arguments = {0};
    for (char *word = "run"; word; word = strsep(&text, "\n"))
        *ARRAY_PUSH(&arguments) = word;
    *ARRAY_PUSH(&arguments) = NULL;

    AUTO(settings_input_done) SettingsInput input = {0};
    Strings paths = {0};
    const char *item = NULL;
    const Command command = {"run",
                             "",
                             "",
                             "[ITEM]",
                             &item,
                             .flags = {FLAGS(filename_flag(&paths, false)), placement_flags(&input),
                                       cluster_flags(&input), prometheus_flags(&input)}};
    int status = -1;
    if (!parse_quietly(&command, (int)arguments.count - 1, arguments.items, &input, &status))
        REQUIRE(status == EXIT_SUCCESS || status == EXIT_USAGE);
    else
        check_settings(&input);
}
