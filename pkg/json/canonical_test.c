#include "json/canonical.h"

#include "base/testing.h"

TEST(the_stored_form_sorts_members_and_not_elements)
{
    const char *text = "{\"b\": [2, 1, {}], \"a\": {\"y\": null, \"x\": \"(\"}}";
    AUTO(json_freep) cJSON *json = json_parse(text, strlen(text), &(Error){0});
    AUTO(buffer_done) Buffer form = {0};
    json_print_canonical(json, &form);
    assert_string_equal(form.data, "(\"a\"(\"x\"\"(\",\"y\"null,),\"b\"(2,1,{},),)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_stored_form_sorts_members_and_not_elements)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
