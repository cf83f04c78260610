#include "cli/flags.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/timestamp.h"

enum { HELP_COLUMN = 36, FIRST_LONG_CODE = 256 };

typedef struct {
    const Flag *flag;
    Strings values;
    const char *origin; /* what to call them in a complaint, if they were not typed */
    bool own;           /* they are this command's, and not the running operator's */
} Given;

typedef ARRAY(Given) Givens;

static void givens_done(Givens *givens)
{
    ARRAY_FOREACH (given, givens)
        array_done(&given->values);
    array_done(givens);
}

static void print_help(const Command *command, const Givens *givens)
{
    AUTO(buffer_done) Buffer help = {0};
    buffer_printf(&help, "Usage: " PROGRAM " %s [FLAGS]%s%s\n\n%s\n\nFlags:\n", command->name,
                  command->operand ? " " : "", text_or(command->operand, ""), command->description);
    ARRAY_FOREACH (given, givens) {
        const Flag *flag = given->flag;
        size_t start = help.length;
        buffer_printf(&help, flag->letter ? "  -%c, " : "     %c", flag->letter ? flag->letter : ' ');
        buffer_printf(&help, "--%s %s", flag->name, text_or(flag->placeholder, ""));
        int used = (int)(help.length - start);
        buffer_printf(&help, "%s%*s%s", used < HELP_COLUMN ? "" : "\n",
                      used < HELP_COLUMN ? HELP_COLUMN - used : HELP_COLUMN, "", flag->help);
        if (flag->fallback)
            buffer_printf(&help, " (default: %s)", flag->fallback);
        buffer_add(&help, flag->list ? " (may be repeated)\n" : "\n");
    }
    buffer_add(&help, "\nEach flag has a variable: --some-flag is SLARK_OPERATOR_SOME_FLAG.\n");
    if (command->inherits)
        buffer_add(&help, "Under kubectl exec, a flag that is not given is as the running operator has it.\n");
    buffer_printf(&help, "\nExample:\n  " PROGRAM " %s\n", command->example);
    (void)fputs(help.data, stdout);
}

static Given *given_for(const Givens *givens, int code)
{
    ARRAY_FOREACH (given, givens)
        if (code == given->flag->letter || code == FIRST_LONG_CODE + (given - givens->items))
            return given;
    return NULL;
}

/* getopt_long() takes abbreviations, which the next flag to be added could turn into errors in someone's script. */
static bool is_abbreviated(const char *word, const char *name)
{
    const char *typed = text_after(word, "--");
    return typed && strcspn(typed, "=") != strlen(name);
}

/* The words after -f are more files, as a shell leaves them from -f *.yaml. */
static int take_operand(const Command *command, Given *latest, const char *word, Error *error)
{
    if (latest && latest->flag->letter == 'f') {
        *ARRAY_PUSH(&latest->values) = word;
        return 0;
    }
    if (!command->operand || *command->operand_value)
        return error_set(error, ERROR_INVALID, "unexpected argument \"%s\"", word);
    *command->operand_value = word;
    return 0;
}

/* Returns 1 for --help. */
static int read_arguments(const Command *command, int argc, char **argv, Givens *givens, Error *error)
{
    AUTO(freep) struct option *options = xcalloc(givens->count + 2, sizeof *options);
    AUTO(buffer_done) Buffer letters = {0};
    buffer_add(&letters, "-:h");
    options[givens->count] = (struct option){"help", no_argument, NULL, 'h'};
    for (size_t i = 0; i < givens->count; i++) {
        const Flag *flag = givens->items[i].flag;
        options[i] = (struct option){flag->name, flag->toggle ? optional_argument : required_argument, NULL,
                                     FIRST_LONG_CODE + (int)i};
        if (flag->letter)
            buffer_printf(&letters, "%c%s", flag->letter, flag->toggle ? "" : ":");
    }

    Given *latest = NULL;
    optind = 0;
    for (int at = 1, code; (code = getopt_long(argc, argv, letters.data, options, NULL)) != -1; at = optind) {
        Given *given = given_for(givens, code);
        if (code == 'h')
            return 1;
        if (code == ':')
            return error_set(error, ERROR_INVALID, "%s needs a value", argv[at]);
        if (code == 1 && take_operand(command, latest, optarg, error) < 0)
            return -1;
        if (code != 1 && (!given || is_abbreviated(argv[at], given->flag->name)))
            return error_set(error, ERROR_INVALID, "there is no flag %.*s", (int)strcspn(argv[at], "="), argv[at]);
        latest = given ? given : latest;
        /* As in kubectl, -o=json is -o json. */
        if (given)
            *ARRAY_PUSH(&given->values) = optarg ? optarg + (optarg == argv[at] + 2 && *optarg == '=') : "true";
    }
    for (; optind < argc; optind++)
        if (take_operand(command, latest, argv[optind], error) < 0)
            return -1;
    return 0;
}

