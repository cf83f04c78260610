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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_read_however_they_are_typed),
        cmocka_unit_test(an_operand_in_brackets_is_optional),
        cmocka_unit_test(a_mistake_is_named_and_exits_with_2),
        cmocka_unit_test(a_variable_stands_between_the_flag_and_its_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
