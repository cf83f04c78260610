#include "http/url.h"

#include "base/testing.h"

TEST(only_http_and_https_pass)
{
    static const char *const refused[] = {"",        "a.example",  "ftp://u:secret@a.example",
                                          "http://", "http://a b", "http://a.example:99999"};
    Error error;
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_fails(url_check(refused[i], &error), &error, "not an http:// or https:// URL");
        assert_null(strstr(error.message, "secret"));
    }
    assert_ok(url_check("https://[::1]:9090/a?b=c", &error), &error);
}

TEST(credentials_are_found_and_hidden)
{
    static const struct {
        const char *url, *described;
        bool credentials;
    } cases[] = {
        {"https://u:p@a.example:8443/x/?token=t#f", "https://a.example:8443/x", true},
        {"http://:p@a.example", "http://a.example", true},
        {"http://a.example/u@b", "http://a.example/u@b", false},
        {"u:p@", "(a malformed URL)", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer text = {0};
        url_describe(cases[i].url, &text);
        assert_string_equal(text.data, cases[i].described);
        assert_int_equal(url_has_credentials(cases[i].url), cases[i].credentials);
    }
}

TEST(a_path_is_added_before_the_query)
{
    static const char *const cases[][2] = {
        {"http://a.example", "http://a.example/api"},
        {"http://a.example/p%20q//", "http://a.example/p%20q/api"},
        {"http://a.example/p?x=1", "http://a.example/p/api?x=1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer url = {0};
        Error error;
        assert_ok(url_extend(cases[i][0], "/api", &url, &error), &error);
        assert_string_equal(url.data, cases[i][1]);
    }
}

TEST(a_rerouted_url_still_leads_to_its_host)
{
    AUTO(buffer_done) Buffer url = {0};
    AUTO(buffer_done) Buffer route = {0};
    Error error;
    assert_ok(url_reroute("https://[::1]/a", "b.example", &url, &route, &error), &error);
    assert_string_equal(url.data, "https://b.example/a");
    assert_string_equal(route.data, "::[::1]:443");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_http_and_https_pass),
        cmocka_unit_test(credentials_are_found_and_hidden),
        cmocka_unit_test(a_path_is_added_before_the_query),
        cmocka_unit_test(a_rerouted_url_still_leads_to_its_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
