#include "cli/running.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum { PROCESS_TEXT_LIMIT = 8 * 1024 * 1024 };

static Strings split(const char *text, size_t length, Arena *arena)
{
    size_t count = 1;
    for (size_t at = 0; at < length; at++)
        count += !text[at];
    Strings words = {.items = arena_alloc(arena, count, sizeof(char *))};
    for (size_t at = 0; at < length; at += strnlen(text + at, length - at) + 1)
        words.items[words.count++] = arena_strndup(arena, text + at, strnlen(text + at, length - at));
    return words;
}

Running running_parse(const char *command_line, size_t length, const char *environment, size_t environment_length,
                      Arena *arena)
{
    Strings words = split(command_line, length, arena);
    if (words.count < 2 || !text_equal(basename(words.items[0]), "slark-operator") ||
        !text_equal(words.items[1], "run"))
        return (Running){0};
    return (Running){{.items = words.items + 2, .count = words.count - 2},
                     split(environment, environment_length, arena)};
}

Running running_find(Arena *arena)
{
    AUTO(buffer_done) Buffer command_line = {0};
    AUTO(buffer_done) Buffer environment = {0};
    Error error;
    /* Only its own user may read the environment, and nobody else is to take its settings. */
    if (file_read("/proc/1/cmdline", PROCESS_TEXT_LIMIT, &command_line, &error) < 0 ||
        !running_parse(buffer_text(&command_line), command_line.length, "", 0, arena).arguments.count ||
        file_read("/proc/1/environ", PROCESS_TEXT_LIMIT, &environment, &error) < 0)
        return (Running){0};
    return running_parse(command_line.data, command_line.length, buffer_text(&environment), environment.length, arena);
}

void running_values(const Running *running, const char *flag, bool toggle, Strings *values)
{
    const Strings *words = &running->arguments;
    for (size_t i = 0; i < words->count; i++) {
        const char *rest = text_after(text_after(words->items[i], "--"), flag);
        if (rest && *rest == '=')
            *ARRAY_PUSH(values) = rest + 1;
        else if (rest && !*rest && (toggle || i + 1 < words->count))
            *ARRAY_PUSH(values) = toggle ? "true" : words->items[++i];
    }
}

const char *running_variable(const Running *running, const char *name)
{
    ARRAY_FOREACH (variable, &running->variables) {
        const char *value = text_after(text_after(*variable, name), "=");
        if (value)
            return value;
    }
    return NULL;
}
