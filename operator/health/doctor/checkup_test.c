#include "health/doctor/checkup.h"

#include "base/testing.h"

TEST(a_finding_cannot_drive_the_terminal)
{
    AUTO(freep) char *text = NULL;
    size_t length;
    Checkup checkup = {.out = open_memstream(&text, &length)};
    /* ESC, DEL, and CSI as a character and as a bare byte. */
    checkup_report(&checkup, "usage", (Finding){.message = "<\x1B|\x7F|\xC2\x9B|\x9B|\n|显存>"});
    assert_int_equal(fclose(checkup.out), 0);
    assert_contains(text, "< | | | | |显存>\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_finding_cannot_drive_the_terminal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
