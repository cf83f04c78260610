#include "cli/flags.h"

#include <unistd.h>

#include "base/testing.h"

/* Parses the words, and describes the values; or else gives the exit status and the complaint. */
static const char *parse_with(const char *operand, const char *words, Arena *arena)
{
    const char *output = NULL, *target = NULL;
    bool all = false;
    int64_t delay = 0;
    Strings files = {0};
    const Command command = {
        .name = "try",
        .operand = operand,
        .operand_value = &target,
        .flags = {FLAGS({.name = "output", .letter = 'o', .fallback = "table", .text = &output},
                        {.name = "all", .toggle = &all}, {.name = "some-delay", .fallback = "5m", .duration = &delay},
                        {.name = "file", .letter = 'f', .list = &files})}};
    char *argv[16] = {"try"}, complaint[256] = "";
    int argc = 1, status = 0, saved = dup(STDERR_FILENO), ends[2];
    for (char *rest = arena_strdup(arena, words); rest;)
        argv[argc++] = strsep(&rest, " ");

    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    bool parsed = flags_parse(&command, argc, argv, arena, &status);
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(ends[1]);
    assert_int_equal(read(ends[0], complaint, sizeof complaint - 1) == 0, parsed);
    close(ends[0]);
    if (!parsed)
        return arena_printf(arena, "%d %s", status, complaint);
    const char *text = arena_printf(arena, "%s %s %d %d", target ? target : "-", output, all, (int)delay);
    ARRAY_FOREACH (file, &files)
        text = arena_printf(arena, "%s %s", text, *file);
    return text;
}

static const char *parse(const char *words, Arena *arena)
{
    return parse_with("TARGET", words, arena);
}

TEST(an_operand_in_brackets_is_optional)
{
    AUTO(arena_done) Arena arena = {0};
    assert_string_equal(parse_with("[TARGET]", "-o csv", &arena), "- csv 0 300");
    assert_string_equal(parse_with("[TARGET]", "-o csv t", &arena), "t csv 0 300");
    assert_contains(parse_with("[TARGET]", "t u", &arena), "unexpected argument \"u\"");
}

