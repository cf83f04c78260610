/* The input is both the command line and the environment of a process. */
#include "base/fuzzing.h"
#include "cli/running.h"

static void fuzz(char *text, size_t length)
{
    AUTO(arena_done) Arena arena = {0};
    Running running = running_parse(text, length, text, length, &arena);
    size_t taken = 0;
    ARRAY_FOREACH (argument, &running.arguments)
        taken += strlen(*argument) + 1;
    REQUIRE(taken <= length);

    AUTO(array_done) Strings values = {0};
    running_values(&running, "ledger", length % 2, &values);
    REQUIRE(values.count <= running.arguments.count);
    const char *value = running_variable(&running, "--ledger");
    REQUIRE(!value || strings_contain(&running.variables, arena_printf(&arena, "--ledger=%s", value)));
}
