/* Command-line flags, declared as a table that also gives --help and the environment variables. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "cli/running.h"

#define PROGRAM "slark-operator"

enum { EXIT_USAGE = 2 };

/* Exactly one of the targets is set. */
typedef struct {
    const char *name;
    const char *placeholder; /* what its value is called in the help; NULL for a switch */
    const char *help;
    const char *fallback; /* its default, as it would be typed */
    char letter;
    bool required;

    const char **text;
    bool *toggle;
    int64_t *duration; /* seconds */
    Strings *list;     /* it may be repeated; its variable has a value on each line */
} Flag;

typedef ARRAY(Flag) Flags;

#define FLAGS(...) ((Flags){.items = (Flag[]){__VA_ARGS__}, .count = sizeof((Flag[]){__VA_ARGS__}) / sizeof(Flag)})

typedef struct {
    const char *name; /* "ledger backup" */
    const char *description, *example;
    const char *operand; /* its one other argument: "FILE", "[ITEM]" if optional, or NULL if it takes none */
    const char **operand_value;
    Flags flags[4];
    bool inherits; /* in the operator's container, it takes the flags that it shares with `run` from there */
} Command;

/* Fills the targets: from the arguments, else from SLARK_OPERATOR_<NAME>, else from the defaults. Lists are put in the
 * arena. Returns false if the command is to end at once with `status`, having printed its help or a complaint. */
bool flags_parse(const Command *command, int argc, char **argv, Arena *arena, int *status);
/* The same beside this operator. Its arguments go before a variable that it has too, as they do for itself. */
bool flags_parse_beside(const Command *command, const Running *running, int argc, char **argv, Arena *arena,
                        int *status);

/* Each prints the error and returns the exit status for it. */
int usage_failure(const Command *command, const Error *error);
int command_failure(const Error *error);

/* Writes to standard output, and fails if not all of it arrives. */
int command_print(const char *text, Error *error);
