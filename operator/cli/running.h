/* The operator that this container runs, whose settings a command under `kubectl exec` takes over. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

/* The zero value is none. */
typedef struct {
    Strings arguments; /* those after "run" */
    Strings variables; /* NAME=VALUE */
} Running;

/* The first process, if that is `slark-operator run`. So an operator that merely runs on the same machine is never
 * taken. All of the result lies in the arena. */
Running running_find(Arena *arena);

/* Pure. From the text of /proc/PID/cmdline and /proc/PID/environ. */
Running running_parse(const char *command_line, size_t length, const char *environment, size_t environment_length,
                      Arena *arena);
/* Pure. Appends the values that its arguments give the flag. */
void running_values(const Running *running, const char *flag, bool toggle, Strings *values);
/* Pure. The value, or NULL. */
const char *running_variable(const Running *running, const char *name);
