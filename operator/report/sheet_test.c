#include "report/sheet.h"

#include "base/testing.h"

#define CSV(cell) "\xEF\xBB\xBFname,amount\r\n" cell ",-1.5\r\n"

static Heading HEADINGS[] = {{"name", false}, {"amount", true}};
static const Headings headings = {HEADINGS, COUNT_OF(HEADINGS), 0};

/* Without a buffer it fails. */
static int collect(void *buffer, const char *bytes, size_t length, Error *error)
{
    if (!buffer)
        return error_set(error, ERROR_FAILED, "the disk is full");
    buffer_append(buffer, bytes, length);
    return 0;
}

TEST(a_cell_stays_text)
{
    static const struct {
        SheetFormat format;
        const char *name, *expected; /* no name, no row */
    } cases[] = {
        {SHEET_CSV, "", CSV("")},
        {SHEET_CSV, "a,\"b\"\n", CSV("\"a,\"\"b\"\"\n\"")},
        {SHEET_CSV, "=1+1", CSV("'=1+1")},
        {SHEET_CSV, " @a", CSV("' @a")},
        {SHEET_CSV, "-1", CSV("'-1")},
        {SHEET_CSV, "+a;b", CSV("\"'+a;b\"")},
        {SHEET_JSON, "=\"\n", "[\n  {\"name\": \"=\\\"\\n\", \"amount\": \"-1.5\"}\n]\n"},
        {SHEET_JSON, NULL, "[]\n"},
        {SHEET_TABLE, "", "NAME   AMOUNT\n-        -1.5\n"},
        {SHEET_TABLE, "视觉组", "NAME     AMOUNT\n视觉组     -1.5\n"},
        {SHEET_TABLE, "a\n", "NAME    AMOUNT\na\\x0a     -1.5\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        AUTO(sheet_freep)
        Sheet *sheet = sheet_new(cases[i].format, &headings, (Sink){.write = collect, .context = &out});
        Error error;
        if (cases[i].name)
            assert_ok(sheet_add(sheet, (const char *[]){cases[i].name, "-1.5"}, &error), &error);
        assert_ok(sheet_finish(sheet, &error), &error);
        assert_string_equal(buffer_text(&out), cases[i].expected);
    }
}

TEST(a_long_sheet_is_written_on_the_way_and_a_failed_write_is_told)
{
    for (SheetFormat format = SHEET_TABLE; format <= SHEET_JSON; format++) {
        AUTO(sheet_freep) Sheet *sheet = sheet_new(format, &headings, (Sink){.write = collect, .context = NULL});
        Error error;
        int result = 0;
        for (int row = 0; row < 20000 && result == 0; row++)
            result = sheet_add(sheet, (const char *[]){"trainer", "1"}, &error);
        assert_fails(result, &error, "the disk is full");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_stays_text),
        cmocka_unit_test(a_long_sheet_is_written_on_the_way_and_a_failed_write_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