TEST(flags_are_read_however_they_are_typed)
{
    static const char *const cases[][2] = {
        {"t", "t table 0 300"},
        {"--output csv t --all", "t csv 1 300"},
        {"t -o=json --all=false", "t json 0 300"},
        {"t -ocsv --output=json --some-delay 1h30m", "t json 0 5400"},
        {"t -f a b --file c", "t table 0 300 a b c"},
        {"-- --all", "--all table 0 300"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(parse(cases[i][0], &arena), cases[i][1]);
}

TEST(a_mistake_is_named_and_exits_with_2)
{
    static const char *const cases[][2] = {
        {"t --nope=1", "there is no flag --nope\n"},
        {"t --out csv", "there is no flag --out\n"},
        {"t --output", "--output needs a value"},
        {"t --all=maybe", "--all: \"maybe\" is neither"},
        {"t --some-delay soon", "--some-delay: "},
        {"t u", "unexpected argument \"u\""},
        {"--all", "TARGET is missing"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(parse(cases[i][0], &arena), arena_printf(&arena, "2 slark-operator try: %s", cases[i][1]));
}

TEST(a_variable_stands_between_the_flag_and_its_default)
{
    AUTO(arena_done) Arena arena = {0};
    setenv("SLARK_OPERATOR_SOME_DELAY", "1m", 1);
    setenv("SLARK_OPERATOR_FILE", "a\r\nb\n", 1);
    assert_string_equal(parse("t", &arena), "t table 0 60 a b");
    assert_string_equal(parse("t --some-delay 2m -f c", &arena), "t table 0 120 c");
    setenv("SLARK_OPERATOR_SOME_DELAY", "soon", 1);
    assert_contains(parse("t", &arena), "SLARK_OPERATOR_SOME_DELAY: ");
    unsetenv("SLARK_OPERATOR_SOME_DELAY");
    unsetenv("SLARK_OPERATOR_FILE");
}

/* Each list has spaces between its words. */
static const char *parse_beside(const char *process, const char *variables, const char *words, Arena *arena)
{
    const char *url = NULL, *token = NULL, *user = NULL, *password = NULL, *ledger = NULL;
    bool insecure = false;
    Strings headers = {0};
    const Command command = {
        .name = "try",
        .flags = {FLAGS(
            {.name = "ledger", .fallback = "usual", .text = &ledger}, {.name = "prometheus-url", .text = &url},
            {.name = "prometheus-token-file", .text = &token}, {.name = "prometheus-username", .text = &user},
            {.name = "prometheus-password-file", .text = &password},
            {.name = "prometheus-insecure", .toggle = &insecure}, {.name = "prometheus-header", .list = &headers})}};
    char *command_line = arena_strdup(arena, process), *environment = arena_strdup(arena, variables);
    for (char *at = command_line; (at = strchr(at, ' '));)
        *at++ = '\0';
    Running running = running_parse(command_line, strlen(process) + 1, environment, strlen(variables) + 1, arena);
    char *argv[16] = {"try"};
    int argc = 1, status = 0;
    for (char *rest = *words ? arena_strdup(arena, words) : NULL; rest;)
        argv[argc++] = strsep(&rest, " ");

    assert_true(flags_parse_beside(&command, &running, argc, argv, arena, &status));
    const char *text = arena_printf(arena, "%s,%s,%s,%s,%d", ledger, url, token, user, insecure);
    ARRAY_FOREACH (header, &headers)
        text = arena_printf(arena, "%s,%s", text, *header);
    return text;
}

#define RUN                                                                                                          \
    "/usr/bin/slark-operator run --leader-elect --ledger its --ledger-x=1 --prometheus-url=u --prometheus-insecure " \
    "--prometheus-header=a --prometheus-header b --prometheus-token-file=t"

TEST(the_running_operators_flags_fill_in_for_those_that_are_not_given)
{
    static const char *const cases[][3] = {
        {RUN, "", "its,u,t,,1,a,b"},
        {RUN, "--ledger=mine --prometheus-insecure=false --prometheus-header=c", "mine,u,t,,0,c"},
        {RUN, "--prometheus-url=u", "its,u,t,,1,a,b"},
        {RUN, "--prometheus-url=elsewhere", "its,elsewhere,,,0"},
        {RUN, "--prometheus-username=me", "its,u,,me,1,a,b"},
        {"slark-operator run --prometheus-username=it", "--prometheus-token-file=mine", "usual,,mine,,0"},
        {"slark-operator run --ledger", "", "usual,,,,0"},
        {"slark-operator report --ledger=its", "", "usual,,,,0"},
        {"/sbin/init run --ledger=its", "", "usual,,,,0"},
        {"", "", "usual,,,,0"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][1], parse_beside(cases[i][0], "", cases[i][1], &arena), cases[i][2]);
}

TEST(a_variable_beats_the_running_operators_flag_unless_that_has_it_too)
{
    AUTO(arena_done) Arena arena = {0};
    setenv("SLARK_OPERATOR_LEDGER", "set", 1);
    assert_contains(parse_beside(RUN, "SLARK_OPERATOR_LEDGER=set", "", &arena), "its,");
    assert_contains(parse_beside(RUN, "SLARK_OPERATOR_LEDGER=other", "", &arena), "set,");
    assert_contains(parse_beside("slark-operator run", "SLARK_OPERATOR_LEDGER=set", "", &arena), "set,");
    unsetenv("SLARK_OPERATOR_LEDGER");
}

TEST(the_running_operators_variables_go_to_its_own_prometheus_alone)
{
    static const char *const cases[][3] = {
        {"SLARK_OPERATOR_PROMETHEUS_HEADER", "", "usual,u,,,0,its"},
        {"SLARK_OPERATOR_PROMETHEUS_HEADER", "--prometheus-url=elsewhere", "usual,elsewhere,,,0"},
        {"SLARK_OPERATOR_PROMETHEUS_TOKEN_FILE", "--prometheus-url=elsewhere", "usual,elsewhere,,,0"},
        {"SLARK_OPERATOR_PROMETHEUS_USERNAME", "--prometheus-url=u", "usual,u,,its,0"},
        {"SLARK_OPERATOR_PROMETHEUS_USERNAME", "--prometheus-url=elsewhere", "usual,elsewhere,,,0"},
        {"SLARK_OPERATOR_PROMETHEUS_USERNAME", "--prometheus-token-file=mine", "usual,u,mine,,0"},
        {"SLARK_OPERATOR_PROMETHEUS_USERNAME", "--prometheus-url=v --prometheus-password-file=p", "usual,v,,its,0"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv(cases[i][0], "its", 1);
        const char *variable = arena_printf(&arena, "%s=its", cases[i][0]);
        const char *parsed = parse_beside("slark-operator run --prometheus-url=u", variable, cases[i][1], &arena);
        unsetenv(cases[i][0]);
        assert_case(cases[i][1], parsed, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_read_however_they_are_typed),
        cmocka_unit_test(an_operand_in_brackets_is_optional),
        cmocka_unit_test(a_mistake_is_named_and_exits_with_2),
        cmocka_unit_test(a_variable_stands_between_the_flag_and_its_default),
        cmocka_unit_test(the_running_operators_flags_fill_in_for_those_that_are_not_given),
        cmocka_unit_test(a_variable_beats_the_running_operators_flag_unless_that_has_it_too),
        cmocka_unit_test(the_running_operators_variables_go_to_its_own_prometheus_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