static const char *variable_of(const Flag *flag, Arena *arena)
{
    char *name = arena_printf(arena, "SLARK_OPERATOR_%s", flag->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return name;
}

static void read_variable(Given *given, const char *variable, Arena *arena)
{
    const char *value = getenv(variable);
    if (!text_empty(value) && !given->flag->list)
        *ARRAY_PUSH(&given->values) = value;
    char *lines = given->flag->list ? arena_strdup(arena, value) : NULL;
    for (const char *line; (line = strsep(&lines, "\r\n"));)
        if (*line)
            *ARRAY_PUSH(&given->values) = line;
}

static int store(const Flag *flag, const Strings *values, Arena *arena, Error *error)
{
    static const char *const truths[] = {"false", "true", "False", "True", "FALSE", "TRUE", "0", "1"};
    const char *value = values->count ? values->items[values->count - 1] : text_or(flag->fallback, "");
    if (flag->required && !*value)
        return error_set(error, ERROR_INVALID, "it is required");
    if (flag->text)
        *flag->text = value;
    if (flag->duration)
        return duration_parse(value, flag->duration, error);
    if (flag->list) {
        *flag->list = (Strings){.items = arena_alloc(arena, values->count, sizeof(char *))};
        ARRAY_FOREACH (each, values)
            flag->list->items[flag->list->count++] = *each;
    }
    if (flag->toggle) {
        int truth = text_index(text_or(value, "false"), truths, COUNT_OF(truths));
        if (truth < 0)
            return error_set(error, ERROR_INVALID, "\"%s\" is neither true nor false", value);
        *flag->toggle = truth % 2;
    }
    return 0;
}

/* `kubectl exec` passes on the container's variables, which are therefore not this command's own. */
static void read_environment(Given *given, const Running *running, Arena *arena)
{
    const char *variable = variable_of(given->flag, arena);
    given->own = given->values.count;
    if (given->own)
        return;
    read_variable(given, variable, arena);
    given->own = given->values.count && !text_equal(getenv(variable), running_variable(running, variable));
    given->origin = given->values.count ? variable : NULL;
}

static const Given *own_flag(const Givens *givens, const char *name)
{
    ARRAY_FOREACH (given, givens)
        if (given->own && text_equal(given->flag->name, name))
            return given;
    return NULL;
}

static const char *url_of(const Running *running)
{
    AUTO(array_done) Strings values = {0};
    running_values(running, "prometheus-url", false, &values);
    return values.count ? values.items[values.count - 1] : running_variable(running, "SLARK_OPERATOR_PROMETHEUS_URL");
}

/* The operator's credentials go to its own Prometheus alone, and give way to another kind. Whoever gives a password
 * means it for the operator's user. */
static bool is_displaced(const Givens *givens, const Running *running, const char *name)
{
    if (text_equal(name, "prometheus-username") && own_flag(givens, "prometheus-password-file"))
        return false;
    const Given *url = own_flag(givens, "prometheus-url");
    if (url && !text_equal(url->values.items[url->values.count - 1], url_of(running)))
        return text_after(name, "prometheus-");
    if (text_equal(name, "prometheus-username") || text_equal(name, "prometheus-password-file"))
        return own_flag(givens, "prometheus-token-file");
    return text_equal(name, "prometheus-token-file") && own_flag(givens, "prometheus-username");
}

static void inherit(const Givens *givens, Given *given, const Running *running, Arena *arena)
{
    const Flag *flag = given->flag;
    if (given->own)
        return;
    if (is_displaced(givens, running, flag->name)) {
        given->values.count = 0; /* those of the operator's variable */
        return;
    }
    Strings values = {0};
    running_values(running, flag->name, flag->toggle, &values);
    if (!values.count)
        return;
    array_done(&given->values);
    given->values = values;
    given->origin = arena_printf(arena, "the running operator's --%s", flag->name);
}

static int store_all(const Command *command, const Running *running, Givens *givens, Arena *arena, Error *error)
{
    ARRAY_FOREACH (given, givens)
        read_environment(given, running, arena);
    ARRAY_FOREACH (given, givens) {
        inherit(givens, given, running, arena);
        if (store(given->flag, &given->values, arena, error) < 0)
            return given->origin ? error_wrap(error, "%s", given->origin)
                                 : error_wrap(error, "--%s", given->flag->name);
    }
    if (command->operand && command->operand[0] != '[' && !*command->operand_value)
        return error_set(error, ERROR_INVALID, "%s is missing", command->operand);
    return 0;
}

bool flags_parse(const Command *command, int argc, char **argv, Arena *arena, int *status)
{
    Running running = command->inherits ? running_find(arena) : (Running){0};
    return flags_parse_beside(command, &running, argc, argv, arena, status);
}

bool flags_parse_beside(const Command *command, const Running *running, int argc, char **argv, Arena *arena,
                        int *status)
{
    AUTO(givens_done) Givens givens = {0};
    for (size_t i = 0; i < COUNT_OF(command->flags); i++)
        ARRAY_FOREACH (flag, &command->flags[i])
            ARRAY_PUSH(&givens)->flag = flag;

    Error error;
    int outcome = read_arguments(command, argc, argv, &givens, &error);
    if (outcome == 0 && store_all(command, running, &givens, arena, &error) == 0)
        return true;
    if (outcome > 0)
        print_help(command, &givens);
    *status = outcome > 0 ? EXIT_SUCCESS : usage_failure(command, &error);
    return false;
}

int usage_failure(const Command *command, const Error *error)
{
    (void)fprintf(stderr, PROGRAM " %s: %s\nSee '" PROGRAM " %s --help'.\n", command->name, error->message,
                  command->name);
    return EXIT_USAGE;
}

int command_failure(const Error *error)
{
    (void)fprintf(stderr, PROGRAM ": %s\n", error->message);
    return EXIT_FAILURE;
}

int command_print(const char *text, Error *error)
{
    if (fputs(text, stdout) == EOF || fflush(stdout) == EOF)
        return error_errno(error, "writing to standard output");
    return 0;
}
